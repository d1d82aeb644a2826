"""Periodic tilings. Each is one unit cell that repeats along two vectors: see `unit_cell`."""
