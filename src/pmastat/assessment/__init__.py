"""Models, status classes and their confidence, replicates and comparisons."""
