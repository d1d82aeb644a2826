"""The source for sweeps: many runs of another source's scene, with means and intervals."""
