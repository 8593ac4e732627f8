"""Propositions 1 to 4 of Ärje et al. (2016), doi:10.1007/s00477-015-1202-6, as printed.

Shares given as fractions give exact results. Sizes must be at least 2.
"""

from functools import cache
from itertools import combinations, product
from math import comb, floor


@cache
def binomial(n, p):
    """Each value of Z ~ B(n, p), with its probability."""
    return [(z, comb(n, z) * p**z * (1 - p) ** (n - z)) for z in range(n + 1)]


@cache
def trinomial(n, p_h, p_l):
    """Each value of the first two counts of U ~ M(n, (p_h, p_l, rest)), with its probability."""
    rest = 1 - p_h - p_l
    return [
        ((a, b), comb(n, a) * comb(n - a, b) * p_h**a * p_l**b * rest ** (n - a - b))
        for a in range(n + 1)
        for b in range(n - a + 1)
    ]


def at_most(n, p, k):
    return sum(weight for z, weight in binomial(n, p) if z <= k)


def both_at_most(n, p_h, p_l, k_h, k_l):
    return sum(weight for (a, b), weight in trinomial(n, p_h, p_l) if a <= k_h and b <= k_l)


def proposition_1(p, q, n):
    """The mean against a fixed model."""
    mean = 1
    for p_h, q_h in zip(p, q, strict=True):
        k = floor(n * q_h)
        exactly = at_most(n - 1, p_h, k) - at_most(n - 1, p_h, k - 1)
        mean -= (q_h - p_h) * at_most(n - 1, p_h, k) + p_h * (1 - q_h) * exactly
    return mean


def proposition_2(p, q, n):
    """The variance against a fixed model."""
    classes = [(p_h, q_h, floor(n * q_h)) for p_h, q_h in zip(p, q, strict=True)]
    squares = sum(
        (1 - p_h) ** 2 * q_h**2 * at_most(n - 2, p_h, k)
        + p_h**2 * (1 - q_h) ** 2 * at_most(n - 2, p_h, k - 2)
        + p_h * (1 - p_h) * (1 - 2 * n * q_h * (1 - q_h)) * at_most(n - 2, p_h, k - 1) / n
        for p_h, q_h, k in classes
    )
    pairs = sum(
        q_h * q_l * both_at_most(n, p_h, p_l, k_h, k_l)
        - q_h * p_l * both_at_most(n - 1, p_h, p_l, k_h, k_l - 1)
        - p_h * q_l * both_at_most(n - 1, p_h, p_l, k_h - 1, k_l)
        + p_h * p_l * both_at_most(n - 2, p_h, p_l, k_h - 1, k_l - 1) * (n - 1) / n
        for (p_h, q_h, k_h), (p_l, q_l, k_l) in combinations(classes, 2)
    )
    return squares + 2 * pairs - (1 - proposition_1(p, q, n)) ** 2


def one_class(p_h, q_h, n, m, *, x=0, y=0):
    """P(n(Z'' + y) >= m(Z' + x)), for Z' ~ B(n - x, p_h) and Z'' ~ B(m - y, q_h)."""
    return sum(
        weight_1 * weight_2
        for (z_1, weight_1), (z_2, weight_2) in product(binomial(n - x, p_h), binomial(m - y, q_h))
        if n * (z_2 + y) >= m * (z_1 + x)
    )


def two_classes(p_hl, q_hl, n, m, *, x=(0, 0), y=(0, 0)):
    """The same event in two classes at once, for trinomial U' and U''."""
    outcomes = product(trinomial(n - sum(x), *p_hl), trinomial(m - sum(y), *q_hl))
    return sum(
        weight_1 * weight_2
        for (u_1, weight_1), (u_2, weight_2) in outcomes
        if all(n * (u_2[i] + y[i]) >= m * (u_1[i] + x[i]) for i in (0, 1))
    )


def proposition_3(p, q, n, m):
    """The mean against a counted reference."""
    mean = 1
    for p_h, q_h in zip(p, q, strict=True):
        outcomes = product(binomial(n - 1, p_h), binomial(m - 1, q_h))
        for (z_1, weight_1), (z_2, weight_2) in outcomes:
            mean -= (1 - p_h) * q_h * weight_1 * weight_2 * (n * z_2 + n >= m * z_1)
            mean += p_h * (1 - q_h) * weight_1 * weight_2 * (n * z_2 >= m * z_1 + m)
    return mean


def proposition_4(p, q, n, m):
    """The variance against a counted reference."""
    classes = list(zip(p, q, strict=True))
    squares = sum(
        q_h * one_class(p_h, q_h, n, m, y=1) / m
        + q_h**2 * one_class(p_h, q_h, n, m, y=2) * (m - 1) / m
        + p_h * one_class(p_h, q_h, n, m, x=1) / n
        + p_h**2 * one_class(p_h, q_h, n, m, x=2) * (n - 1) / n
        - 2 * p_h * q_h * one_class(p_h, q_h, n, m, x=1, y=1)
        for p_h, q_h in classes
    )
    pairs = 0
    for (p_h, q_h), (p_l, q_l) in combinations(classes, 2):
        pair = (p_h, p_l), (q_h, q_l), n, m
        pairs += q_h * q_l * two_classes(*pair, y=(1, 1)) * (m - 1) / m
        pairs += p_h * p_l * two_classes(*pair, x=(1, 1)) * (n - 1) / n
        pairs -= q_h * p_l * two_classes(*pair, x=(0, 1), y=(1, 0))
        pairs -= p_h * q_l * two_classes(*pair, x=(1, 0), y=(0, 1))
    return squares + 2 * pairs - (1 - proposition_3(p, q, n, m)) ** 2
