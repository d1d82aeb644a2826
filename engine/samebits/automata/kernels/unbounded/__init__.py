"""The open plane: cells in quadtrees, stepped by HashLife or in dense windows."""
