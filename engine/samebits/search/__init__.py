"""Searches over automata, the catalogue that stores what they find, and packs for sharing it.

Start with `interface`, which says what a search is, and `job_runner`, which runs one in steps so
that it can be resumed with exactly the same result.
"""
