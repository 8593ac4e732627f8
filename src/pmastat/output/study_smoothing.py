"""The smoothing study's summary for the terminal."""

from __future__ import annotations

from typing import TYPE_CHECKING

from rich.console import Group, RenderableType

from pmastat.output.terminal import literal, number, percent, table
from pmastat.studies.smoothing import RAW, geometric_mean

if TYPE_CHECKING:
    import pandas as pd

    from pmastat.studies.study import Study


def smoothing_summary(study: Study) -> RenderableType:
    errors = study.tables["errors"].query(f"estimator != {RAW!r}")
    overall = (
        [estimator, *(number(ratio, 2) for ratio in ratios), percent(bias_share, 0)]
        for estimator, *ratios, bias_share in study.tables["summary"].itertuples(index=False)
    )
    return Group(
        literal("Squared error relative to the raw frequencies (geometric means)", "bold"),
        table(["Estimator", "Mean", "Best case", "Worst case", "Due to bias %"], overall),
        "",
        _by("target", errors),
        "",
        _by("n", errors),
    )


def _by(factor: str, errors: pd.DataFrame) -> RenderableType:
    means = errors.pivot_table("relative", factor, "estimator", geometric_mean, sort=False)
    rows = (
        [level, *(number(ratio, 2) for ratio in ratios)] for level, *ratios in means.itertuples()
    )
    headers = [str(name).replace("triangular", "triang.").replace(" ", "\n") for name in means]
    return table([factor, *headers], rows)
