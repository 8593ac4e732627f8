"""The index itself."""

import numpy as np

from pmastat.arrays import FloatArray


def totals(values: FloatArray) -> FloatArray:
    """Sums over the last axis. With few classes this is several times faster than `sum`."""
    sums: FloatArray = np.einsum("...c->...", values)
    return sums


def to_shares(abundances: FloatArray) -> FloatArray:
    """Valid abundances divided by their sample's total."""
    return abundances / totals(abundances)[..., None]


def overlap(p: FloatArray, q: FloatArray) -> FloatArray:
    """Σ min(p, q) over the last axis, for shares that sum to 1."""
    return np.minimum(totals(np.minimum(p, q)), 1.0)  # rounding can pass 1


def overlap_with_model(rows: FloatArray, sizes: FloatArray, q: FloatArray) -> FloatArray:
    """The same for rows of abundances x that sum to n: Σ min(x, nq) / n divides only once."""
    smaller = np.dot(sizes[:, None], q[None])
    np.minimum(rows, smaller, out=smaller)
    return np.asarray(np.minimum(smaller @ np.ones(len(q)) / sizes, 1.0))
