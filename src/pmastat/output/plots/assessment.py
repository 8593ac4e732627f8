"""Sites over the class bands, their class probabilities, and their groups against the model."""

from collections.abc import Callable

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from pmastat.arrays import FloatArray, IntArray
from pmastat.assessment.grading import class_cuts
from pmastat.assessment.result import Assessment, labels_of
from pmastat.errors import InputError
from pmastat.output.colours import class_colours
from pmastat.output.plots import style

MAX_LABELLED_SITES = 250
MAX_GROUPS = 25
ROOMY_ROWS = 40  # more rows than this are set in smaller type


def plot_assessment(assessment: Assessment, ax: Axes | None, kind: str) -> Axes:
    if kind not in _DRAW:
        raise InputError(f"kind is {kind!r}, but must be one of {', '.join(_DRAW)}.")
    if kind == "probabilities" and assessment.model.classes is None:
        raise InputError(
            f"The model {assessment.model.name} has no classes to give probabilities of."
        )
    ax = style.axes(ax, _size(assessment, kind))
    _DRAW[kind](assessment, ax)
    if len(assessment.sites) > MAX_LABELLED_SITES:
        # As vectors, thousands of marks make a file large and slow to draw.
        for marks in *ax.lines, *ax.collections:
            marks.set_rasterized(True)
    return ax


def assessment_figure(assessment: Assessment, kind: str) -> Figure:
    """A figure as tall as its rows need."""
    figure = style.new_figure(_size(assessment, kind))
    plot_assessment(assessment, figure.add_subplot(), kind)
    return figure


def _size(assessment: Assessment, kind: str) -> tuple[float, float]:
    if kind == "groups":
        return 7.5, 1.4 + 0.3 * min(len(assessment.model.groups), MAX_GROUPS)
    rows = len(assessment.sites)
    if rows > MAX_LABELLED_SITES:
        return 7.5, 6
    return 7.5, 1.7 + max(0.24 * min(rows, ROOMY_ROWS), 0.125 * rows)


def _site_rows(assessment: Assessment, ax: Axes) -> IntArray:
    """Label the rows, best site first within each stream type, and return the sites' order."""
    values = assessment.sites[assessment.graded_column].to_numpy()
    order = np.lexsort((-values, assessment.site_types))
    ax.set_ylim(len(order) - 0.5, -0.5)
    if len(order) > MAX_LABELLED_SITES:
        ax.set(yticks=[], ylabel=f"{len(order):,} sites, best first")
    else:
        names = [style.label(name, lines=1) for name in labels_of(assessment.site_layout.keys)]
        size = 9 if len(order) <= ROOMY_ROWS else 7
        ax.set_yticks(range(len(order)), [names[site] for site in order], fontsize=size)
        ax.tick_params(axis="y", length=0)
    ax.tick_params(axis="x", top=len(order) > ROOMY_ROWS, labeltop=len(order) > ROOMY_ROWS)
    return order


def _steps(values: FloatArray) -> tuple[FloatArray, FloatArray]:
    """The edges of the rows, and the values repeated to fill each row from edge to edge."""
    edges = np.repeat(np.arange(len(values) + 1) - 0.5, 2)[1:-1]
    return edges, np.repeat(values, 2, axis=0)


def _fill_classes(assessment: Assessment, ax: Axes, limits: FloatArray, alpha: float) -> None:
    """Colour each row between its limits, which run from the best class to the worst."""
    edges, steps = _steps(limits)
    for position, (name, colour) in enumerate(class_colours(assessment.model.classes).items()):
        left, right = steps[:, position], steps[:, position + 1]
        ax.fill_betweenx(
            edges, left, right, color=colour, alpha=alpha, lw=0, label=style.label(name)
        )


def _legend(ax: Axes) -> None:
    """A legend just above the axes, whatever their height."""
    has_top_labels = ax.xaxis.get_major_ticks()[0].label2.get_visible()
    ax.legend(
        loc="lower center",
        bbox_to_anchor=(0.5, 1),
        borderaxespad=2.4 if has_top_labels else 0.4,
        ncols=4,
        frameon=False,
        fontsize=8,
        columnspacing=1.2,
    )


def _draw_sites(assessment: Assessment, ax: Axes) -> None:
    order = _site_rows(assessment, ax)
    sites, column = assessment.sites.take(order), assessment.graded_column
    replicates = assessment.samples[column].to_numpy()
    right = np.nanmax([1, *(1.03 * replicates), *sites["site_high"]]) if column == "eqr" else 1
    if classes := assessment.model.classes:
        by_type = np.array([[right, *class_cuts(model), 0] for model in assessment.model.variants])
        limits = by_type[assessment.site_types[order]]
        _fill_classes(assessment, ax, limits, alpha=0.6)
        edges, boundary = _steps(limits[:, classes.n_passing])
        ax.plot(boundary, edges, color=style.INK, lw=1, ls="--", label="pass/fail")

    rows = np.arange(len(order))
    scale = 1 if len(order) <= ROOMY_ROWS else 0.7 if len(order) <= MAX_LABELLED_SITES else 0.25
    interval = f"{100 * assessment.confidence_level:g}% interval"
    ax.hlines(
        rows, sites["site_low"], sites["site_high"], style.INK, lw=1.3 * scale**2, label=interval
    )
    if len(replicates) > len(order):
        row_of_sample = np.argsort(order)[assessment.site_layout.of_sample]
        (dots,) = ax.plot(replicates, row_of_sample, "o", ms=4 * scale, label="replicate")
        dots.set(mfc="white", mec=style.INK, mew=0.7 * scale)
    ax.plot(sites[column], rows, "D", ms=5.5 * scale, color=style.INK, label="site")
    ax.set_xlim(0, right)
    if column == "eqr":
        ax.set_xlabel("Ecological quality ratio")
    else:
        ax.set_xlabel("Percent model affinity")
        ax.xaxis.set_major_formatter(PercentFormatter(1))
    _legend(ax)


def _draw_probabilities(assessment: Assessment, ax: Axes) -> None:
    order = _site_rows(assessment, ax)
    columns = [f"p_{name}" for name in class_colours(assessment.model.classes)]
    chances = assessment.sites[columns].to_numpy()[order]
    _fill_classes(assessment, ax, np.pad(chances.cumsum(axis=1), ((0, 0), (1, 0))), alpha=1)
    if len(order) <= MAX_LABELLED_SITES:
        ax.hlines(np.arange(len(order) + 1) - 0.5, 0, 1, "white", lw=1.5)
    ax.set(xlim=(0, 1), xlabel="Probability of each class")
    ax.xaxis.set_major_formatter(PercentFormatter(1))
    _legend(ax)


def _draw_groups(assessment: Assessment, ax: Axes) -> None:
    observed, modelled, _ = assessment.site_group_shares
    model = modelled.mean(axis=0)
    prominence = np.maximum(model, np.nan_to_num(observed).mean(axis=0))
    shown = np.argsort(-prominence, kind="stable")[:MAX_GROUPS]
    rows = np.arange(len(shown))
    ax.barh(rows, model[shown], 0.8, color=style.SKY, alpha=0.6, label="model")
    # Each site keeps its place within the bars, so that equal shares do not hide each other.
    offsets = np.linspace(-0.3, 0.3, len(observed) + 2)[1:-1, None]
    size = 4 if len(observed) <= ROOMY_ROWS else 2
    x, y = observed[:, shown].ravel(), (rows + offsets).ravel()
    ax.plot(x, y, "o", ms=size, mew=0, color=style.INK, alpha=0.6, label="site")
    ax.set_yticks(
        rows, [style.label(assessment.model.groups[group]) for group in shown], fontsize=9
    )
    some = f" (the {len(shown)} largest of {len(model)} groups)" if len(shown) < len(model) else ""
    ax.set(ylim=(len(shown) - 0.5, -0.5), xlabel=f"Share of individuals{some}")
    ax.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    _legend(ax)


_DRAW: dict[str, Callable[[Assessment, Axes], None]] = {
    "sites": _draw_sites,
    "probabilities": _draw_probabilities,
    "groups": _draw_groups,
}
