"""Discrete kernel estimators of a probability mass function, on plain arrays."""
