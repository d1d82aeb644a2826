"""Row kernels: one step of a line of cells, for each form that reads only a cell's neighbours.

`row_arguments` describes the memory that all of them work on.
"""
