"""The open plane: cells in hash-consed quadtrees, stepped by HashLife or in dense windows.

Start at `nodes` for the memory layout, `hashlife` for the algorithm and `stepping` for the API.
"""
