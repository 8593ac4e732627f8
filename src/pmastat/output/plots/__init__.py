"""Matplotlib figures, one module for each kind of result."""
