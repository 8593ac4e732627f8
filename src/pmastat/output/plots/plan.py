"""What more replicates and larger counts buy."""

from itertools import cycle

from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter

from pmastat.api.plan import Plan
from pmastat.output.plots import style


def plot_plan(plan: Plan, ax: Axes | None) -> Axes:
    ax = style.axes(ax)
    looks = zip(cycle(style.PALETTE), cycle("osD^vPX"))
    for (n, designs), (colour, marker) in zip(plan.designs.groupby("n"), looks, strict=False):
        ax.plot(designs["replicates"], designs["power"], color=colour, marker=marker, label=f"{n}")
    ax.set(xlabel="Replicates at each visit", ylim=(0, 1.02))
    ax.set_ylabel(f"Chance of detecting a drop of {100 * plan.drop:g} points")
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    ax.legend(title="Counted", frameon=False, loc="lower right")
    return ax
