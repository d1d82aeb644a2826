"""Pixels, plots and picture files. Nothing here knows what is being shown."""
