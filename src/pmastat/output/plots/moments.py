"""The bias and SD of the PMA against the number counted."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Final

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import LogLocator, NullFormatter

from pmastat.affinity.validation import MAX_SIZE
from pmastat.arrays import IntArray
from pmastat.output.plots import style
from pmastat.output.plots.estimates import sample_names

if TYPE_CHECKING:
    from pmastat.api.moments import Moments

CURVE_POINTS = 60
MAX_CURVES = 300
REACH = 8  # a single size is shown from an eighth of it to eight times it
MEASURES = {"sd": ("SD", style.BLUE), "bias": ("Bias", style.VERMILION)}
DASHES: Final = ("-", "--", ":", "-.")  # as many communities as can be told apart


def plot_moments(
    result: Moments,
    shape: tuple[int, ...],
    at_sizes: Callable[[IntArray], Moments],
    ax: Axes | None,
) -> Axes:
    """Mark the result, on a curve for each community.

    Args:
        result: The moments.
        shape: The shape of its batch of communities.
        at_sizes: The same communities' moments at other sizes.
        ax: Where to draw.
    """
    ax = style.axes(ax)
    n_curves = math.prod(shape)
    marked = np.broadcast_to(result.n, np.shape(result.sd)).ravel()
    for measure, (name, colour) in MEASURES.items():
        values = 100 * np.ravel(getattr(result, measure))
        ax.plot(marked, values, "o", color=colour, label=name, ms=5 if len(values) < 50 else 2)
    handles, _ = ax.get_legend_handles_labels()
    # Where m changes along with n, nothing says what it would be in between.
    if n_curves <= MAX_CURVES and np.asarray(result.m).shape in ((), shape):
        sizes = _curve_sizes(marked)
        curves = at_sizes(sizes.reshape(-1, *[1] * len(shape)))
        handles += _draw_curves(ax, sizes, curves, _names(result, n_curves))
    ax.axhline(0, color=style.INK, linewidth=0.8)
    ax.set(
        xscale="log", xlabel="Individuals counted", ylabel="Error of the PMA (percentage points)"
    )
    low, high = ax.get_xlim()
    ax.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if high / low < 2000 else (1,)))
    ax.xaxis.set_major_formatter(
        lambda x, _: f"{x:,.0f}" if 1 <= x < 1e6 else (f"{x:.0e}" if x >= 1 else "")
    )
    ax.xaxis.set_minor_formatter(NullFormatter())
    ax.legend(handles=handles, loc="lower right", frameon=False)
    return ax


def _curve_sizes(marked: IntArray) -> IntArray:
    smallest, largest = marked.min(), marked.max()
    if smallest == largest:
        smallest, largest = max(smallest / REACH, 1), min(largest * REACH, MAX_SIZE)
    sizes = np.geomspace(smallest, largest, CURVE_POINTS).round().astype(np.int64)
    return np.union1d(sizes, marked[:CURVE_POINTS])


def _names(result: Moments, n_curves: int) -> list[str]:
    """The communities' names, if there are several and few enough to tell apart."""
    return sample_names(result.samples, n_curves) if 1 < n_curves <= len(DASHES) else []


def _draw_curves(ax: Axes, sizes: IntArray, curves: Moments, names: list[str]) -> list[Line2D]:
    """Draw them, and give the legend's entries for the named ones."""
    for measure, (_, colour) in MEASURES.items():
        values = 100 * np.reshape(getattr(curves, measure), (len(sizes), -1))
        alpha = min(1, 2 / math.sqrt(values.shape[1]))
        lines = ax.plot(sizes, values, color=colour, alpha=alpha, linewidth=0.5 + alpha, zorder=1)
        for line, dash in zip(lines[: len(names)], DASHES, strict=False):
            line.set(linestyle=dash)
    return [
        Line2D([], [], color=style.INK, linestyle=DASHES[position], label=name)
        for position, name in enumerate(names)
    ]
