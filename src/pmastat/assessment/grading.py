"""From an index to a score, a class, the chance of each class and a verdict."""

from collections.abc import Sequence

import numpy as np
from scipy.special import stdtr

from pmastat.arrays import FloatArray, IntArray
from pmastat.assessment.model import Model, ScoreSegment

VERDICTS = ("pass", "fail", "inconclusive")

# Far below the spacing of possible values, far above the rounding error of a sum of shares.
_DECIMALS = 9


def reported_percent(pma: FloatArray) -> FloatArray:
    """The whole percentage, with halves going to the even number."""
    return np.rint(np.round(100 * pma, _DECIMALS))


def score(percent: FloatArray, line: Sequence[ScoreSegment]) -> FloatArray:
    """The score to two decimals; NaN where the line has no segment."""
    result = np.full(percent.shape, np.nan)
    for segment in line:
        value = segment.base + segment.rise * (percent - segment.origin) / segment.run
        result = np.where(percent >= segment.start, value, result)
    return np.round(result, 2)


def class_cuts(model: Model) -> FloatArray:
    """Where the class changes on the unrounded scale: a boundary of 65% is passed at 64.5%."""
    boundaries: FloatArray = np.array(model.classes.boundaries if model.classes else ())
    if model.rounded:
        boundaries = (np.ceil(np.round(100 * boundaries, _DECIMALS)) - 0.5) / 100
    return boundaries


def class_index(value: FloatArray, cuts: FloatArray, *, rounded: bool) -> IntArray:
    """The position of each value's class, 0 being the best; -1 for NaN or if there are none."""
    if rounded:
        value = reported_percent(value) / 100
    below = np.round(value[..., None] - cuts, _DECIMALS) < 0
    return np.where(np.isnan(value) | (cuts.shape[-1] == 0), -1, below.sum(axis=-1))


def class_probabilities(
    value: FloatArray, sd: FloatArray, cuts: FloatArray, degrees_of_freedom: float = np.inf
) -> FloatArray:
    """The chance of each class, best first, given an error that is normal or Student's t."""
    at_least = stdtr(degrees_of_freedom, (value[..., None] - cuts) / sd[..., None])
    return np.diff(at_least, prepend=0, append=1)


def verdict_index(pass_probability: FloatArray, certainty: float) -> IntArray:
    """Positions in `VERDICTS`; -1 for NaN."""
    passes = pass_probability >= certainty
    fails = 1 - pass_probability >= certainty
    return np.select([passes, fails, ~np.isnan(pass_probability)], [0, 1, 2], -1)
