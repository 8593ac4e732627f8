"""The default estimator: an average of fitted curves, JLN kernels and the raw frequencies.

Curves are the most accurate where one of them fits, kernels follow any local shape, and the raw
frequencies win where neighbours say nothing of each other. Each has the weight
prior · exp(-n·CV/Σp²), where CV is its least-squares cross-validation score.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from pmastat.arrays import FloatArray, IntArray
from pmastat.smoothing.bandwidth import candidates, cross_validate
from pmastat.smoothing.curves import CurveAverage, average_curves
from pmastat.smoothing.estimate import Estimate, Score, kernel_estimate, scores_of
from pmastat.smoothing.estimators import Estimator, KernelFit
from pmastat.smoothing.kernels import Dirac, Kernel, Triangular
from pmastat.smoothing.sample import Sample
from pmastat.smoothing.special import softmax
from pmastat.smoothing.variance import sampling_variances

JLN = Estimator("jln")
KERNELS = candidates(Triangular, np.array([0.02, 0.1, 0.4, 2]), np.array([1, 3, 8]))
FEW_KERNELS = candidates(Triangular, np.array([1.0]), np.array([3]))
FEW_KERNELS_FROM = 2_000  # distinct values
NO_KERNELS_FROM = 50_000
POOLING_STEP = 4  # wider kernels are the same ones, on values pooled by 4, 16, ...
LEAST_POOLED_SPAN = 12
KERNEL_PRIOR = 1.0  # the curves have 1
RAW_PRIOR = 0.2
NEGLIGIBLE_WEIGHT = 1e-4


@dataclass(frozen=True)
class _Level:
    """Kernels on runs of `pooling` values, numbered from the start of a window."""

    pooling: int
    sample: Sample
    kernel: Kernel
    scores: FloatArray


@dataclass(frozen=True)
class _KernelPart:
    """The members of one level that have weight."""

    level: _Level
    kernel: Kernel
    weights: FloatArray

    def mean(self, width: int) -> FloatArray:
        """The members' weighted mean, at each value of the window."""
        fit = KernelFit(JLN, self.kernel, self.level.sample)
        mean = self._spread_out(fit.targets, self.weights @ fit.probabilities, width)
        return mean / float(mean.sum())

    def variances(self, width: int) -> FloatArray:
        """The sampling variance of the member with most weight."""
        fit = KernelFit(JLN, self.kernel.member(int(self.weights.argmax())), self.level.sample)
        pooled = sampling_variances(fit)[0] / self.level.pooling**2
        return self._spread_out(fit.targets, pooled, width)

    def _spread_out(self, targets: IntArray, quantity: FloatArray, width: int) -> FloatArray:
        pooling = self.level.pooling
        pooled = np.zeros(int(self.level.sample.high) + 1)
        pooled[targets] = quantity
        centres = pooling * np.arange(len(pooled)) + (pooling - 1) / 2
        return np.interp(np.arange(width), centres, pooled)


def default_estimate(sample: Sample) -> Estimate:
    """The estimate for ordered values."""
    if sample.span == 0:
        description = "the raw frequencies, as only one value was observed"
        return Estimate(int(sample.values[0]), np.ones(1), partial(np.zeros, 1), description)
    # Larger samples leave less probability beyond their extremes.
    first, last = sample.window(int(3 + sample.span * min(0.3, 3 / math.sqrt(sample.n))))
    counts = np.zeros(last - first + 1)
    counts[sample.values - first] = sample.counts
    raw = counts / sample.n

    curves = average_curves(sample, np.arange(first, last + 1), counts)
    levels = _kernel_levels(sample, first, last)
    coincidence = sample.shares @ sample.shares
    raw_score = coincidence - 2 * sample.shares @ (sample.counts - 1) / (sample.n - 1)
    scores = [
        Score("curves", None, 1, None, None, curves.score),
        Score("raw", None, 1, None, None, float(raw_score)),
        *(
            s
            for level in levels
            for s in scores_of("jln", level.kernel, level.scores, level.pooling)
        ),
    ]
    priors = np.full(len(scores), KERNEL_PRIOR / (len(scores) - 2))
    priors[:2] = 1, RAW_PRIOR
    weights = softmax(np.log(priors) - sample.n / coincidence * np.array([s.cv for s in scores]))
    weights[weights < NEGLIGIBLE_WEIGHT] = 0

    parts = _kernel_parts(levels, weights[2:])
    shares = np.array([*weights[:2], *(part.weights.sum() for part in parts)]) / weights.sum()
    means = np.array([curves.probabilities, raw, *(part.mean(len(raw)) for part in parts)])
    variances = partial(_variances, shares, means, curves, parts, sample.n)
    return Estimate(first, shares @ means, variances, _describe(shares, curves), tuple(scores))


def default_for_labels(sample: Sample) -> Estimate:
    """The plain Dirac kernel, which pulls the shares of m categories towards equality.

    The pull that minimises the cross-validation score is taken (m-3)/(m-1) times, as by James and
    Stein. With few categories the full pull is often worse than none.
    """
    m = sample.high + 1
    coincidence = float(sample.shares @ sample.shares)
    unevenness = max((sample.n - 1) * (coincidence - 1 / m), 1e-300)
    pull = min(max(m - 3, 0) / max(m - 1, 1) * (1 - coincidence) / unevenness, 1)
    chosen = Dirac(np.array([max(pull, 0) * (m - 1) / m]))
    plain = Estimator("plain")
    estimate = kernel_estimate(plain, chosen, sample)
    if pull <= 0:
        return replace(estimate, description="the raw frequencies, as smoothing gains nothing here")
    tried = chosen.joined(Dirac(Dirac.grid(sample, plain.ratio)))
    scores = scores_of("plain", tried, cross_validate(plain, tried, sample))
    variances = partial(_label_variances, sample, estimate.probabilities, pull)
    return replace(estimate, scores=tuple(scores), variances=variances)


def _label_variances(sample: Sample, probabilities: FloatArray, pull: float) -> FloatArray:
    """The empirical Bayes posterior variance, which allows for having estimated the pull."""
    m = len(probabilities)
    raw = np.bincount(sample.values, sample.shares, m)
    pull = min(pull, (m - 3) / (m - 1))  # even a sample that looks even leaves room for doubt
    sampling = (1 - pull) * probabilities * (1 - probabilities) / sample.n
    return np.asarray(sampling + 2 / (m - 3) * (pull * (raw - 1 / m)) ** 2)


def _kernel_levels(sample: Sample, first: int, last: int) -> list[_Level]:
    levels = []
    pooling = 1
    while pooling == 1 or sample.span >= LEAST_POOLED_SPAN * pooling:
        runs = (sample.values - first) // pooling
        starts = np.flatnonzero(np.diff(runs, prepend=-1))
        if len(starts) < NO_KERNELS_FROM:
            counts = np.add.reduceat(sample.counts, starts)
            pooled = Sample(runs[starts], counts, 0, (last - first) // pooling)
            kernel = KERNELS if len(starts) < FEW_KERNELS_FROM else FEW_KERNELS
            # Spreading each run's probability over its values divides the score by their number.
            scores = cross_validate(JLN, kernel, pooled) / pooling
            levels.append(_Level(pooling, pooled, kernel, scores))
        pooling *= POOLING_STEP
    return levels


def _kernel_parts(levels: list[_Level], weights: FloatArray) -> list[_KernelPart]:
    by_level = np.split(weights, np.cumsum([len(level.kernel) for level in levels])[:-1])
    return [
        _KernelPart(level, level.kernel.select(np.flatnonzero(some)), some[some > 0])
        for level, some in zip(levels, by_level, strict=True)
        if some.any()
    ]


def _variances(
    shares: FloatArray, means: FloatArray, curves: CurveAverage, parts: list[_KernelPart], n: float
) -> FloatArray:
    """The variance within the parts, that between them, and that of choosing their weights."""
    raw, mean = means[1], shares @ means
    within = [curves.variances, raw * (1 - raw) / n, *(part.variances(len(raw)) for part in parts)]
    # The choice counts as one more parameter, among 1/Σp² effective values.
    choice = (1 - shares[1]) * (mean @ mean) * mean * (1 - mean) / n
    return np.asarray(shares @ (np.array(within) + (means - mean) ** 2) + choice)


def _describe(shares: FloatArray, curves: CurveAverage) -> str:
    named = [
        (shares[0], f"fitted curves (likeliest: {curves.likeliest})"),
        (shares[2:].sum(), "JLN-corrected triangular kernels"),
        (shares[1], "raw frequencies"),
    ]
    return ", ".join(
        f"{share:.0%} {name}" for share, name in sorted(named, reverse=True) if share >= 0.005
    )
