"""The book's cache of results and pictures."""
