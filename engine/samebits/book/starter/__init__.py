"""The files of a new book."""
