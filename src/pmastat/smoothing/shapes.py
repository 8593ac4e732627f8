"""The curves that the default considers, each a Gaussian prior on the log probabilities."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from pmastat.arrays import FloatArray
from pmastat.smoothing.cells import Cells
from pmastat.smoothing.sample import Sample
from pmastat.smoothing.special import log_gamma

FREE = 1e4  # the prior variance of the normalising constant
TERM_VARIANCE = 9.0  # of a named shape's coefficients, on standardised terms
TREND_VARIANCE = 4.0
N_COSINES = 20
# The variance of a flexible curve about its trend, and the frequency where its spectrum falls.
ROUGHNESS = np.array([(0.15, 3), (1, 2), (0.5, 5), (3, 4), (1, 10), (5, 8)])
NEAR_ZERO = 20  # ranges; further out, zero says nothing about the shape

TERMS_BY_SHAPE = {
    "Poisson": ["x"],
    "flat": [],
    "geometric": ["x"],
    "normal": ["x", "square"],
    "Conway-Maxwell-Poisson": ["x", "log factorial"],
    "gamma": ["x", "bend"],
    "lognormal": ["log", "log square"],
}


@dataclass(frozen=True)
class Shapes:
    """Curves log f = offset + terms · coefficients that share their terms.

    Attributes:
        names: What each curve is called.
        terms: By cell and term.
        variances: The prior variance of the coefficients, by curve and term; 0 drops a term.
        offsets: By curve and cell.
        log_priors: The log of each curve's prior weight.
    """

    names: list[str]
    terms: FloatArray
    variances: FloatArray
    offsets: FloatArray
    log_priors: FloatArray


def all_shapes(sample: Sample, cells: Cells) -> list[Shapes]:
    """The named shapes, and flexible curves on each scale that suits the data."""
    is_count = 0 <= sample.values[0] <= NEAR_ZERO * sample.span
    origin = 0 if is_count else cells.centres.min()
    x = np.maximum(cells.centres - origin, 0)
    scales = [cells.distance(cells.centres)]
    if is_count and cells.median < 3.5 * cells.spread:
        scales.append(np.log(x + 1 + 0.15 * cells.median))
    shares = cells.counts / sample.n
    return [_named(x, shares), *(_flexible(scale, shares, 1 / len(scales)) for scale in scales)]


def _named(x: FloatArray, shares: FloatArray) -> Shapes:
    linear = _standardised(x, shares)
    log = _standardised(np.log1p(x), shares)
    log_factorial = log_gamma(x + 1)

    def beyond_linear(term: FloatArray) -> FloatArray:
        return _standardised(term - linear * (shares @ (term * linear)), shares)

    terms = {
        "x": linear,
        "square": beyond_linear(linear**2),
        "log factorial": beyond_linear(log_factorial),
        "bend": beyond_linear(log),
        "log": log,
        "log square": _standardised(log**2, shares),
    }
    used = [[term in chosen for term in terms] for chosen in TERMS_BY_SHAPE.values()]
    variances = np.column_stack([np.full(len(used), FREE), TERM_VARIANCE * np.array(used)])
    offsets = np.zeros((len(used), len(x)))
    poisson = x * np.log(max(float(shares @ x), 0.01)) - log_factorial
    offsets[0] = poisson - poisson.max()
    design = np.column_stack([np.ones(len(x)), *terms.values()])
    log_priors = np.full(len(used), -np.log(len(used)))
    return Shapes(list(TERMS_BY_SHAPE), design, variances, offsets, log_priors)


def _flexible(scale: FloatArray, shares: FloatArray, prior: float) -> Shapes:
    """A parabola plus a Gaussian process with a Matérn spectrum, written in cosines."""
    trend = _standardised(scale, shares)
    frequencies = np.arange(1, min(N_COSINES + 1, len(scale)))
    cosines = np.cos(np.pi * np.outer((scale - scale.min()) / np.ptp(scale), frequencies))
    design = np.column_stack([np.ones(len(scale)), trend, _standardised(trend**2, shares), cosines])
    amplitudes, corners = ROUGHNESS.T[..., None]
    spectra = (1 + (frequencies / corners) ** 2 / 3) ** -3.0
    spectra *= 2 * amplitudes / spectra.sum(axis=1, keepdims=True)
    n_curves = len(spectra)
    variances = np.hstack([np.tile([FREE, TREND_VARIANCE, TREND_VARIANCE], (n_curves, 1)), spectra])
    offsets = np.zeros((n_curves, len(scale)))
    log_priors = np.full(n_curves, np.log(prior / n_curves))
    return Shapes(["flexible"] * n_curves, design, variances, offsets, log_priors)


def _standardised(term: FloatArray, shares: FloatArray) -> FloatArray:
    """The term with mean 0 and variance 1 in the sample; all 0 if the sample cannot tell it."""
    centred: FloatArray = term - shares @ term
    deviation = float(np.sqrt(shares @ centred**2))
    return centred / deviation if deviation > 1e-9 * np.abs(term).max() else 0 * centred
