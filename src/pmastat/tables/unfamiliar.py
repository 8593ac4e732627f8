"""Unfamiliar headings among known taxa, where no model will report them as unmatched."""

import re

from pmastat.errors import InputError
from pmastat.tables.records import Records
from pmastat.tables.request import Request
from pmastat.text import listing

_MOSTLY_KNOWN = 0.75  # with fewer, the names are simply ones that the taxonomy lacks
_MAY_BE_A_TAXON = re.compile(
    r"[^\W\d_]{3,}(?:a|ae|us|um|is|es|ys|ops|on|as|x|ini)\b.*|(?:other|un(?:known|det|id)|misc).*",
    re.IGNORECASE,
)


def check_unfamiliar(records: Records, request: Request) -> list[str]:
    """Refuse one that is not formed like a name and stands outside the taxa; note the others."""
    if request.names.groups:
        return []
    taxa = records.taxa
    known = [place for place, name in enumerate(taxa) if request.names.recognises(name)]
    if not _MOSTLY_KNOWN * len(taxa) <= len(known) < len(taxa):
        return []
    outer = [*taxa[: known[0]], *taxa[known[-1] + 1 :]]
    doubtful = [name for name in outer if not _MAY_BE_A_TAXON.fullmatch(name)]
    if doubtful and not request.layout:
        raise InputError(
            f"{records.table.source}: {listing(doubtful)} could describe the samples or be among "
            f"the taxa. Give --ignore '{','.join(doubtful[:10])}' or, to count all as taxa, "
            f"--layout {records.layout}."
        )
    unfamiliar = [name for name in taxa if not request.names.recognises(name)]
    return [f"Unfamiliar names counted as taxa: {listing(unfamiliar)}."]
