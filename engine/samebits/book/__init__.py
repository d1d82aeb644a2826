"""A book: its pins, its build, and the figures in its pages."""
