"""Headers of two rows, in which a site spans the columns of its replicates or life stages."""

from dataclasses import replace

import numpy as np

from pmastat.tables.headings import TAXON_ROLES, role
from pmastat.tables.numbers import is_number
from pmastat.tables.sheet import BLANK, Sheet, last_written
from pmastat.tables.spellings import is_year


def with_corner_lowered(sheet: Sheet, header: int) -> tuple[Sheet, int]:
    """Move Taxon and its like from the upper row of such a header to the lower, and give that."""
    for row in range(max(header - 1, 0), min(header + 1, len(sheet) - 2)):
        if moved := _corner(sheet, row):
            codes = sheet.codes.copy(order="K")
            codes[row + 1, moved], codes[row, moved] = sheet.codes[row, moved], BLANK
            return replace(sheet, codes=codes), row + 1
    return sheet, header


def _corner(sheet: Sheet, row: int) -> list[int]:
    """The columns headed in this row alone, if its other labels span those of the next."""
    upper, lower = sheet.codes[row : row + 2]
    is_alone = (upper != BLANK) & ((lower == BLANK) | (lower == upper))
    roles = {c: role(sheet.texts[upper[c]]) for c in np.flatnonzero(is_alone).tolist()}
    about_taxa = [column for column, meaning in roles.items() if meaning in TAXON_ROLES]
    parts = np.flatnonzero((lower != BLANK) & ~is_alone)
    if not about_taxa or len(parts) < 2 or parts[0] < about_taxa[0]:
        return []
    spans = 0 < len(set(upper[parts]) - {BLANK}) < len(parts)
    labels = sheet.texts[lower[parts]].tolist()
    is_numbered = labels.count("1") > 1 and labels.count("2") > 1
    if not spans or not (is_numbered or all(map(_is_label, labels))):
        return []
    return [column for column, meaning in roles.items() if meaning]


def _is_label(text: str) -> bool:
    return not is_number(text) or is_year(text)


def spread_over_parts(top: Sheet, columns: list[int]) -> Sheet:
    """Repeat each label of the upper rows over the blanks to its right, among these columns."""
    codes = top.codes.copy()
    for row in codes[:-1]:
        cells = row[columns]
        row[columns] = cells[last_written(cells != BLANK)]
    return replace(top, codes=codes)
