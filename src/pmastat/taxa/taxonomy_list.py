"""One taxon list, indexed by name."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from pmastat.taxa.builtin import Lineage, Taxon, accepted, built_in
from pmastat.taxa.grouping import taxa_of_label
from pmastat.taxa.lineage import cell_key
from pmastat.taxa.names import label_key, name_key


class Row(NamedTuple):
    """A name, the taxa in its rank columns, and its `belongs_to` cell."""

    name: str
    lineage: Lineage
    belongs_to: str = ""


class Entry(NamedTuple):
    """What a row says: a lineage, never empty, and the key of its `belongs_to` cell, if any."""

    lineage: Lineage
    assigned: str = ""


@dataclass(frozen=True, eq=False)
class TaxonList:
    """A list's rows by the key of their name. A name with several entries may be any of them.

    Attributes:
        source: The list's name.
        rows: The rows as written.
        checksum: SHA-256 of its file, if it came from one.
        traits: By heading, the other columns' cells, each after its name.
        named: The names that have rows, also without `sp.` and `Undetermined`.
        implied: Genera and unfamiliar higher taxa that stand in the rank columns.
    """

    source: str
    rows: Sequence[Row]
    checksum: str = ""
    traits: Mapping[str, Sequence[tuple[str, str]]] = field(default_factory=dict)
    named: dict[str, list[Entry]] = field(default_factory=dict, init=False)
    implied: dict[str, list[Entry]] = field(default_factory=dict, init=False)

    def __post_init__(self) -> None:
        plain: dict[str, list[Entry]] = {}
        for name, lineage, belongs_to in self.rows:
            key = name_key(name)
            for entry in _assignments(belongs_to) if belongs_to else [Entry(lineage)]:
                if key and entry.lineage:
                    _add(self.named, key, entry)
                    _add(plain, label_key(name), entry)
            if lineage and not belongs_to:
                _imply_genus(self.implied, key, lineage)
        for key, entries in plain.items():
            self.named.setdefault(key, entries)
        scientific = built_in().scientific
        for lineage in dict.fromkeys(row.lineage for row in self.rows):
            for end, (key, *_) in enumerate(lineage, start=1):
                if key not in scientific or scientific[key][-1].rank == "genus":
                    _add(self.implied, key, Entry(lineage[:end]))


def _assignments(cell: str) -> Iterable[Entry]:
    """A `belongs_to` cell may be a group's label, which still tells what `EPT` or `Diptera` do."""
    keys = [lineage[-1].key for lineage in taxa_of_label(cell)] or filter(None, [cell_key(cell)])
    return [Entry((Taxon(key, ""),), name_key(cell)) for key in keys]


def _imply_genus(implied: dict[str, list[Entry]], key: str, lineage: Lineage) -> None:
    """In a list with no genus column, a species' family is its genus's too."""
    if lineage[-1].rank in ("family", "subfamily", "tribe"):
        genus, _, epithet = key.partition(" ")
        is_species = len(epithet) > 3 and (genus + epithet).isalpha() and label_key(key) == key
        if is_species and genus not in built_in().scientific:
            _add(implied, genus, Entry((*lineage, Taxon(genus, "genus"))))


def _add(index: dict[str, list[Entry]], key: str, entry: Entry) -> None:
    """Keep the entry unless another says as much; a row with a blank rank is no conflict."""
    entries = index.setdefault(key, [entry])
    if entry not in entries and not any(_covers(other, entry) for other in entries):
        entries[:] = [*(other for other in entries if not _covers(entry, other)), entry]


def _covers(entry: Entry, other: Entry) -> bool:
    return {accepted(t.key) for t in entry.lineage} >= {accepted(t.key) for t in other.lineage}
