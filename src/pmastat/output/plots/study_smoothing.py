"""The smoothing study's figures."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter, NullLocator, StrMethodFormatter

from pmastat.output.plots.style import BLUE, GREEN, GREY, INK, VERMILION, axes, label, new_figure
from pmastat.studies.smoothing import RAW

if TYPE_CHECKING:
    import pandas as pd

    from pmastat.studies.study import Study

MOST_COLUMNS = 4
_LOOKS = {"plain": (BLUE, "o"), "ts": (VERMILION, "s"), "jln": (GREEN, "^"), "auto": (INK, "D")}


def error_figure(study: Study) -> Figure:
    """Squared error relative to the raw frequencies against n, with a panel for each target."""
    figure = new_figure()
    for ax, rows in _panels(figure, study.tables["errors"]):
        ax.axhline(1, color=GREY)
        for name, line in rows.groupby("estimator", sort=False):
            ax.plot(line["n"], line["relative"], **_look(str(name)))
        ax.set(xscale="log", yscale="log")
        ax.set_xticks(sizes := rows["n"].unique(), [f"{n:,}" for n in sizes])
        ax.xaxis.set_minor_locator(NullLocator())
        ax.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        ax.yaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
        ax.yaxis.set_minor_formatter(NullFormatter())
    return _labelled(figure, "Observations", "Squared error, relative to raw frequencies")


def bias_figure(study: Study) -> Figure:
    """The bias at each value, in samples of the largest size."""
    bias = study.tables["bias"]
    n = bias["n"].max()
    figure = new_figure()
    for ax, rows in _panels(figure, bias[(bias["n"] == n) & (bias["pmf"] > 1e-4)]):
        ax.axhline(0, color=GREY)
        for name, line in rows.groupby("estimator", sort=False):
            values = line["value"] if line["value"].dtype.kind in "if" else line["value"].map(label)
            ax.plot(values, 100 * line["bias"], markevery=[], **_look(str(name)))
        if rows["value"].dtype.kind == "i":
            ax.locator_params("x", integer=True)
    return _labelled(figure, "Value", f"Bias in points, at n = {n:,}")


FIGURES = {"errors": error_figure, "bias": bias_figure}


def _panels(figure: Figure, table: pd.DataFrame) -> Iterator[tuple[Axes, pd.DataFrame]]:
    targets = table[table["estimator"] != RAW].groupby("target", sort=False)
    n_columns = min(len(targets), MOST_COLUMNS)
    n_rows = math.ceil(len(targets) / n_columns)
    figure.set_size_inches(2.6 + 2.7 * n_columns, 1 + 2.6 * n_rows)
    shared = None
    for place, (target, rows) in enumerate(targets, 1):
        in_common = shared if "relative" in table else None
        shared = axes(figure.add_subplot(n_rows, n_columns, place, sharey=in_common))
        shared.set_title(str(target), size="medium")
        yield shared, rows


def _look(estimator: str) -> dict[str, Any]:
    kernel, _, method = estimator.rpartition(" ")
    colour, marker = _LOOKS[method]
    dashes = ":" if kernel == "dirac" else "-"
    # The corrections often lie on top of the plain estimator, which must still show.
    sizes = {"lw": 3, "ms": 8, "alpha": 0.5} if method == "plain" else {"lw": 1.2, "ms": 4}
    return {"color": colour, "marker": marker, "linestyle": dashes, "label": estimator, **sizes}


def _labelled(figure: Figure, across: str, up: str) -> Figure:
    handles, names = figure.axes[0].get_legend_handles_labels()
    figure.legend(handles, names, loc="outside right center", frameon=False)
    figure.supxlabel(across, size="medium")
    figure.supylabel(up, size="medium")
    return figure
