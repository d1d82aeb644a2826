"""Animations, panels, plots and saved files, for any source that steps and forks."""
