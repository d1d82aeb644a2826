"""Putting cells, patterns and ants on a field."""
