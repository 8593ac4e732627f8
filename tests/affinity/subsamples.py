"""Rarefaction by enumeration of every subsample, in fractions."""

from fractions import Fraction
from itertools import product
from math import comb, prod


def subsamples(counts, depth):
    """Each possible subsample with its probability."""
    counts = [int(count) for count in counts]
    ways = comb(sum(counts), depth)
    return [
        (drawn, Fraction(prod(map(comb, counts, drawn)), ways))
        for drawn in product(*(range(min(count, depth) + 1) for count in counts))
        if sum(drawn) == depth
    ]


def enumerated_to_model(counts, q, depth):
    caps = [Fraction(share) * depth for share in q]
    return float(sum(a * sum(map(min, x, caps)) for x, a in subsamples(counts, depth)) / depth)


def enumerated_between(first, second, depth):
    pairs = product(subsamples(first, depth), subsamples(second, depth))
    return float(sum(a * b * sum(map(min, x, y)) for (x, a), (y, b) in pairs) / depth)
