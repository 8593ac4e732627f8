"""Timings of pmastat beside its peers."""
