"""The distribution of the PMA, by listing every possible sample."""

from fractions import Fraction
from math import comb

from hypothesis import strategies as st


def samples(shares, n):
    """Every multinomial sample of n, with its probability."""
    if len(shares) == 1:
        return [((n,), shares[0] ** n)]
    return [
        ((count, *rest), comb(n, count) * shares[0] ** count * weight)
        for count in range(n + 1)
        for rest, weight in samples(shares[1:], n - count)
    ]


def fractions(weights):
    return [Fraction(weight, sum(weights)) for weight in weights]


def exact_pma(first, second):
    return sum(map(min, fractions(first), fractions(second)))


def enumerated_moments(p, q, n, m=None):
    """The mean and variance, in fractions."""
    references = [(q, 1)] if m is None else samples(q, m)
    outcomes = [
        (exact_pma(x, y), x_weight * y_weight)
        for x, x_weight in samples(p, n)
        for y, y_weight in references
    ]
    mean = sum(value * weight for value, weight in outcomes)
    return mean, sum((value - mean) ** 2 * weight for value, weight in outcomes)


@st.composite
def profile_pairs(draw, max_classes=4):
    """Two profiles in fractions, often with absent, rare and dominant classes."""
    classes = draw(st.integers(1, max_classes))
    weight = st.one_of(st.integers(0, 9), st.sampled_from([0, 100, 10**6]))
    weights = st.lists(weight, min_size=classes, max_size=classes).filter(any)
    return fractions(draw(weights)), fractions(draw(weights))
