"""Plots of intervals and tests, with one row for each sample."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from pmastat.arrays import FloatArray
from pmastat.output.plots import style

if TYPE_CHECKING:
    import pandas as pd

    from pmastat.api.interval import Difference, Estimate
    from pmastat.api.per_sample import PerSample, PerSampleResult
    from pmastat.api.significance import PMATestResult

MAX_NAMED_ROWS = 40
MAX_BINS = 40
TEST_LEVEL = 0.05


def plot_estimate(result: Estimate, ax: Axes | None) -> Axes:
    rows = _Rows(result, result.pma, ax)
    level = f"{100 * result.confidence_level:g}% interval (counting error only)"
    rows.bars(result.low, result.high, level, style.SKY)
    rows.dots(result.pma, "As counted", style.INK)
    rows.dots(result.corrected, "Corrected for bias", style.VERMILION, marker="d")
    rows.ax.set(xlim=(0, 100), xlabel="PMA (%)")
    return _with_legend(rows.ax)


def plot_difference(result: Difference, ax: Axes | None) -> Axes:
    rows = _Rows(result, result.difference, ax)
    level = f"{100 * result.confidence_level:g}% interval (counting error only)"
    rows.bars(result.low, result.high, level, style.SKY)
    rows.dots(result.difference, "As counted", style.INK)
    rows.ax.axvline(0, color=style.INK, linewidth=0.8, linestyle="--")
    rows.ax.set_xlabel("First minus second PMA (percentage points)")
    return _with_legend(rows.ax)


def plot_test(result: PMATestResult, ax: Axes | None) -> Axes:
    if result.null_distribution is not None:
        ax = _null_histogram(result, result.null_distribution, style.axes(ax))
    else:
        rows = _Rows(result, result.statistic, ax)
        is_low = np.ravel(result.pvalue) <= TEST_LEVEL
        observed = np.ravel(result.statistic)
        rows.bars(result.null_low, result.null_high, "Same profile (5th to 95th percentile)")
        rows.dots(np.where(is_low, np.nan, observed), f"p > {TEST_LEVEL}", style.INK)
        rows.dots(np.where(is_low, observed, np.nan), f"p ≤ {TEST_LEVEL}", style.VERMILION, "d")
        ax = rows.ax
    ax.set_xlabel("PMA (%)")
    return _with_legend(ax)


def _null_histogram(result: PMATestResult, null: FloatArray, ax: Axes) -> Axes:
    values = 100 * null
    weights = np.full(len(values), 100 / len(values))
    edges = _bin_edges(values).tolist()
    ax.hist(values, edges, weights=weights, color=style.GREY, label="Same profile (simulated)")
    observed = 100 * np.ravel(result.statistic)[0]
    text = f"Observed: {observed:.1f}%, p = {np.ravel(result.pvalue)[0]:.2g}"
    ax.axvline(observed, color=style.VERMILION, linewidth=2, label=text)
    ax.set_ylabel("Simulated samples (%)")
    return ax


def _bin_edges(values: FloatArray) -> FloatArray:
    """Bins that each hold the same number of steps, since a PMA often moves in steps of 1/n."""
    steps = np.diff(np.unique(values.round(9)))
    step = steps.min() if len(steps) else 1.0
    width = step * max(np.ceil(np.ptp(values) / step / MAX_BINS), 1)
    edges: FloatArray = np.arange(values.min() - step / 2, values.max() + width, width)
    return edges


class _Rows:
    """Axes with a row for each sample: named and in order if few, else ranked by their value."""

    def __init__(self, result: PerSampleResult, values: PerSample, ax: Axes | None) -> None:
        count = np.size(values)
        is_named = count <= MAX_NAMED_ROWS
        height = 1.5 + 0.27 * count if is_named else 6.0
        self.ax = style.axes(ax, (style.DEFAULT_SIZE[0], height))
        self._size = 1.0 if is_named else 0.35
        if is_named:
            self._y = np.arange(count) + 1
            self.ax.set_yticks(self._y, sample_names(result.samples, count))
        else:
            self._y = np.argsort(np.argsort(-np.ravel(values), kind="stable")) + 1
            self.ax.set_ylabel(f"{count:,} samples, ranked")
            self.ax.yaxis.set_major_locator(MaxNLocator(integer=True))
        margin = max(0.6, 0.01 * count)
        self.ax.set_ylim(count + margin, 1 - margin)
        self.ax.tick_params(axis="y", length=0)
        self.ax.grid(axis="x", color=style.GREY, linewidth=0.4)
        self.ax.set_axisbelow(True)

    def bars(self, low: PerSample, high: PerSample, text: str, colour: str = style.GREY) -> None:
        limits = 100 * np.ravel(low), 100 * np.ravel(high)
        self.ax.hlines(self._y, *limits, colors=colour, linewidth=4 * self._size, label=text)

    def dots(self, values: PerSample, text: str, colour: str, marker: str = "o") -> None:
        x = 100 * np.ravel(values)
        size = (6 if marker == "o" else 5) * self._size
        (line,) = self.ax.plot(x, self._y, marker, color=colour, markersize=size, label=text)
        line.set(clip_on=False, in_layout=False)  # a PMA of 100% sits on the frame


def sample_names(samples: pd.Index | None, count: int) -> list[str]:
    """Tick or legend labels. Samples without labels go by position, and a single one by nothing."""
    if samples is None or len(samples) != count:
        return [str(position) for position in range(count)] if count > 1 else [""]
    parts = (name if isinstance(name, tuple) else (name,) for name in samples)
    return [style.label(" ".join(map(str, name))) for name in parts]


def _with_legend(ax: Axes) -> Axes:
    ax.legend(
        loc="lower right",
        bbox_to_anchor=(1, 1),
        ncols=3,
        frameon=False,
        fontsize="small",
        columnspacing=1,
        handletextpad=0.4,
    )
    return ax
