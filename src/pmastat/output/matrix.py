"""The matrix of all pairs as a view, and in the forms that other programs read."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

import numpy as np
import pandas as pd
from rich.console import Group, RenderableType

from pmastat.affinity.batches import blocks
from pmastat.affinity.pairwise import DECIMALS
from pmastat.api.pairwise import MAX_IN_MEMORY, MAX_PLOTTED, AllPairs, sample_names
from pmastat.arrays import FloatArray
from pmastat.errors import InputError
from pmastat.output.delimited import defuse
from pmastat.output.deliver import FIGURE_SUFFIXES, text_writer
from pmastat.output.terminal import literal, percent, table
from pmastat.output.view import View, Writer

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MAX_SAMPLES = {
    **dict.fromkeys((".xlsx", ".json"), 2_000),
    **dict.fromkeys(FIGURE_SUFFIXES, MAX_PLOTTED),
    **dict.fromkeys((".csv", ".tsv"), MAX_IN_MEMORY),
    ".html": 200,
}
_MAX_GRID = 9  # the columns that fit a terminal beside the names
_MAX_LISTED = 100


@dataclass
class MatrixOutput:
    """A matrix that is computed once, when one of its forms is first asked for."""

    pairs: AllPairs

    @cached_property
    def names(self) -> list[str]:
        """One distinct line of text for each sample."""
        samples = self.pairs.profiles.samples
        assert samples is not None
        names = sample_names(samples)
        repeats = Counter(names)
        return [
            name if name and repeats[name] == 1 else f"{name} (sample {position})".strip()
            for position, name in enumerate(names, 1)
        ]

    @cached_property
    def values(self) -> FloatArray:
        return self.pairs.compute()

    def check_size(self, suffix: str) -> None:
        """Refuse, before any work is done, a kind of file that cannot hold the matrix."""
        if len(self.pairs) > MAX_SAMPLES.get(suffix, np.inf):
            larger = ".npy" if len(self.pairs) > MAX_IN_MEMORY else ".csv, .tsv or .npy"
            raise InputError(
                f"A matrix as {suffix} is limited to {MAX_SAMPLES[suffix]:,} samples, and there "
                f"are {len(self.pairs):,}. Write it as {larger}, or select samples with --where."
            )

    def view(self, notes: Sequence[str]) -> View:
        writers: dict[str, Writer] = {
            ".tsv": text_writer(partial(self.write_text, separator="\t")),
            ".npy": self._save_array,
        }
        return View(
            self._frame,
            self._terminal,
            notes,
            set(self.names),
            self._figure,
            writers,
            self.write_text,
        )

    def write_text(self, stream: TextIO, separator: str = ",") -> None:
        """A square table with an empty corner, as R, pandas and scikit-bio read it."""
        values = self.values
        names = [_field(name, separator) for name in self.names]
        stream.write(separator + separator.join(names) + "\n")
        for batch in blocks(len(names), len(names)):
            rows = zip(names[batch], _decimal_lines(values[batch], separator), strict=True)
            stream.write("".join(f"{name}{line}\n" for name, line in rows))

    def save_names(self, path: Path) -> None:
        """The names of the rows of a `.npy` file, which cannot hold them itself."""
        path.write_text("".join(f"{defuse(name)}\n" for name in self.names), encoding="utf-8")

    def _save_array(self, path: Path) -> None:
        if len(self.pairs) > MAX_PLOTTED:
            self.pairs.save(path)
            return
        with path.open("wb") as stream:
            np.save(stream, self.values)

    def _frame(self) -> pd.DataFrame:
        frame = pd.DataFrame(self.values, columns=self.names)
        heading = "sample"
        while heading in frame.columns:
            heading += "_"
        return pd.concat([pd.Series(self.names, name=heading), frame], axis=1)

    def _figure(self) -> Figure:
        from pmastat.output.plots.heatmap import matrix_figure

        return matrix_figure(pd.DataFrame(self.values, index=self.names, copy=False))

    def _terminal(self) -> RenderableType:
        if len(self.names) <= _MAX_GRID:
            numbers = [str(position + 1) for position in range(len(self.names))]
            rows = zip(numbers, self.names, self.values, strict=True)
            cells = ([number, name, *map(percent, row)] for number, name, row in rows)
            return table(["", "Sample", *numbers], cells, left=(1,))
        unit = "Distance %" if self.pairs.distance else "PMA %"
        listed = range(min(len(self.names), _MAX_LISTED))
        headers = ["Sample", "Most like", unit, "Mean to all"]
        shown = "" if len(listed) == len(self.names) else f"These are the first {len(listed)}. "
        hint = f"\n{shown}For every pair, add -o matrix.csv or -o heatmap.png."
        return Group(table(headers, map(self._nearest, listed), left=(0, 1)), literal(hint))

    def _nearest(self, position: int) -> list[str]:
        others = self.values[position].copy()
        others[position] = np.nan
        if np.isnan(others).all():
            return [self.names[position], "", "", ""]
        best = np.nanargmin(others) if self.pairs.distance else np.nanargmax(others)
        numbers = (others[best], float(np.nanmean(others)))
        return [self.names[position], self.names[best], *map(percent, numbers)]


def _field(name: str, separator: str) -> str:
    text = str(defuse(name))
    # scikit-bio would take a header that starts with # for a comment.
    if re.search(f'^#|["{separator}]', text):
        return '"' + text.replace('"', '""') + '"'
    return text


_TRIPLES = np.array([b"%03d" % number for number in range(1000)])


def _decimal_lines(values: FloatArray, separator: str) -> list[str]:
    """Each row's proportions as text, with a separator before each.

    Putting the digits together in arrays is several times quicker than formatting each number.
    """
    missing = np.isnan(values)
    scaled = np.rint(np.where(missing, 0, values) * 10**DECIMALS).astype(np.int64)
    triples = np.empty((*values.shape, 1 + DECIMALS // 3), dtype=_TRIPLES.dtype)
    for position in reversed(range(triples.shape[-1])):
        scaled, last = np.divmod(scaled, 1000)
        triples[..., position] = _TRIPLES[last]
    digits = triples.view(np.uint8)[..., -DECIMALS - 1 :]
    characters = np.insert(digits, [0, 1], [ord(separator), ord(".")], axis=-1)
    cells = np.ascontiguousarray(characters).view(f"S{DECIMALS + 3}")[..., 0]
    cells = np.strings.rstrip(np.strings.rstrip(cells, b"0"), b".")
    cells[missing] = f"{separator}NaN"
    return [row.tobytes().replace(b"\0", b"").decode() for row in cells]
