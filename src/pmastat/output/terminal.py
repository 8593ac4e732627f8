"""Building blocks of the terminal output, in which users' text is never markup."""

import math
import re
from collections.abc import Collection, Iterable, Sequence
from itertools import islice

from rich import box
from rich.console import Console, JustifyMethod, RenderableType
from rich.table import Table
from rich.text import Text

WIDTH = 80
MAX_ROWS = 1000
# Control codes, and the marks that reverse the direction of what follows.
_CONTROLS = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def literal(text: object, style: str = "") -> Text:
    """Text shown as it is, with control codes spelt out rather than obeyed."""
    return Text(_CONTROLS.sub(lambda match: ascii(match[0])[1:-1], str(text)), style=style)


def number(value: float, decimals: int = 0, sign: str = "") -> str:
    """A number to fixed decimals; nothing for NaN."""
    return "" if math.isnan(value) else f"{value:{sign}z.{decimals}f}"


def percent(value: float, decimals: int = 1, sign: str = "") -> str:
    """A proportion as a percentage, without the % sign; nothing for NaN."""
    return number(100 * value, decimals, sign)


def probability(value: float) -> str:
    """A probability as a whole percentage that never claims certainty."""
    return ">99" if value >= 0.995 else percent(value, 0)


def table(
    headers: Sequence[str], rows: Iterable[Sequence[object]], *, left: Collection[int] = (0,)
) -> Table:
    """A table whose `left` columns hold text, which wraps if it must; numbers are never cut."""
    remaining = iter(rows)
    cells = [
        [cell if isinstance(cell, Text) else literal(cell) for cell in row]
        for row in (headers, *islice(remaining, MAX_ROWS))
    ]
    text_width = sum(max(cell.cell_len for cell in column) for column in zip(*cells, strict=True))
    extra_gap = int(text_width + 2 * len(headers) <= WIDTH)
    result = Table(
        box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 0, 0, extra_gap)
    )
    for position, header in enumerate(cells[0]):
        is_text = position in left
        justify: JustifyMethod = "left" if is_text else "right"
        result.add_column(header, justify=justify, no_wrap=not is_text, overflow="fold")
    for row in cells[1:]:
        result.add_row(*row)
    if next(remaining, None) is not None:
        result.caption = f"These are the first {MAX_ROWS:,} rows. --format csv gives them all."
    return result


def note(text: str) -> Text:
    """A remark above a table. If long, it starts afresh after its first colon."""
    subject, colon, rest = text.partition(": ")
    return literal(f"{subject}:\n{rest}" if colon and len(text) > WIDTH > len(subject) else text)


def show(renderable: RenderableType, *, stderr: bool = False) -> None:
    """Print at the terminal's width; 80 columns when there is no terminal."""
    Console(stderr=stderr, markup=False, emoji=False, highlight=False).print(renderable)


def tell(message: str) -> None:
    """Print a message on standard error, unwrapped so that an option in it can be copied."""
    Console(stderr=True, soft_wrap=True).print(literal(message))
