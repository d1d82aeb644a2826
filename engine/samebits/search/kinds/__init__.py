"""A file for each kind of search, named after its settings. Each has a SEARCH."""
