"""The taxa that set two samples or sites apart."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from pmastat.api.compare import Comparison
from pmastat.output.plots import style

MAX_TAXA = 15


def plot_comparison(comparison: Comparison, ax: Axes | None) -> Axes:
    ax = style.axes(ax)
    taxa = comparison.taxa.head(MAX_TAXA)
    rows = np.arange(len(taxa))
    ax.hlines(rows, taxa["share_first"], taxa["share_second"], style.GREY)
    ax.plot(taxa["share_first"], rows, "o", color=style.BLUE, label=style.label(comparison.first))
    second = style.label(comparison.second)
    ax.plot(taxa["share_second"], rows, "s", color=style.VERMILION, label=second)
    ax.set_yticks(rows, [style.label(name, lines=1) for name in taxa["taxon"]], fontsize=9)
    ax.set(ylim=(len(rows) - 0.5, -0.5), xlabel="Share of individuals")
    ax.set_title(f"The taxa that differ most (overlap {comparison.overlap:.0%})")
    ax.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    ax.legend(loc="best", frameon=False)
    return ax
