"""The distributions that the smoothing study draws from, as probabilities of 0, 1, 2, ..."""

import numpy as np
from scipy import stats

from pmastat.arrays import FloatArray


def standard_targets() -> dict[str, FloatArray]:
    """Shapes from the smoothest to one in which neighbours say nothing of each other."""
    x = np.arange(300)
    spread = stats.nbinom.pmf(x, 4, 0.2)
    rounded_to_five = np.bincount(5 * np.round(x / 5).astype(np.int64), spread)[: len(x)]
    weights = {
        "Poisson": stats.poisson.pmf(x, 8),
        "geometric": stats.geom.pmf(x + 1, 0.1),
        "two modes": 0.4 * stats.poisson.pmf(x, 0.5) + 0.6 * stats.poisson.pmf(x, 10),
        "zero-inflated": 0.3 * (x == 0) + 0.7 * stats.poisson.pmf(x, 6),
        "heaped": 0.6 * spread + 0.4 * rounded_to_five,
        "uniform": stats.randint.pmf(x, 1, 13),
        "year classes": stats.norm.pdf(x, 70, 7) + 0.6 * stats.norm.pdf(x, 130, 14),
        "irregular": np.array([9.0, 2, 14, 1, 6, 21, 3, 11, 1, 17, 4, 11]),
    }
    return {name: target / target.sum() for name, target in weights.items()}
