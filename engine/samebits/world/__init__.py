"""Scenes, and the running world that a scene describes."""
