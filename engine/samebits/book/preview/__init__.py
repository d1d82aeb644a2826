"""The live preview under `mkdocs serve`."""
