"""Patterns so small that a call must cost microseconds, as searches need."""
