"""The local browser app."""
