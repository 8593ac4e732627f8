"""Percent model affinity on plain arrays: the index, its moments, intervals and tests."""
