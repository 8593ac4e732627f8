"""Log-linear curves fitted to a sample and averaged by their posterior probability."""

from __future__ import annotations

import math
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np

from pmastat.arrays import FloatArray, IntArray
from pmastat.smoothing.cells import Cells
from pmastat.smoothing.irregular import Marks, find_marks, sharp_ends
from pmastat.smoothing.log_linear import fit_log_linear
from pmastat.smoothing.sample import Sample
from pmastat.smoothing.shapes import TERMS_BY_SHAPE, Shapes, all_shapes
from pmastat.smoothing.special import log_gamma, softmax

MARK_VARIANCE = 4.0  # of the log factor by which marked values stand out
IMPOSSIBLE = -40.0  # the log factor beyond a sharp end
SHARP_END_LOG_PRIOR = -0.5
MAX_OBSERVATIONS = 1e9  # more would drown the priors in rounding error
# Scatter about a curve: Dirichlet concentrations, per effective cell.
CONCENTRATIONS = np.array([0.3, 1.2, 5.0, 25.0, 120.0])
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
    families = all_shapes(sample, cells)
    fits = _joined([_fit_variants(shapes, sample, cells, marks, ends) for shapes in families])
    fits = _joined([fits, _with_scatter(fits, cells.counts)])

    weights = softmax(fits.log_weights)
    mean = weights @ fits.probabilities
    within, between = fits.probabilities**2 * fits.leverages, (fits.probabilities - mean) ** 2
    # Leaving an observation out also reweights the curves, which makes the mean harmonic.
    refits = fits.probabilities * np.maximum(1 - fits.leverages, LEAST_REMAINDER)
    held_out = 1 / (weights @ (1 / np.maximum(refits, TINY)))
    probabilities = cells.spread_out(mean / cells.sizes)
    probabilities = probabilities / probabilities.sum()

    observed = sample.values - values[0]
    kept = (held_out / np.maximum(mean, TINY))[cells.index[observed]]
    score = probabilities @ probabilities - 2 * sample.shares @ (probabilities[observed] * kept)
    variances = cells.spread_out(weights @ (within + between) / cells.sizes**2)
    return CurveAverage(probabilities, variances, float(score), _likeliest(fits.names, weights))


def _likeliest(names: list[str], weights: FloatArray) -> str:
    totals = dict.fromkeys(names, 0.0)
    for name, weight in zip(names, weights.tolist(), strict=True):
        totals[name] += weight
    return max(totals, key=totals.__getitem__)


def _fit_variants(
    shapes: Shapes, sample: Sample, cells: Cells, marks: Marks, ends: list[tuple[bool, bool]]
) -> Fits:
    """Each shape with and without the marks, and with each choice of sharp ends."""
    outside = np.array([cells.centres < sample.values[0], cells.centres > sample.values[-1]])
    names, variances, offsets, log_priors, sharp = [], [], [], [], []
    for marked, end in product((False, True)[: 1 + bool(marks)], ends):
        features = marks.kinds * marked + ["a sharp end"] * any(end)
        suffix = f" with {', '.join(features)}" if features else ""
        names += [name + suffix for name in shapes.names]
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
