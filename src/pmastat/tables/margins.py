"""Finding the header under a sheet's titles, and the footnotes under its data."""

import re
from collections.abc import Callable

import numpy as np

from pmastat.tables.numbers import is_missing, is_number
from pmastat.tables.sheet import BLANK, Sheet

_HEAD_ROWS = 200
_MOST_TITLE_ROWS = 60
_MOST_SCORED_CELLS = 40
_NOTE = re.compile(
    r"[*†‡¹²³]|#(?!\s*\d+$)|```|\(?\d\)\s|(foot)?notes?\b|n\.b\.|nb ?:|nb [a-z]{3}"
    r"|(source|legend|key|comments?)\s*:"
    r"|(exported|generated|printed|prepared|created|identified|counted|checked|end of)\b",
    re.IGNORECASE,
)


def find_header(sheet: Sheet, is_heading: Callable[[str], object]) -> int:
    """The header's row: of the rows that span the table, the first with most expected headings."""
    filled = sheet.codes[:_HEAD_ROWS] != BLANK
    cells = filled.sum(axis=1)
    reach = sheet.width - filled[:, ::-1].argmax(axis=1)
    if not (cells > 1).any():
        return _header_of_one_column(sheet, is_heading)
    # The later rows are surely data, however many lines of export details come first.
    data = np.flatnonzero(cells > 1)
    data = data[len(data) * 2 // 3 :]
    usual_cells, usual_reach = np.quantile(
        [cells[data], reach[data]], 0.75, axis=1, method="higher"
    )
    spans = (reach >= usual_reach) | (cells >= max(3, usual_reach - 1))

    merits: dict[int, tuple[bool, int, bool]] = {}
    for row in np.flatnonzero(2 * cells >= usual_cells)[:_MOST_TITLE_ROWS].tolist():
        texts = set(sheet.row(row)[:_MOST_SCORED_CELLS]) - {""}
        expected = sum(bool(is_heading(text)) for text in texts)
        is_data = expected < 2 and spans[row] and any(map(is_number, texts))
        if is_data and any(spans[above] or merits[above][1] for above in merits):
            break
        if not spans[row] and expected < 2:
            expected = 0  # such as "Date: 1 May" above the table
        merits[row] = (bool(spans[row] and expected), expected, bool(spans[row]))
    return max(merits, key=merits.__getitem__)


def _header_of_one_column(sheet: Sheet, is_heading: Callable[[str], object]) -> int:
    texts = [max(sheet.row(row)) for row in range(min(len(sheet), _MOST_TITLE_ROWS))]
    for row, text in enumerate(texts):
        if is_heading(text):
            return row
        if is_number(text):
            return max([above for above in range(row) if not is_missing(texts[above])], default=0)
    return 0


def count_footnotes(body: Sheet) -> int:
    """How many of the last rows are remarks: no numbers, and marked as a note or worded as one."""
    tail = range(len(body) - 1, max(0, len(body) - _MOST_TITLE_ROWS), -1)
    if not tail:
        return 0
    usual_cells = float(np.median(np.count_nonzero(body.codes[:_HEAD_ROWS], axis=1)))
    notes = 0
    for row in tail:
        texts = [text for text in body.row(row) if text]
        fills_row = _fills_row(texts, usual_cells)
        is_label = texts[0].endswith(":") and _is_set_apart(body, row)
        if is_label or (_NOTE.match(texts[0]) and not fills_row):
            notes = len(body) - row
        elif fills_row or any(map(is_number, texts)):
            break
        elif body.width > 1 and _is_prose(body, row, texts[0]):
            notes = len(body) - row
    return notes


def _fills_row(texts: list[str], usual_cells: float) -> bool:
    return len(texts) > 1 and (len(texts) >= usual_cells or any(map(is_number, texts[1:])))


def _is_set_apart(body: Sheet, row: int) -> bool:
    return bool(body.row_numbers[row] > body.row_numbers[row - 1] + 1)


def _is_prose(body: Sheet, row: int, text: str) -> bool:
    """Whether the text is far wordier than its column, or is set apart from the table."""
    column = int(np.argmax(body.codes[row] != BLANK))
    above = body.take_rows(slice(max(0, row - _HEAD_ROWS), row))
    complete = above.take_rows(np.count_nonzero(above.codes, axis=1) > 1)
    longest = max((len(name.split()) for name in complete.distinct(column)[1]), default=0)
    set_apart = _is_set_apart(body, row)
    is_lone = np.count_nonzero(body.codes[row]) == 1
    if set_apart and is_lone and len(above) > 1 and (np.diff(above.row_numbers) == 1).all():
        return True
    is_sentence = set_apart or re.search(r"\.$|^\(|[:=] ", text)
    return len(text.split()) > max(longest, 2) + (0 if is_sentence else 4)
