"""The exact expectation of the PMA in subsamples of a common depth.

Drawing `depth` of a sample's individuals without replacement makes each class's count
hypergeometric, so the expectation is a sum over classes and needs no random draws.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from pmastat.arrays import FloatArray, IntArray

_LOG_TAIL = 36.0  # a window leaves out at most exp(-36), or 2e-16, on each side
_BATCH_VALUES = 1 << 16  # small enough for the working arrays to stay in the processor's cache


@dataclass(frozen=True)
class Draws:
    """Hypergeometric counts: how many of `count` individuals are among `depth` drawn from `total`.

    All fields are flat arrays of one length. Each draw lies from `low` to `high`, but for a
    chance below rounding error.
    """

    count: FloatArray
    total: FloatArray
    depth: FloatArray
    low: FloatArray
    high: FloatArray

    @classmethod
    def of(cls, count: FloatArray, total: FloatArray, depth: FloatArray) -> Draws:
        """The draws with their windows."""
        mean = count * depth / total
        variance = mean * (1 - count / total) * (total - depth) / np.maximum(total - 1, 1)
        reach = _bennett_reach(variance)
        low = np.maximum(np.ceil(mean - reach), np.maximum(count + depth - total, 0))
        high = np.minimum(np.floor(mean + reach), np.minimum(count, depth))
        return cls(count, total, depth, low, high)

    def __getitem__(self, index: IntArray) -> Draws:
        fields = (self.count, self.total, self.depth, self.low, self.high)
        return Draws(*(field[index] for field in fields))

    @property
    def mean(self) -> FloatArray:
        return self.count * self.depth / self.total

    @property
    def width(self) -> IntArray:
        """The number of values in each window."""
        return (self.high - self.low + 1).astype(np.int64)

    def probabilities(self, width: int) -> FloatArray:
        """Pr(X = low + i) in row i, for `width` rows that cover every window."""
        # Ratios of neighbouring terms stay exact at any total; log factorials of 3e9 keep 5 digits.
        k = self.low + np.arange(width - 1.0)[:, None]
        weights = np.ones((width, len(self.low)))
        ratios = np.multiply(self.count - k, self.depth - k, out=weights[1:])
        k += 1
        ratios /= k * (k + (self.total - self.count - self.depth))
        np.cumprod(weights, axis=0, out=weights)
        weights /= weights.sum(axis=0)
        return weights

    def tails(self, width: int) -> FloatArray:
        """Pr(X >= low + i) in row i, for `width` rows that cover every window."""
        tails = np.cumsum(self.probabilities(width)[::-1], axis=0)[::-1]
        tails[0] = 1
        return tails


def _bennett_reach(variance: FloatArray) -> FloatArray:
    """How far from its mean a count can lie, by Bennett's inequality.

    The inequality applies because a hypergeometric count is distributed as a sum of independent
    indicators. A step of Newton's method from Bernstein's wider bound stays on the safe side.
    """
    bernstein = _LOG_TAIL / 3 + np.sqrt(_LOG_TAIL**2 / 9 + 2 * _LOG_TAIL * variance)
    slope = np.log1p(bernstein / np.maximum(variance, 1e-300))
    reach: FloatArray = (bernstein + _LOG_TAIL) / slope - variance
    return reach


def batches(widths: IntArray) -> Iterator[tuple[IntArray, int]]:
    """Positions of windows of like width, a cacheful at a time, each with the widest of them."""
    size_class = (4 * np.log2(widths)).astype(np.uint8)
    order = np.argsort(size_class, kind="stable")
    for members in np.split(order, np.cumsum(np.bincount(size_class))):
        if len(members):
            width = int(widths[members].max())
            step = max(_BATCH_VALUES // width, 1)
            for start in range(0, len(members), step):
                yield members[start : start + step], width


class _Cells:
    """The cells of a broadcast table in which both sides are positive; no others add to a PMA."""

    def __init__(self, first: FloatArray, second: FloatArray, depth: ArrayLike) -> None:
        self._depth = np.asarray(depth, dtype=float)[..., None]
        self._shape = np.broadcast_shapes(first.shape, second.shape, self._depth.shape)
        self._positions = np.flatnonzero(np.broadcast_to((first > 0) & (second > 0), self._shape))
        self._samples = self._positions // self._shape[-1]

    def values(self, table: FloatArray) -> FloatArray:
        return np.broadcast_to(table, self._shape).take(self._positions)

    def draws(self, counts: FloatArray) -> Draws:
        total = self._of_sample(counts.sum(axis=-1, keepdims=True))
        return Draws.of(self.values(counts), total, self._of_sample(self._depth))

    def index(self, overlaps: FloatArray) -> FloatArray:
        """Each sample's PMA, from the expected overlap of each cell in individuals."""
        leading = self._shape[:-1]
        sums = np.bincount(self._samples, overlaps, minlength=np.prod(leading, dtype=int))
        return np.minimum(sums.reshape(leading) / self._depth[..., 0], 1)

    def _of_sample(self, column: FloatArray) -> FloatArray:
        return np.broadcast_to(column[..., 0], self._shape[:-1]).take(self._samples)


def rarefied_to_model(counts: FloatArray, q: FloatArray, depth: ArrayLike) -> FloatArray:
    """The mean PMA against the shares `q` over all subsamples of `depth` individuals.

    Classes run along the last axis. The other axes broadcast with each other and with `depth`,
    which lies from 1 to the sample's total.
    """
    cells = _Cells(counts, q, depth)
    draws = cells.draws(counts)
    cap = cells.values(q) * draws.depth
    # With the cap outside its window, a draw is always the smaller or always the larger.
    overlaps = np.minimum(draws.mean, cap)
    undecided = np.flatnonzero((draws.low < cap) & (cap < draws.high))
    for members, width in batches(draws.width[undecided]):
        batch = undecided[members]
        part = draws[batch]
        capped = np.minimum(np.arange(float(width))[:, None], cap[batch] - part.low)
        overlaps[batch] = part.low + np.einsum("kc,kc->c", capped, part.probabilities(width))
    return cells.index(overlaps)


def rarefied_between(first: FloatArray, second: FloatArray, depth: ArrayLike) -> FloatArray:
    """The mean PMA between two samples over all pairs of subsamples of `depth` individuals.

    Classes run along the last axis. The other axes broadcast with each other and with `depth`,
    which lies from 1 to the smaller total.
    """
    cells = _Cells(first, second, depth)
    x, y = cells.draws(first), cells.draws(second)
    overlaps = np.minimum(x.mean, y.mean)
    undecided = np.flatnonzero((x.low < y.high) & (y.low < x.high))
    for members, width in batches(np.maximum(x.width, y.width)[undecided]):
        batch = undecided[members]
        overlaps[batch] = _expected_minimum(x[batch], y[batch], width)
    return cells.index(overlaps)


def _expected_minimum(x: Draws, y: Draws, width: int) -> FloatArray:
    """E min(X, Y) = Σ_k Pr(X >= k) Pr(Y >= k), for independent draws."""
    certain = np.minimum(x.low, y.low)
    k = certain + np.arange(1, width)[:, None]

    def at_least_k(draws: Draws) -> FloatArray:
        rows = np.maximum(k - draws.low, 0).astype(np.int64)
        return np.take_along_axis(draws.tails(width), rows, axis=0)

    expected: FloatArray = certain + np.einsum("kc,kc->c", at_least_k(x), at_least_k(y))
    return expected
