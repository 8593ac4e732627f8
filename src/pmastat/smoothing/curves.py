"""Log-linear curves fitted to a sample and averaged by their posterior probability."""

from __future__ import annotations

import math
from collections import Counter
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np

from pmastat.arrays import FloatArray, IntArray
from pmastat.smoothing.cells import Cells
from pmastat.smoothing.irregular import Marks, find_marks, sharp_ends
from pmastat.smoothing.sample import Sample
from pmastat.smoothing.shapes import TERMS_BY_SHAPE, Shapes, all_shapes
from pmastat.smoothing.special import log_gamma, softmax

MARK_VARIANCE = 4.0  # of the log factor by which marked values stand out
IMPOSSIBLE = -40.0  # the log factor beyond a sharp end
SHARP_END_LOG_PRIOR = -0.5
MAX_OBSERVATIONS = 1e9  # more would drown the priors in rounding error
MAX_STEPS = 30
MAX_RISE = 1.5  # per step, of a log count that is already above the observed one
CONVERGED = 0.05  # the drop in deviance of the last step
# Scatter about a curve: Dirichlet concentrations, per effective cell.
CONCENTRATIONS = np.array([0.3, 1.0, 3.0, 12.0])
SCATTERED_CURVES = 3
LEAST_REMAINDER = 0.1  # of a cell's probability without one observation; one step can overshoot
TINY = 1e-300


class Fits(NamedTuple):
    """Fitted curves, by curve and cell.

    A leverage is the posterior variance of a cell's log probability. It is also, to first order,
    the share of that probability that one observation in the cell accounts for.
    """

    names: list[str]
    log_weights: FloatArray
    probabilities: FloatArray
    leverages: FloatArray


@dataclass(frozen=True)
class CurveAverage:
    """The posterior mean over all curves, on a window of values.

    Attributes:
        probabilities: The estimate.
        variances: Its posterior variance.
        score: Its least-squares cross-validation score, each refit being one Newton step.
        likeliest: The name of the curves with most weight.
    """

    probabilities: FloatArray
    variances: FloatArray
    score: float
    likeliest: str


def average_curves(sample: Sample, values: IntArray, counts: FloatArray) -> CurveAverage:
    """Fit every shape to the counts of these consecutive values, and average."""
    counts = counts * min(MAX_OBSERVATIONS / sample.n, 1)
    marks = find_marks(sample, values, counts)
    cells = Cells(sample, values, counts, marks)
    ends = sharp_ends(sample)
    fits = _joined(
        [_fit_variants(s, sample, cells, marks, ends) for s in all_shapes(sample, cells)]
    )
    fits = _joined([fits, _with_scatter(fits, cells.counts)])

    weights = softmax(fits.log_weights)
    mean = weights @ fits.probabilities
    variances = weights @ (
        fits.probabilities**2 * fits.leverages + (fits.probabilities - mean) ** 2
    )
    # Leaving an observation out also reweights the curves, which makes the mean harmonic.
    refits = fits.probabilities * np.maximum(1 - fits.leverages, LEAST_REMAINDER)
    held_out = 1 / (weights @ (1 / np.maximum(refits, TINY)))
    probabilities = cells.spread_out(mean / cells.sizes)
    probabilities = probabilities / probabilities.sum()

    observed = sample.values - values[0]
    kept = (held_out / np.maximum(mean, TINY))[cells.index[observed]]
    score = probabilities @ probabilities - 2 * sample.shares @ (probabilities[observed] * kept)
    by_name: Counter[str] = Counter()
    for name, weight in zip(fits.names, weights.tolist(), strict=True):
        by_name[name] += weight
    variances = cells.spread_out(variances / cells.sizes**2)
    return CurveAverage(probabilities, variances, float(score), by_name.most_common(1)[0][0])


def _fit_variants(
    shapes: Shapes, sample: Sample, cells: Cells, marks: Marks, ends: list[tuple[bool, bool]]
) -> Fits:
    """Each shape with and without the marks, and with each choice of sharp ends."""
    outside = np.array([cells.centres < sample.values[0], cells.centres > sample.values[-1]])
    names, variances, offsets, log_priors, sharp = [], [], [], [], []
    for marked, end in product((False, True)[: 1 + bool(marks)], ends):
        features = marks.kinds * marked + ["a sharp end"] * any(end)
        names += [
            f"{name} with {', '.join(features)}" if features else name for name in shapes.names
        ]
        mark_variances = np.full((len(shapes.names), len(marks)), MARK_VARIANCE * marked)
        variances.append(np.hstack([shapes.variances, mark_variances]))
        offsets.append(shapes.offsets + IMPOSSIBLE * (np.array(end) @ outside))
        log_priors.append(shapes.log_priors + marks.log_prior * marked)
        sharp += [end] * len(shapes.names)
    terms = np.column_stack([shapes.terms, *cells.indicators])
    log_evidence, probabilities, leverages = fit_log_linear(
        terms, np.vstack(variances), np.vstack(offsets) + np.log(cells.sizes), cells.counts
    )
    end_priors = (np.array(sharp) * _end_log_priors(sample, cells, probabilities)).sum(axis=1)
    log_weights = np.concatenate(log_priors) + end_priors + log_evidence
    return Fits(names, log_weights, probabilities, leverages)


def _end_log_priors(sample: Sample, cells: Cells, probabilities: FloatArray) -> FloatArray:
    """The log of the prior chance that an end lies where the data cannot tell it from theirs."""
    at_ends = np.flatnonzero(cells.counts)[[0, -1]]
    expected = sample.n * probabilities[:, at_ends] / cells.sizes[at_ends]
    chance = np.minimum((1 + 1 / np.maximum(expected, 1e-9)) / (sample.span + 2), 1)
    if sample.values[0] == 1:  # many things cannot be counted zero times
        chance[:, 0] = 1
    return np.log(chance) + SHARP_END_LOG_PRIOR


def fit_log_linear(
    terms: FloatArray, variances: FloatArray, offsets: FloatArray, counts: FloatArray
) -> tuple[FloatArray, FloatArray, FloatArray]:
    """Penalised Poisson regressions of the counts, all at once, by Newton's method.

    Returns:
        Laplace's approximation to the log evidence, the probabilities and the leverages.
    """
    # In units of their prior SD all coefficients have the same penalty, even those left out.
    design = terms * np.sqrt(variances)[:, None, :]
    penalty = np.eye(terms.shape[1])
    ceiling = np.log(counts + 1)
    log_means = np.tile(np.log(counts + 0.3), (len(design), 1))
    means = np.exp(log_means)
    for iteration in range(MAX_STEPS):
        curvature = (design.mT * means[:, None]) @ design + penalty
        working = means * (log_means - offsets - 1) + counts
        coefficients = np.linalg.solve(curvature, design.mT @ working[..., None])
        step = (design @ coefficients)[..., 0] + offsets - log_means
        room = np.maximum(ceiling - log_means, 0) + MAX_RISE
        overshoot = np.maximum((step / room).max(axis=1, keepdims=True), 1)
        log_means += step / overshoot
        previous, means = means, np.exp(log_means)
        if (
            iteration
            and overshoot.max() == 1
            and np.vecdot(means - previous, step).max() < CONVERGED
        ):
            break
    # The curve itself, not the last damped step, so that a slow fit cannot pass for a close one.
    log_means += step - step / overshoot
    log_means -= log_means.max(axis=1, keepdims=True)
    log_probabilities = log_means - np.log(np.exp(log_means).sum(axis=1, keepdims=True))
    complexity = (coefficients**2).sum(axis=(1, 2)) + np.linalg.slogdet(curvature)[1]
    leverages = np.vecdot(design @ np.linalg.inv(curvature), design) - 1 / counts.sum()
    log_evidence = log_probabilities @ counts - complexity / 2
    return log_evidence, np.exp(log_probabilities), np.maximum(leverages, 0)


def _with_scatter(fits: Fits, counts: FloatArray) -> Fits:
    """The best curves as centres of Dirichlet priors, for frequencies that scatter about them."""
    # Without scatter the most flexible curves win; with it a simple one may be the best centre.
    ranks = np.argsort(-fits.log_weights, kind="stable")
    simple = ranks[[fits.names[index] in TERMS_BY_SHAPE for index in ranks]]
    best = np.union1d(ranks[:SCATTERED_CURVES], simple[:SCATTERED_CURVES])
    curves = np.maximum(fits.probabilities[best], TINY)
    n, seen = counts.sum(), counts > 0
    concentrations = CONCENTRATIONS[:, None] / (curves**2).sum(axis=1)
    prior_counts = concentrations[..., None] * curves
    # The Dirichlet-multinomial likelihood over the multinomial one.
    log_ratios = (
        _log_rising(prior_counts[..., seen], counts[seen]).sum(axis=2)
        - _log_rising(concentrations, n)
        - np.log(curves) @ counts
    )
    posterior_counts = prior_counts + counts
    probabilities = posterior_counts / posterior_counts.sum(axis=2, keepdims=True)
    through_curve = (prior_counts / posterior_counts) ** 2 * np.minimum(fits.leverages[best], 1)
    leverages = through_curve + (1 - probabilities) / np.maximum(posterior_counts, 1)
    return Fits(
        [f"{fits.names[index]} + scatter" for index in best] * len(CONCENTRATIONS),
        (fits.log_weights[best] + log_ratios - math.log(len(CONCENTRATIONS))).ravel(),
        np.vstack(list(probabilities)),
        np.vstack(list(leverages)),
    )


def _log_rising(start: FloatArray, steps: FloatArray) -> FloatArray:
    return log_gamma(start + steps) - log_gamma(start)


def _joined(parts: list[Fits]) -> Fits:
    names, *arrays = zip(*parts, strict=True)
    return Fits([name for some in names for name in some], *map(np.concatenate, arrays))
