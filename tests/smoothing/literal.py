"""The estimators written as their definitions read: dense, slow, and refitted for every fold."""

import math
from functools import cache

import numpy as np
from scipy import optimize, special


def kernel_value(name, x, y, h, arm=None, n_categories=None):
    d = abs(y - x)
    if name == "dirac":
        return 1 - h if d == 0 else h / (n_categories - 1)
    if name == "triangular":
        total = (2 * arm + 1) * (arm + 1) ** h - 2 * sum(k**h for k in range(1, arm + 1))
        return ((arm + 1) ** h - d**h) / total if d <= arm else 0.0
    if name == "binomial":
        p = (x + h) / (x + 1)
        return math.comb(x + 1, y) * p**y * (1 - p) ** (x + 1 - y) if y <= x + 1 else 0.0
    if name == "wang-van-ryzin":
        return 1 - h if d == 0 else (1 - h) * h**d / 2
    if name == "li-racine":
        return h**d * (1 - h) / (1 + h)
    return float(x == 0) if y == 0 else cmp_distribution(y, h)[x]


@cache
def cmp_distribution(mean, h):
    x = np.arange(1500)
    log_factorial = special.gammaln(x + 1)

    def pmf(log_rate):
        return special.softmax(x * log_rate - log_factorial / h)

    return pmf(optimize.brentq(lambda t: pmf(t) @ x - mean, -20, 8 / h, xtol=1e-15))


def kernel_matrix(name, support, h, arm, rescale):
    support = [int(value) for value in support]
    rows = [[kernel_value(name, x, y, h, arm, len(support)) for y in support] for x in support]
    matrix = np.array(rows)
    return matrix / matrix.sum(axis=1, keepdims=True) if rescale else matrix


def smoother(name, support, h, arm=None, *, method, c=0.5, rescale=True, normalize=True):
    """A function from the counts on the support to the estimate."""
    matrix = kernel_matrix(name, support, h, arm, rescale)
    wide_matrix = kernel_matrix(name, support, h / c, arm, rescale) if method == "ts" else None

    def estimate(counts):
        shares = counts / counts.sum()
        result = pilot = matrix @ shares
        if method == "ts":
            wide = wide_matrix @ shares
            both = (pilot > 0) & (wide > 0)
            result = np.zeros(len(support))
            logs = (np.log(pilot[both]) - c * np.log(wide[both])) / (1 - c)
            result[both] = np.exp(logs)
        if method == "jln":
            seen = shares > 0
            result = pilot * (matrix[:, seen] @ (shares[seen] / pilot[seen]))
        return result / result.sum() if normalize else result

    return estimate


def cv_score(estimate, counts):
    score = (estimate(counts) ** 2).sum()
    for y in np.flatnonzero(counts):
        without = counts.copy()
        without[y] -= 1
        score -= 2 * counts[y] / counts.sum() * estimate(without)[y]
    return score
