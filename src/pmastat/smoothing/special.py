"""Two special functions, here because importing SciPy takes longer than smoothing a sample."""

import math

import numpy as np

from pmastat.arrays import FloatArray


def log_gamma(x: FloatArray) -> FloatArray:
    """ln Γ(x), element by element."""
    return np.fromiter(map(math.lgamma, x.ravel().tolist()), np.float64, x.size).reshape(x.shape)


def softmax(log_weights: FloatArray) -> FloatArray:
    """Weights that sum to 1 along the last axis, from their logarithms."""
    weights: FloatArray = np.exp(log_weights - log_weights.max(axis=-1, keepdims=True))
    weights /= weights.sum(axis=-1, keepdims=True)
    return weights
