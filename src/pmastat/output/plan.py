"""A survey plan as a view."""

from collections.abc import Iterator

from rich.console import Group, RenderableType

from pmastat.api.plan import Plan
from pmastat.output.terminal import literal, percent, probability, table
from pmastat.output.view import View, figure_of
from pmastat.text import counted


def plan_view(plan: Plan) -> View:
    return View(
        plan.to_frame,
        lambda: Group(*_describe(plan)),
        plan.notes,
        percent=["bias", "sd", "right_class", "power"],
        figure=figure_of(plan.plot),
        title="Survey plan",
    )


def plan_grids(plan: Plan) -> Iterator[tuple[str, list[str], list[list[str]]]]:
    """Titles, headers and rows of tables with a row for each count."""
    titles = {
        "sd": "SD of a site's mean PMA, in points",
        "right_class": "Chance of the right class, %",
        "power": f"Chance of detecting a drop of {100 * plan.drop:g} points (one-sided 5% test), %",
    }
    for column, title in titles.items():
        grid = plan.designs.pivot(index="n", columns="replicates", values=column).dropna()
        form = percent if column == "sd" else probability
        if not grid.empty:
            headers = [counted(int(number), "rep") for number in grid.columns]
            rows = [[f"{n:,}", *map(form, values)] for n, values in grid.iterrows()]
            yield title, ["Counted", *headers], rows


def _describe(plan: Plan) -> Iterator[RenderableType]:
    if plan.sample_size is not None:
        yield literal(f"{plan.target}\n", "bold")
    for title, headers, rows in plan_grids(plan):
        yield literal(title, "bold")
        yield table(headers, rows, left=())
        yield ""
    yield literal(plan.advice)
