"""Searches that resume exactly, their catalogue, and packs of it."""
