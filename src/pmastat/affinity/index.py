"""The index itself."""

import numpy as np

from pmastat.arrays import FloatArray


def overlap(p: FloatArray, q: FloatArray) -> FloatArray:
    """Σ min(p, q) over the last axis, for shares that sum to 1."""
    total: FloatArray = np.minimum(np.minimum(p, q).sum(axis=-1), 1.0)  # rounding can pass 1
    return total
