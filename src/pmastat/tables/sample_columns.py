"""Which columns of a table with taxa in rows are samples."""

import re

from pmastat.errors import InputError
from pmastat.tables import headings
from pmastat.tables.cells import Table
from pmastat.tables.contents import holds_text, is_sum, numbers_the_rows, rough_values
from pmastat.tables.headings import ROW_ROLES, TAXON_ROLES, Role, role
from pmastat.tables.request import Request, columns_found
from pmastat.tables.sheet import Sheet

_DERIVED = re.compile(r"^%|[ _(]%\)?$|/m[23²³]")
_SUMS_BEYOND_CHANCE = 5  # different ones, before an oddly headed column is taken for a total
_PLAIN_STATISTICS = ("total", "mean", "average")  # beside which MAX is no site's code
_POOLED = ("sum", "composite", "pooled", "combined", "all")
_ROWS_BEYOND_CHANCE = 6  # before 1, 2, 3, ... is taken for a numbering
_DIGIT = re.compile(r"\d")
_TRAIT = re.compile(
    r"(\D+ )?(code|number|no|score|order|value|grade|sensitivity|frequency|occurrences?)"
    r"|sort|ncbi|(no|number) of (sites|samples)|(sites|samples) present"
)
_SCALED = re.compile(r"(corrected|adjusted|scaled|estimated|extrapolated)( count)?")
_NOT_SAMPLES = (*TAXON_ROLES, *ROW_ROLES, Role.UNIT, Role.METHOD)


def sample_columns(taxa: Table, top: Sheet, taxon: int, request: Request) -> list[int]:
    """Every column that nothing shows to be about the taxa, so that no sample is lost."""
    is_taxon = taxa.body.matches(taxon, lambda name: role(name) is None)
    rows = taxa.body.take_rows(is_taxon if is_taxon.any() else ~is_taxon)
    is_text = holds_text(rows)
    ignored = {taxon, *columns_found(taxa, request.ignore)}
    is_headed = top.filled_columns()
    is_filled = rows.filled_columns()
    possible = [
        column
        for column, name in enumerate(taxa.names)
        if column not in ignored
        and (is_headed[column] or is_filled[column])
        and not _is_about_taxa(name, top, column)
    ]
    samples = [column for column in possible if not is_text[column]]
    # Beside counts, percentages and densities repeat the same samples.
    samples = [column for column in samples if not derived_values(taxa, column)] or samples
    samples = _without_statistics(taxa.names, rows, samples)
    samples = _without_traits(taxa.names, rows, samples)
    # What stands before the names is a code, unless the names come last.
    samples = [column for column in samples if column > taxon] or samples
    # Words among the samples are mistakes to report.
    between = [c for c in possible if samples and is_text[c] and samples[0] < c < samples[-1]]
    samples = sorted([*samples, *between])
    if len(samples) > 2:
        values = rough_values(rows.take_columns(samples))
        if len(set(values[:, -1])) >= _SUMS_BEYOND_CHANCE and is_sum(values[:, -1], values[:, :-1]):
            samples = samples[:-1]
    if not samples:
        raise InputError(
            f"{taxa.source} has no columns of samples beside {taxa.label(taxon)}. Check --layout."
        )
    return samples


def _without_statistics(names: tuple[str, ...], rows: Sheet, samples: list[int]) -> list[int]:
    """Beside Total or Mean, SD is a statistic too, unless the total includes it."""
    statistics = [c for c in samples if _is_plain_statistic(names[c], rows, c)]
    if not statistics:
        return samples
    coded = sorted(set(samples) - set(statistics))
    plain = [
        c for c in coded if headings.words(names[c]) == "sum" or not headings.is_statistic(names[c])
    ]
    # Words after the last statistic, such as Sites present, head more of them.
    closing = [c for c in plain if c > statistics[-1]]
    if 2 * len(closing) < len(plain) and not any(_DIGIT.search(names[c]) for c in closing):
        plain = plain[: len(plain) - len(closing)]
    for total in statistics if coded != plain else ():
        values = rough_values(rows.take_columns([total, *coded]))
        if is_sum(values[:, 0], values[:, 1:]):
            return coded
    return plain


def _is_plain_statistic(heading: str, rows: Sheet, column: int) -> bool:
    """Sum may be the summer and Composite a sample, unless they top a neighbour in every row."""
    if headings.words(heading) not in _POOLED:
        return headings.words(heading) in _PLAIN_STATISTICS
    sides = [c for c in (column - 1, column + 1) if 0 <= c < rows.width]
    values = rough_values(rows.take_columns([column, *sides]))
    return bool(((values[:, :1] >= values[:, 1:]).all(axis=0) & values[:, 1:].any(axis=0)).any())


def _without_traits(names: tuple[str, ...], rows: Sheet, samples: list[int]) -> list[int]:
    """Leave out a few columns whose headings or numbers are those of codes and scores."""
    traits = {c for c in samples if _TRAIT.fullmatch(headings.words(names[c]))}
    if len(rows) >= _ROWS_BEYOND_CHANCE:
        traits.update(c for c in samples[:3] if numbers_the_rows(rows, c))
    return [column for column in samples if column not in traits] or samples


def _is_about_taxa(heading: str, top: Sheet, column: int) -> bool:
    if len(heading) <= 2 and heading.upper() not in ("ID", "TV", "#", "%", "NO"):
        return False  # a sample's code
    if role(heading) in (Role.AMOUNT, Role.COUNT, Role.COUNTED):
        return not top.codes[:-1, column].any()
    return role(heading) in _NOT_SAMPLES


def derived_values(table: Table, column: int) -> str | None:
    """`percentages` or `densities` if a heading says so; one M2 or RA is a sample's code."""
    heading = table.names[column]
    if _SCALED.fullmatch(headings.words(heading)):
        return "densities"
    is_plain = role(heading) in (Role.PERCENTAGE, Role.DENSITY)
    is_plain = is_plain and (len(heading) != 2 or table.names.count(heading) > 1)
    is_stated = is_plain or _DERIVED.search(heading)
    return headings.stated_values(heading if is_stated else table.unit(column))
