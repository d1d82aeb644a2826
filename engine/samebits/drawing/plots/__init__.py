"""Plots. matplotlib draws them, so a pin (a stored hash) covers their numbers, not their pixels."""
