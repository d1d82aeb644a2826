"""Kernels for searches, whose patterns are so small that a call must cost microseconds."""
