"""A two-way table smoothed by the default or by a named product kernel."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

from pmastat.arrays import FloatArray
from pmastat.distributions.smoothing_options import KernelChoice, check_can_leave_out
from pmastat.distributions.two_way.options import JointSmoother
from pmastat.errors import InputError, Remedy
from pmastat.smoothing.estimate import arms_of, method_name
from pmastat.smoothing.kernels import Dirac, Kernel, Triangular
from pmastat.smoothing.two_way.bandwidths import search_pairs, triangular_ladder
from pmastat.smoothing.two_way.key import Key, default_key
from pmastat.smoothing.two_way.table import Margin, TwoWayTable

TRACE = 1e-13  # of the default estimate, which gives a key to rows beyond a named kernel's reach


class Tuning(NamedTuple):
    """The kernel of one axis."""

    kernel: str
    bandwidth: float
    arm: int | None

    @classmethod
    def of(cls, kernel: Kernel) -> Tuning:
        """Of a kernel with one member."""
        return cls(kernel.name, float(kernel.h[0]), arms_of(kernel)[0])

    def __str__(self) -> str:
        arm = "" if self.arm is None else f", arm {self.arm}"
        return f"{self.kernel} (bandwidth {self.bandwidth:.3g}{arm})"


@dataclass(frozen=True)
class JointFit:
    """A key and, for a named kernel, the shares of the rows, its tuning and the pairs scored."""

    method: str
    key: Key
    row_shares: FloatArray | None = None
    tuning: tuple[Tuning, Tuning] | None = None
    scores: tuple[tuple[Tuning, Tuning, float], ...] = ()


def fit_table(table: TwoWayTable, smoother: JointSmoother) -> JointFit:
    """The default, or a named product kernel."""
    for_x, for_y = (smoother.along(axis, ordered=table.ordered[axis]) for axis in (0, 1))
    if for_x.method == "auto":
        return JointFit("auto", default_key(table))
    choices = for_x.choice(ordered=table.x.ordered), for_y.choice(ordered=table.y.ordered)
    return _named_fit(table, choices)


def _named_fit(table: TwoWayTable, choices: tuple[KernelChoice, KernelChoice]) -> JointFit:
    """The product kernel, with what the user left open chosen by cross-validation."""
    method = choices[0].estimator.method
    ladders = _ladder(choices[0], table.x), _ladder(choices[1], table.y)
    if max(map(len, ladders)) > 1:
        check_can_leave_out(table.n, table.units)
    found = search_pairs(method, table, ladders)
    default = default_key(table)
    joint = found.fit(found.best).probabilities + TRACE * default.probabilities / len(table.x)
    row_shares = joint.sum(axis=1)
    key = joint / row_shares[:, None]

    def tuning(members: tuple[int, int]) -> tuple[Tuning, Tuning]:
        for_x, for_y = found.kernels(members)
        return Tuning.of(for_x), Tuning.of(for_y)

    best = tuning(found.best)
    description = f"{method_name(method)} product of the kernels {best[0]} and {best[1]}"
    if found.scores:
        description += ", by cross-validation"
    # The default's error, and the distance from it, stand in for a kernel's variance and bias.
    variances = default.variances + (key - default.probabilities) ** 2
    return JointFit(
        method,
        Key(key, variances, description),
        row_shares / row_shares.sum(),
        best,
        tuple((*tuning(members), score) for members, score in found.scores.items()),
    )


def _ladder(choice: KernelChoice, margin: Margin) -> Kernel:
    if choice.kind is not Dirac and not margin.ordered:
        raise InputError(
            f"The {choice.kind.name} kernel needs values that have an order.",
            Remedy("kernel", "dirac", "Use the kernel for labels"),
        )
    sample = choice.restrict(margin.sample)
    if choice.kind is Triangular and choice.bandwidth is None and choice.arm is None:
        return triangular_ladder(margin)
    return choice.grid(sample)
