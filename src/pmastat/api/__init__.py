"""The public functions: labels in, arrays to the numerical layers, labelled results out."""
