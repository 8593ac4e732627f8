"""The built-in table of freshwater invertebrates."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cache
from importlib.resources import files
from itertools import takewhile
from typing import NamedTuple, TypeAlias

from pmastat.taxa.names import rank_by_ending

RANKS = (
    *("kingdom", "phylum", "subphylum", "class", "subclass", "order", "suborder"),
    *("superfamily", "family", "subfamily", "tribe", "genus", "species"),
)
"""From coarse to fine."""

_LEVELS = {rank: level for level, rank in enumerate(RANKS)}
_INDENT = 2
# How a genus's ending changes in the names that are made from it: Stenophylax, Stenophylacini.
_STEM_ENDINGS = {"x": ("c", "g"), "ma": ("m", "ma", "mat"), "is": ("", "id"), "as": ("", "ad")}
_GENUS_ENDING = re.compile(r"(?:us|um|es|os|on|ma|is|as|[aeox])?$")


class Taxon(NamedTuple):
    """One step of a lineage.

    Attributes:
        key: The same under every synonym.
        rank: One of `RANKS`, or nothing if it is not known.
        built_in: Whether the built-in table has it.
        listed_rank: Another rank that the user's list gives it (Oligochaeta as a class).
    """

    key: str
    rank: str
    built_in: bool = False
    listed_rank: str = ""

    @property
    def name(self) -> str:
        return self.key.capitalize()

    def is_within(self, rank: str) -> bool:
        """Whether its rank is known to be this one or finer."""
        return _LEVELS.get(self.rank, -1) >= _LEVELS[rank]


Lineage: TypeAlias = tuple[Taxon, ...]
"""Taxa from coarse to fine."""


class BuiltIn(NamedTuple):
    """Lineages by name, in lower case. English names are `joined`, singular and plural.

    Attributes:
        scientific: Scientific names and their synonyms.
        common: English names for the whole of a taxon.
        informal: Names for something inside a taxon.
        nouns: Those that keep their meaning after other words.
    """

    scientific: Mapping[str, Lineage]
    common: Mapping[str, Lineage]
    informal: Mapping[str, Lineage]
    nouns: Mapping[str, Lineage]

    def whole(self, key: str) -> Lineage:
        """The lineage of the taxon that goes by just this name, if any."""
        return self.scientific.get(key) or self.common.get(joined(key), ())


@cache
def built_in() -> BuiltIn:
    """The table, read on first use."""
    scientific: dict[str, Lineage] = {}
    common: dict[str, Lineage] = {}
    lineage: Lineage = ()
    for line in table_lines():
        higher = lineage[: (len(line) - len(line.lstrip())) // _INDENT]
        rank, entries = line.split(maxsplit=1)
        for entry in entries.split(", "):
            names = entry.split(" = ")
            lineage = (*higher, Taxon(names[0].lower(), rank, True))
            for name in names:
                if name.islower():
                    common.update(dict.fromkeys(_spellings(name), lineage))
                else:
                    scientific[name.lower()] = lineage
    informal: dict[str, Lineage] = {}
    nouns: dict[str, Lineage] = {}
    for line in table_lines("informal_names.txt"):
        taxon, entries = line.lower().split(": ")
        for name in entries.split(", "):
            spellings = dict.fromkeys(_spellings(name.lstrip("*")), scientific[taxon])
            informal |= spellings
            nouns |= spellings if name.startswith("*") else {}
    return BuiltIn(scientific, common, informal, nouns)


def table_lines(file: str = "builtin_taxa.txt") -> list[str]:
    """A data file's lines, without its comments."""
    text = files(__package__).joinpath(file).read_text(encoding="utf-8")
    return [line for line in text.splitlines() if line and not line.startswith("#")]


def accepted(key: str) -> str:
    """The name that the table prefers to a synonym; any other as it is."""
    lineage = built_in().scientific.get(key)
    return lineage[-1].key if lineage else key


def joined(name: str) -> str:
    """The one spelling of `black fly`, `black-fly` and `blackfly`."""
    return name.replace(" ", "").replace("-", "")


def _spellings(name: str) -> list[str]:
    name = joined(name)
    return [name, name + "s", name[:-1] + "ies" if name.endswith("y") else name + "es"]


def shared(lineages: Iterable[Lineage]) -> Lineage:
    """The taxa that the lineages have in common."""
    steps = takewhile(lambda taxa: len(set(taxa)) == 1, zip(*lineages, strict=False))
    return tuple(taxa[0] for taxa in steps)


def by_stem(word: str) -> Lineage:
    """The lineage of a subfamily, tribe or superfamily, from the family or genus in its name.

    Examples:
        >>> [taxon.name for taxon in by_stem("stenophylacini")[-2:]], by_stem("hydrobiini")
        (['Limnephilidae', 'Stenophylacini'], ())
    """
    rank = rank_by_ending(word)
    if rank not in ("superfamily", "subfamily", "tribe"):
        return ()
    namesakes = _by_stems().get(re.sub(r"(?:oidea|inae|ini)$", "", word), [])
    lineage = shared(namesakes)
    if not lineage or not lineage[-1].is_within("family"):
        return ()
    return (*(taxon for taxon in lineage if not taxon.is_within(rank)), Taxon(word, rank))


@cache
def _by_stems() -> Mapping[str, list[Lineage]]:
    lineages = defaultdict(list)
    for key, lineage in built_in().scientific.items():
        if key.endswith("idae"):
            lineages[key.removesuffix("idae")].append(lineage)
        elif lineage[-1].rank == "genus":
            root = _GENUS_ENDING.sub("", key, count=1)
            for ending in _STEM_ENDINGS.get(key[len(root) :], ("",)):
                lineages[root + ending].append(lineage)
    return lineages
