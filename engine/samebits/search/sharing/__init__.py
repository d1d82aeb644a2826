"""Passing finished jobs to others, who check them before they import them."""
