"""The discrete kernels K_{x,h}(y), for a target x and an observation y.

An instance holds a batch of bandwidths, and every array it returns has the batch as first axis.
"""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import ClassVar, Self

import numpy as np

from pmastat.arrays import FloatArray, IntArray
from pmastat.smoothing.sample import Sample

LOG_NEGLIGIBLE = 37.0  # tails are cut where they fall to exp(-37), below rounding error
GRID_POINTS = 24


@dataclass(frozen=True)
class Kernel(ABC):
    """One kernel at each of the bandwidths `h`."""

    h: FloatArray

    name: ClassVar[str]
    limit: ClassVar[float] = math.inf  # of the bandwidth
    limit_is_valid: ClassVar[bool] = False
    lowest_value: ClassVar[float] = -math.inf

    def __len__(self) -> int:
        return len(self.h)

    def select(self, members: slice | IntArray) -> Self:
        """Part of the batch."""
        return replace(self, **{f.name: getattr(self, f.name)[members] for f in fields(self)})

    def member(self, index: int) -> Self:
        """A batch of one."""
        return self.select(slice(index, index + 1))

    def at(self, h: FloatArray) -> Self:
        """The first member's shape at other bandwidths."""
        return replace(self.select(np.zeros(len(h), dtype=np.int64)), h=h)

    def joined(self, other: Self) -> Self:
        """This batch followed by another."""
        names = [field.name for field in fields(self)]
        return replace(self, **{n: np.append(getattr(self, n), getattr(other, n)) for n in names})

    @classmethod
    @abstractmethod
    def grid(cls, sample: Sample, ratio: float) -> FloatArray:
        """Increasing bandwidths worth trying, which stay valid when divided by `ratio`."""


@dataclass(frozen=True)
class Dirac(Kernel):
    """Aitchison and Aitken's kernel for m unordered categories: 1-h at x, h/(m-1) elsewhere."""

    name = "dirac"
    limit = 1.0
    limit_is_valid = True

    @classmethod
    def grid(cls, sample: Sample, ratio: float) -> FloatArray:
        uniform = 1 - 1 / max(sample.high - sample.low + 1, 2)
        return _odds_grid(0.01 / sample.n, 20) * min(uniform, ratio)


@dataclass(frozen=True)
class LocalKernel(Kernel):
    """A kernel whose weight falls with the distance from x to y."""

    @abstractmethod
    def reach(self, sample: Sample) -> IntArray:
        """The distance beyond which each member's weights vanish."""

    @abstractmethod
    def weights(self, x: IntArray, y: IntArray) -> FloatArray:
        """K_{x,h}(y), by bandwidth, x and y."""

    @abstractmethod
    def row_sums(self, x: IntArray, sample: Sample) -> FloatArray:
        """The sum of K_{x,h}(y) over the support, by bandwidth and x."""

    def setup_cost(self, n_rows: int, reach: int) -> int:
        """The work that one member needs besides its weights, in units of one weight."""
        return n_rows


@dataclass(frozen=True)
class SymmetricKernel(LocalKernel):
    """A kernel that depends on |y - x| alone."""

    @abstractmethod
    def profile(self, distance: IntArray) -> FloatArray:
        """The weight by bandwidth and distance."""

    @abstractmethod
    def tail(self, distance: FloatArray) -> FloatArray:
        """The total weight on one side beyond each distance, which may be infinite."""

    def weights(self, x: IntArray, y: IntArray) -> FloatArray:
        distance = np.abs(x[:, None] - y)
        longest = int(max(x[-1] - y[0], y[-1] - x[0]))
        if longest >= distance.size:
            return self.profile(distance.ravel()).reshape(len(self), *distance.shape)
        weights: FloatArray = self.profile(np.arange(longest + 1)).take(distance, axis=1)
        return weights

    def row_sums(self, x: IntArray, sample: Sample) -> FloatArray:
        targets = x.astype(np.float64)
        lost: FloatArray = self.tail(targets - sample.low) + self.tail(sample.high - targets)
        return 1 - lost


@dataclass(frozen=True)
class Triangular(SymmetricKernel):
    """The discrete triangular kernel, proportional to (a+1)^h - d^h up to the arm a."""

    arm: IntArray

    name = "triangular"

    @classmethod
    def grid(cls, sample: Sample, ratio: float) -> FloatArray:
        slight = np.geomspace(min(0.1 / sample.n, 0.003), 0.03, 4)
        return np.append(slight, [0.1, 0.25, 0.5, 1, 2, 4, 10])

    def reach(self, sample: Sample) -> IntArray:
        return self.arm

    @cached_property
    def _table(self) -> FloatArray:
        """The weights at distances from 0 to one past the longest arm."""
        relative = np.minimum(np.arange(1, self.arm.max() + 2) / (self.arm[:, None] + 1), 1)
        # Dividing through by (a+1)^h avoids overflow at large h and cancellation at small h.
        side = 0.0 - np.expm1(self.h[:, None] * np.log(relative))
        table: FloatArray = np.column_stack([np.ones(len(self)), side])
        table /= 1 + 2 * side.sum(axis=1, keepdims=True)
        return table

    def profile(self, distance: IntArray) -> FloatArray:
        return self._table.take(distance, axis=1, mode="clip")

    def tail(self, distance: FloatArray) -> FloatArray:
        beyond = np.cumsum(self._table[:, :0:-1], axis=1)[:, ::-1]
        return beyond[:, np.minimum(distance, self.arm.max()).astype(np.int64)]


@dataclass(frozen=True)
class GeometricKernel(SymmetricKernel):
    """A kernel whose weights away from x are a multiple of h^d."""

    limit = 1.0

    @property
    @abstractmethod
    def _multiple(self) -> FloatArray:
        """The factor of h^d."""

    @classmethod
    def grid(cls, sample: Sample, ratio: float) -> FloatArray:
        return _odds_grid(0.01 / sample.n, max(sample.span / 4, 10))[:-1] * ratio

    def reach(self, sample: Sample) -> IntArray:
        return np.ceil(-LOG_NEGLIGIBLE / np.log(self.h)).astype(np.int64)

    def profile(self, distance: IntArray) -> FloatArray:
        side = self._multiple[:, None] * self.h[:, None] ** distance
        return np.where(distance == 0, 1 - 2 * self.tail(np.zeros(1)), side)

    def tail(self, distance: FloatArray) -> FloatArray:
        return (self._multiple / (1 - self.h))[:, None] * self.h[:, None] ** (distance + 1)


@dataclass(frozen=True)
class WangVanRyzin(GeometricKernel):
    """1-h at x and (1-h)h^d/2 elsewhere."""

    name = "wang-van-ryzin"

    @property
    def _multiple(self) -> FloatArray:
        return (1 - self.h) / 2


@dataclass(frozen=True)
class LiRacine(GeometricKernel):
    """h^d (1-h)/(1+h)."""

    name = "li-racine"

    @property
    def _multiple(self) -> FloatArray:
        return (1 - self.h) / (1 + self.h)


def _odds_grid(least: float, greatest: float) -> FloatArray:
    """Bandwidths whose odds h/(1-h) are evenly spaced in logarithm, and then 1."""
    odds = np.geomspace(least, greatest, GRID_POINTS)
    return np.append(odds / (1 + odds), 1.0)
