"""Checking the options that name a kernel estimator."""

from __future__ import annotations

import math
from collections.abc import Collection
from dataclasses import dataclass, replace
from numbers import Real

import numpy as np

from pmastat.arrays import FloatArray
from pmastat.errors import InputError, Remedy
from pmastat.smoothing.bandwidth import KERNELS, arm_ladder, candidates
from pmastat.smoothing.estimators import METHODS, Estimator
from pmastat.smoothing.kernels import Kernel, Triangular
from pmastat.smoothing.sample import Sample
from pmastat.text import fold, listing

MAX_ARM = 100_000
LEAST_BANDWIDTH = 1e-100


@dataclass(frozen=True)
class KernelChoice:
    """An estimator and a kernel, with the bandwidth and arm if the user fixed them."""

    estimator: Estimator
    kind: type[Kernel]
    bandwidth: float | None
    arm: int | None

    def __post_init__(self) -> None:
        if not (is_number(self.estimator.c) and 0 < self.estimator.c < 1):
            raise InputError(f"must lie between 0 and 1, not {self.estimator.c!r}.", option="c")
        if self.arm is not None:
            self._check_arm(self.arm)
        if self.bandwidth is not None:
            self._check_bandwidth(self.bandwidth)

    @classmethod
    def named(
        cls, estimator: Estimator, kernel: str, bandwidth: float | None, arm: int | None
    ) -> KernelChoice:
        """The choice for the names of a method and a kernel as users type them."""
        estimator = replace(estimator, method=one_of(METHODS, estimator.method, "method"))
        return cls(estimator, KERNELS[one_of(KERNELS, kernel, "kernel")], bandwidth, arm)

    def grid(self, sample: Sample) -> Kernel:
        """Every member that the user's choices leave open."""
        arms = arm_ladder(sample) if self.arm is None else np.array([int(self.arm)])
        if self.bandwidth is None:
            return candidates(self.kind, self.kind.grid(sample, self.estimator.ratio), arms)
        return candidates(self.kind, np.array([float(self.bandwidth)]), arms)

    def restrict(self, sample: Sample) -> Sample:
        """The sample on a support that the kernel is defined on."""
        if sample.values[0] < self.kind.lowest_value:
            raise InputError(
                f"The {self.kind.name} kernel is for counts, but there are negative values.",
                Remedy("kernel", "triangular", "Use a kernel for any integers"),
            )
        return replace(sample, low=max(sample.low, self.kind.lowest_value))

    def _check_arm(self, arm: float) -> None:
        if self.kind is not Triangular:
            raise InputError(f"is for the triangular kernel, not {self.kind.name}.", option="arm")
        if not (is_number(arm) and 1 <= arm <= MAX_ARM and arm == int(arm)):
            raise InputError(
                f"must be a whole number from 1 to {MAX_ARM:,}, not {arm!r}.", option="arm"
            )

    def _check_bandwidth(self, h: float) -> None:
        limit = self.kind.limit * self.estimator.ratio
        if is_number(h) and (
            LEAST_BANDWIDTH <= h < limit or (h == limit and self.kind.limit_is_valid)
        ):
            return
        rule = "a positive number"
        if math.isfinite(limit):
            rule = f"above 0 and {'at most' if self.kind.limit_is_valid else 'below'} {limit:g}"
            if self.estimator.ratio < 1:
                rule += ", as TS also uses the bandwidth divided by c"
        raise InputError(
            f"of the {self.kind.name} kernel must be {rule}, not {h!r}.", option="bandwidth"
        )


def check_can_leave_out(n: float, units: FloatArray) -> None:
    """Refuse to cross-validate a sample of which one observation is all."""
    if n <= units.max() * (1 + 1e-9):
        raise InputError(
            "Cross-validation needs two observations or more. Without it, a kernel needs a "
            "bandwidth, and the triangular one an arm.",
            Remedy("method", "auto", "Use the default estimator"),
        )


def one_of(names: Collection[str], given: object, option: str) -> str:
    """The name that the user means, in any letter case."""
    name = fold(str(given)).replace(" ", "-")
    if name not in names:
        raise InputError(f"must be one of {listing(names)}, not {given!r}.", option=option)
    return name


def is_number(value: object) -> bool:
    """Whether the value is one finite real number."""
    return isinstance(value, Real) and not isinstance(value, bool) and math.isfinite(value)
