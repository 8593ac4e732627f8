"""A comparison as a view."""

import math
from collections.abc import Iterator

from rich.console import Group, RenderableType

from pmastat.api.compare import Comparison
from pmastat.output.terminal import literal, percent, table
from pmastat.output.view import View, figure_of

SHOWN_TAXA = 10
_TAXON_HEADERS = {
    "share_first": "A %",
    "share_second": "B %",
    "difference": "A - B",
    "contribution": "Overlap lost",
}


def comparison_view(comparison: Comparison, *, per_taxon: bool) -> View:
    frame = comparison.taxa if per_taxon else comparison.to_frame()
    return View(
        lambda: frame,
        lambda: Group(*_describe(comparison, len(frame) if per_taxon else SHOWN_TAXA)),
        comparison.notes,
        percent=[name for name in frame.select_dtypes(float).columns if name != "pvalue"],
        figure=figure_of(comparison.plot),
        title=f"{comparison.first} compared with {comparison.second}",
    )


def _describe(comparison: Comparison, n_taxa: int) -> Iterator[RenderableType]:
    def interval(low: float, high: float) -> str:
        level = f"{100 * comparison.confidence_level:g}%"
        return "" if math.isnan(low) else f" ({level} interval {percent(low)} to {percent(high)})"

    yield literal(f"A: {comparison.first}\nB: {comparison.second}\n", "bold")
    limits = interval(comparison.overlap_low, comparison.overlap_high)
    yield literal(f"Overlap of taxa: {percent(comparison.overlap)}%{limits}")
    if not math.isnan(comparison.pvalue):
        is_least = comparison.pvalue <= comparison.least_pvalue
        limit = ", the least possible with so few replicates" if is_least else ""
        yield literal(f"Test that both are one community: p = {comparison.pvalue:.2g}{limit}")
    if not math.isnan(comparison.difference):
        limits = interval(comparison.difference_low, comparison.difference_high)
        yield literal(
            f"PMA against the model: A {percent(comparison.pma_first)}, "
            f"B {percent(comparison.pma_second)}\n"
            f"Difference, A - B: {percent(comparison.difference, sign='+')} points{limits}"
        )
    yield ""
    rows = (
        [row["taxon"], *(percent(row[name]) for name in _TAXON_HEADERS)]
        for _, row in comparison.taxa.head(n_taxa).iterrows()
    )
    yield table(["Taxa that differ most", *_TAXON_HEADERS.values()], rows)
