"""Replaying a submitted scene and comparing what is claimed of it, as an HTTP service."""
