"""Simulation and exact studies of the index and of the smoothers."""
