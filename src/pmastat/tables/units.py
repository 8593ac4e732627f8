"""What headings, a row of units or a title say that a table's values are."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from pmastat.tables.cells import Table
from pmastat.tables.headings import describes_samples, stated_values, words
from pmastat.tables.request import TaxonNames

WEIGHTS = "weights"
_PERCENT_MARK = re.compile(r"^(%|pct|percent)[ _.]*|[ _.]*\(?(%|(?<![a-z])(pct|percent))\)?$", re.I)
_UNIT_MARK = re.compile(
    r" *[(\[]([^()\[\]]+)[)\]]$|[ _](density|biomass|mass|weight|afdm|mg)$", re.IGNORECASE
)
_WEIGHT = re.compile(r"\b(length|weight|(bio)?mass|afdm)\b|^([mμu]?g|mm|cm)\b(?! ?2)")
_DENSITY_TITLE = re.compile(r"\b(ind\w*|no|numbers?) (per )?(m ?2|sq\w* ?m)")
_PERCENT_TITLE = re.compile(r"relative abundance|(%|percent(age)?) (composition|abundance)")
_COUNT_TITLE = re.compile(r"\b(counts?|counted|raw|multipl\w+|factor|convert)\b")


def kind_of_unit(unit: str) -> str | None:
    """`percentages`, `densities` or `WEIGHTS`, if a unit is one of those."""
    return WEIGHTS if _WEIGHT.search(words(unit)) else stated_values(unit)


def stated_in_titles(titles: Sequence[str]) -> str | None:
    """`percentages` or `densities`, if the titles speak of just that."""
    text = " ".join(map(words, titles))
    says = {"densities": _DENSITY_TITLE.search(text), "percentages": _PERCENT_TITLE.search(text)}
    found = [kind for kind, match in says.items() if match]
    return found[0] if len(found) == 1 and not _COUNT_TITLE.search(text) else None


@dataclass(frozen=True)
class Headings:
    """A wide table's headings, without the unit that its taxa share.

    Attributes:
        labels: The headings.
        kind: `percentages` or `densities`, if the taxa's unit says so.
        derived: The columns in another unit than the taxa.
    """

    labels: list[str]
    kind: str | None
    derived: set[int]

    @classmethod
    def of(cls, table: Table, names: TaxonNames) -> "Headings":
        """Counts are preferred to percentages, those to densities, and those to weights."""
        split = [_split(name, table.unit(column)) for column, name in enumerate(table.names)]
        marked = {c: kind for c, (_, kind) in enumerate(split) if kind}
        plain = (name for name, kind in split if not kind)
        if not marked or any(map(names.recognises, plain)):
            return cls(list(table.names), None, set(marked))
        for kind in ("percentages", "densities", WEIGHTS):
            columns = {c for c in marked if marked[c] == kind}
            if (
                names.share([split[c][0] for c in columns if not describes_samples(split[c][0])])
                > 0.5
            ):
                labels = [split[c][0] if c in columns else n for c, n in enumerate(table.names)]
                return cls(labels, "densities" if kind == WEIGHTS else kind, set(marked) - columns)
        return cls(list(table.names), None, set(marked))


def _split(heading: str, unit: str) -> tuple[str, str | None]:
    """A heading without its unit, and the kind of value that this is."""
    if (bare := _PERCENT_MARK.sub("", heading)) != heading:
        return bare, "percentages"
    if (mark := _UNIT_MARK.search(heading)) and (kind := kind_of_unit(mark[1] or mark[2])):
        return heading[: mark.start()], kind
    return heading, kind_of_unit(unit) if unit else None
