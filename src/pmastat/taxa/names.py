"""The keys under which spellings of a taxon name are equal."""

import unicodedata
from functools import lru_cache

from pmastat.text import fold


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


BLANKS = word_set("na n/a #n/a nan none null - – ?") | {"", "incertae sedis", "not assigned"}
UNDETERMINED = word_set(
    "undetermined undet indeterminate indet unidentified unid unident unknown unk unclassified"
)
SAME_MEANING = UNDETERMINED | word_set("sp spp species gen genus family order")
_RANK_BY_ENDING = {
    "idae": "family",
    "inae": "subfamily",
    "ini": "tribe",
    "oidea": "superfamily",
    "ptera": "order",
}


@lru_cache(maxsize=2**16)
def name_key(name: str) -> str:
    """A key that ignores case, spacing, underscores, full stops and a spreadsheet's apostrophe."""
    return fold(name.replace(".", " ")).lstrip("'")


@lru_cache(maxsize=2**16)
def label_key(name: str) -> str:
    """The key without the words that add nothing: `Baetis sp.` and `Undet. Baetis` are `baetis`."""
    key = name_key(name)
    return " ".join([word for word in key.split() if word not in SAME_MEANING]) or key


def unaccented(word: str) -> str:
    """`baëtis` is `baetis`."""
    if word.isascii():
        return word
    return "".join(c for c in unicodedata.normalize("NFD", word) if not unicodedata.combining(c))


def rank_by_ending(word: str) -> str:
    """The rank that the zoological code or custom gives to the word's ending, or nothing."""
    return next((rank for ending, rank in _RANK_BY_ENDING.items() if word.endswith(ending)), "")
