"""The back ends, which run forms and know no rule family.

    simd/        vector types and operations, and machine code made from a rule's circuit
    cpu/         bounded grids and patches, on the CPU
    gpu/         the same on a GPU
    unbounded/   the open plane: HashLife, and dense windows that the CPU's runners step
    sparse/      the many small patterns of a search

The modules beside those hold what the CPU and the GPU share. A *kernel* is a function that numba
compiles. Outside a back end, cells are in *cell order*: (rows, tiles of the unit cell, columns).
"""
