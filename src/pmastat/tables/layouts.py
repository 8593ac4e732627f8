"""Recognising a sheet's layout, and its taxon and count columns."""

from dataclasses import dataclass

from pmastat.errors import InputError
from pmastat.tables import headings
from pmastat.tables.cells import Table
from pmastat.tables.evidence import TELLING_SHARE, Evidence
from pmastat.tables.headings import Role, role
from pmastat.tables.margins import find_header
from pmastat.tables.numbers import is_number
from pmastat.tables.request import Layout, Request
from pmastat.tables.sections import check_one_table, is_total_label
from pmastat.tables.sheet import Sheet
from pmastat.tables.spanning import with_corner_lowered
from pmastat.text import fold, listing

_NAME_THE_COLUMNS = "Name the columns with --taxon and --count, or give --layout."


class NoCountsError(InputError):
    """Nothing suggests that the sheet holds abundances of taxa."""


@dataclass(frozen=True)
class Reading:
    """A way to read a table.

    Attributes:
        layout: Its layout.
        taxon: The column of taxon names, unless samples are in rows.
        counts: In a long table, the column of counts, or one for each life stage or replicate.
        is_doubtful: Whether it could as well be a list of sites or of taxa.
    """

    layout: Layout
    taxon: int = 0
    counts: tuple[int, ...] = ()
    is_doubtful: bool = False


@dataclass(frozen=True)
class Plan:
    """A sheet, the row of its header, the table under that, and the way to read it."""

    sheet: Sheet
    header: int
    table: Table
    reading: Reading


def recognise(sheet: Sheet, request: Request) -> Plan:
    """The one plausible way to read the sheet, or an error with the option that settles it."""
    options = (*request.describing, *request.where, request.taxon, request.count)
    named = {fold(name) for name in options if name}
    header = find_header(sheet, lambda text: role(text) or fold(text) in named)
    sheet, header = with_corner_lowered(sheet, header)
    table = Table.under(sheet, header, request.decimal)
    if not len(table):
        raise NoCountsError(f"{table.source} has a header but no rows of data.")
    evidence = Evidence(table, request)
    if not _lacks_header(evidence):
        return Plan(sheet, header, table, _decide(evidence))
    if sheet.width != 2 or evidence.texts != [0]:
        raise InputError(
            f"{table.source} starts with data ({listing(table.names, 4)}). Add a header row "
            "that names the columns, such as site, taxon, count."
        )
    whole = Table.under(sheet.take_rows(slice(header, None)), None, request.decimal)
    return Plan(sheet, header, whole, Reading(Layout.LONG, 0, (1,)))


def _lacks_header(evidence: Evidence) -> bool:
    """Whether the first row has a taxon over a column of taxa, and numbers over the numbers."""
    names, request = evidence.table.names, evidence.request
    if request.taxon or not all(is_number(names[column]) for column in evidence.amounts):
        return False
    return not any(map(role, names)) and any(
        request.names.recognises(names[column]) for column in evidence.texts
    )


def _decide(evidence: Evidence) -> Reading:
    request = evidence.request
    if request.layout is Layout.SAMPLES_IN_ROWS:
        return Reading(request.layout)
    taxon = evidence.taxon_column()
    if not (request.layout or request.taxon or request.count):
        if _taxa_head_the_columns(evidence, taxon):
            _check_first_column(evidence)
            return Reading(Layout.SAMPLES_IN_ROWS)
        if taxon is None:
            return _without_known_names(evidence)
    if taxon is not None and not set(evidence.keys) - {taxon} and not evidence.unexplained(taxon):
        check_one_table(evidence.table, taxon)
    if request.layout is Layout.TAXA_IN_ROWS:
        return _taxa_in_rows(evidence, _last_leading_text(evidence) if taxon is None else taxon)
    if taxon is None:
        raise _no_counts(evidence, "Name the column of taxa with --taxon.")
    if request.layout is Layout.INDIVIDUALS:
        return Reading(request.layout, taxon)
    if request.count:
        return Reading(Layout.LONG, taxon, (evidence.table.column(request.count, "--count"),))
    return _with_taxon_column(evidence, taxon)


def _taxa_head_the_columns(evidence: Evidence, taxon: int | None) -> bool:
    across = evidence.request.names.share([evidence.free[column] for column in evidence.amounts])
    if taxon is None:
        return across > 0
    if across < TELLING_SHARE:
        return False
    down, is_headed = evidence.share(taxon), evidence.role(taxon) is Role.TAXON
    if is_headed and down >= TELLING_SHARE:
        return False
    if not is_headed and (across >= 2 * down or down >= 2 * across):
        return across > down
    if set(evidence.keys) - {taxon}:
        return True  # the column has, say, the dominant taxon
    raise InputError(_either_way(evidence, "both its header and its rows seem to name taxa"))


def _check_first_column(evidence: Evidence) -> None:
    """Where nothing else names the samples, distinct numbers under a strange heading may."""
    table, names = evidence.table, evidence.request.names
    if evidence.keys or evidence.texts or evidence.amounts[0] or table.body.from_frame:
        return
    heading, *others = (table.names[column] for column in evidence.amounts)
    is_strange = not names.recognises(heading) and names.share(others) > 0.5
    is_distinct = 1 < evidence.combinations(0) == len(evidence.head)
    if is_strange and is_distinct and not headings.describes_samples(heading):
        raise InputError(
            f"{table.source}: {heading} could name the samples or be a taxon. Give --sample "
            f"{heading} or, if it is a taxon, --layout samples-in-rows."
        )


def _without_known_names(evidence: Evidence) -> Reading:
    looks_long = len(evidence.amounts) == 1 and (
        evidence.unexplained() or evidence.with_role(Role.COUNT)
    )
    if not evidence.amounts or looks_long:
        raise _no_counts(evidence, _NAME_THE_COLUMNS)
    if evidence.labels_metadata(0) or evidence.with_role(Role.LINEAGE):
        return Reading(Layout.TAXA_IN_ROWS, _last_leading_text(evidence))
    # A data frame has samples in rows by convention.
    if evidence.keys or evidence.table.body.from_frame:
        return Reading(Layout.SAMPLES_IN_ROWS, is_doubtful=True)
    raise NoCountsError(_either_way(evidence, "no taxon names were recognised"))


def _last_leading_text(evidence: Evidence) -> int:
    """Names follow their codes."""
    leading = [column for place, column in enumerate(evidence.texts) if column == place]
    return leading[-1] if leading else 0


def _taxa_in_rows(evidence: Evidence, taxon: int) -> Reading:
    """Samples in columns may be nested in sites that have a column of their own."""
    amounts = [column for column in evidence.amounts if column != taxon]
    if len(amounts) > 1 and _is_keyed(evidence, taxon, has_counts=False):
        return Reading(Layout.LONG, taxon, tuple(amounts))
    return Reading(Layout.TAXA_IN_ROWS, taxon)


def _with_taxon_column(evidence: Evidence, taxon: int) -> Reading:
    amounts = [column for column in evidence.amounts if column != taxon]
    counts = evidence.count_columns()
    is_long = evidence.request.layout or _is_keyed(evidence, taxon, has_counts=bool(counts))
    if not is_long and _has_a_column_per_sample(evidence, taxon, amounts, counts):
        is_a_taxon_list = len(amounts) == 1 and bool(evidence.with_role(Role.TRAIT))
        return Reading(Layout.TAXA_IN_ROWS, taxon, is_doubtful=is_a_taxon_list)
    parts = evidence.parts_of_the_count()
    if parts and (not counts or evidence.adds_up(counts[0], parts)):
        return Reading(Layout.LONG, taxon, tuple(parts))

    # Many rows of one taxon in a sample are individuals, and an unfamiliar number their size.
    is_tally = not counts and evidence.repeats(taxon, *evidence.keys, *evidence.unexplained(taxon))
    counts = counts or [column for column in amounts if evidence.could_be_counts(column, taxon)]
    if len(counts) > 1 or (counts and is_tally):
        otherwise = (
            "if each row is one individual, give --layout individuals"
            if is_tally
            else "if each is a sample, give --layout taxa-in-rows"
        )
        raise InputError(
            f"{evidence.table.source}: it is unclear which column has the counts "
            f"({listing([evidence.table.label(column) for column in counts])}). Name it with "
            f"--count or, {otherwise}."
        )
    if counts:
        return Reading(Layout.LONG, taxon, tuple(counts))
    if is_tally and not evidence.request.layout:
        return Reading(Layout.INDIVIDUALS, taxon, is_doubtful=not evidence.keys)
    raise _no_counts(
        evidence,
        "Name the column of counts with --count or, if each row is one individual, give "
        "--layout individuals.",
    )


def _is_keyed(evidence: Evidence, taxon: int, *, has_counts: bool) -> bool:
    """Whether a column names the samples."""
    keys = set(evidence.keys) - {taxon}
    if evidence.repeats(taxon):
        return bool(keys)
    if not evidence.table.names[taxon]:
        return bool(keys) and has_counts  # SampleID in the corner, over codes and names
    # Where each taxon has one row, numbers under Lake or Site are a sample of that name.
    return any(has_counts or key < taxon or key in evidence.texts for key in keys)


def _has_a_column_per_sample(
    evidence: Evidence, taxon: int, amounts: list[int], counts: list[int]
) -> bool:
    if len({headings.words(evidence.free[column]) for column in counts}) < len(counts):
        return True  # Count, Count, Count under a row of sites
    labels = [evidence.free[column] for column in amounts]
    if headings.are_stage_labels(labels):
        return len(set(labels)) < len(labels)  # Larvae, Adults, Larvae, Adults under a row of sites
    # Beside several samples, a frequency is the number of them that hold the taxon.
    is_frequency = len(amounts) > 2 and all(fold(evidence.free[c])[:4] == "freq" for c in counts)
    if counts and evidence.role(counts[0]) is Role.COUNT and not is_frequency:
        return evidence.adds_up(counts[0], amounts)
    samples = {*amounts, *evidence.keys} - {taxon, *evidence.texts}
    if len(samples) > 1:
        # Under a total, the taxa may be listed again with their shares.
        has_total = (
            not evidence.unexplained(taxon) and evidence.head.matches(taxon, is_total_label).any()
        )
        return bool(has_total) or not evidence.repeats(taxon, *evidence.with_role(Role.STAGE))
    if counts:
        return False
    return not evidence.unexplained(taxon) if amounts else evidence.labels_metadata(taxon)


def _no_counts(evidence: Evidence, remedy: str) -> InputError:
    table = evidence.table
    labels = [table.label(column) for column in range(len(table.names))]
    return NoCountsError(
        f"{table.source}: no counts of taxa were recognised among the columns "
        f"{listing(labels, 20)}. {remedy}"
    )


def _either_way(evidence: Evidence, cause: str) -> str:
    across = [evidence.free[column] for column in evidence.amounts]
    return (
        f"{evidence.table.source}: {cause}, so its layout is unclear. Give --layout "
        f"samples-in-rows if the columns ({listing(across, 3)}) are taxa, --layout taxa-in-rows "
        "if they are samples, or --taxon and --count for a long table."
    )
