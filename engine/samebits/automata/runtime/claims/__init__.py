"""Checking a scene's claims by running it."""
