"""Binomial probabilities that keep their digits up to n = 1e9 and far into the tails."""

from typing import NamedTuple, Self

import numpy as np
from scipy.special import betainc, gammaln, xlogy

from pmastat.arrays import FloatArray, IntArray

TINY = 1e-250  # stands in for a divisor of 0 where the quotient is then multiplied by 0
WINDOW_SDS = 9.0  # leaves under 1e-18 of the probability outside


class Binomial(NamedTuple):
    """Binomial counts. The classes run along the first axis, then the samples.

    Attributes:
        n: The size of each sample; it has no axis for the classes.
        p: The share of each class.
        complement: 1 - p, carried apart so that it keeps its digits when p is near 1.
    """

    n: FloatArray
    p: FloatArray
    complement: FloatArray

    @classmethod
    def margins(cls, n: FloatArray, p: FloatArray) -> Self:
        """The classes of multinomial samples."""
        is_large = p > 0.75
        others = (p * ~is_large).sum(axis=0)
        return cls(n, p, np.where(is_large, others, 1 - p))

    def samples(self, index: IntArray | slice) -> "Binomial":
        return Binomial(self.n[index], self.p[:, index], self.complement[:, index])

    def classes(self, index: int | slice) -> "Binomial":
        return Binomial(self.n, self.p[index], self.complement[index])

    def with_new_axis(self) -> "Binomial":
        """The same counts, ready to broadcast against a run of values each."""
        return Binomial(self.n[..., None], self.p[..., None], self.complement[..., None])

    def opposite(self) -> "Binomial":
        """The count of all the other classes together."""
        return Binomial(self.n, self.complement, self.p)

    def one_fewer(self) -> "Binomial":
        return Binomial(np.maximum(self.n - 1, 0), self.p, self.complement)

    @property
    def variance(self) -> FloatArray:
        return self.n * self.p * self.complement

    def deviation(self, x: FloatArray) -> FloatArray:
        """x - np."""
        return x * self.complement - (self.n - x) * self.p

    def pmf(self, x: FloatArray) -> FloatArray:
        """Pr(X = x), as two Poisson counts conditioned on their sum (Loader's form)."""
        hits = log_poisson(x, self.n * self.p)
        misses = log_poisson(self.n - x, self.n * self.complement)
        return np.exp(hits + misses + _log_factorial_excess(self.n))

    def window(self) -> tuple[FloatArray, IntArray]:
        """The first of the values that have any weight, and their number."""
        mean = self.n * self.p
        reach = WINDOW_SDS * np.sqrt(self.variance) + 1
        skew = WINDOW_SDS**2 / 6 * (self.complement - self.p) * (reach > 1)  # Cornish-Fisher
        first = np.maximum(np.ceil(mean - reach + np.minimum(skew, 0)), 0)
        last = np.minimum(np.floor(mean + reach + np.maximum(skew, 0)), self.n)
        return first, (last - first + 1).astype(np.int64)


class Tails(NamedTuple):
    """A binomial distribution cut after the value j.

    Attributes:
        lower: Pr(X <= j).
        upper: Pr(X > j).
        edge: Pr(X = j) in a sample with one individual fewer.
    """

    lower: FloatArray
    upper: FloatArray
    edge: FloatArray


def tails(count: Binomial, j: FloatArray) -> Tails:
    """Both tails, the smaller computed directly rather than by subtraction from 1."""
    n, p, complement = count
    edge = count.one_fewer().pmf(j)
    is_lower_small = j + 0.5 < n * p
    share = np.where(is_lower_small, complement, p)
    up_to = j + 1
    beyond = np.maximum(n - j, 1)
    small = betainc(
        np.where(is_lower_small, beyond, up_to), np.where(is_lower_small, up_to, beyond), share
    )
    # A share near 1 has lost digits that its complement still has; n * edge is the derivative.
    lost = (1 - share) - np.where(is_lower_small, p, complement)
    small += n * edge * lost * (share > 0.5)
    small *= j < n
    large = 1 - small
    return Tails(
        np.where(is_lower_small, small, large), np.where(is_lower_small, large, small), edge
    )


def log_poisson(x: FloatArray, mean: FloatArray) -> FloatArray:
    """The log of a Poisson probability, with no cancellation between large logarithms."""
    excess = x - mean
    relative = np.maximum(excess / np.maximum(mean, TINY), -1 + 1e-16)
    return excess - x * np.log1p(relative) - _log_factorial_excess(x)


def _log_factorial_excess(x: FloatArray) -> FloatArray:
    """ln x! - (x ln x - x) for whole x. It is infinite for negative x, which has probability 0."""
    is_large = x >= _TABLE_SIZE
    n_large = np.count_nonzero(is_large)
    if n_large == x.size:
        return _stirling(x)
    excess = _EXCESS_TABLE.take((x + 1).astype(np.intp), mode="clip")
    if n_large:
        excess[is_large] = _stirling(x[is_large])
    return excess


def _stirling(x: FloatArray) -> FloatArray:
    """The first terms of Stirling's series, which are enough past the end of the table."""
    return 0.5 * np.log(2 * np.pi * x) + 1 / (12 * x)


def _tabulate_excess() -> FloatArray:
    small = np.arange(40.0)  # from here on, the series is the more accurate
    direct = gammaln(small + 1) - xlogy(small, small) + small
    x = np.arange(40.0, _TABLE_SIZE)
    series = _stirling(x) - 1 / (360 * x**3) + 1 / (1260 * x**5)
    return np.concatenate([[np.inf], direct, series])


_TABLE_SIZE = 1 << 14
_EXCESS_TABLE = _tabulate_excess()
