"""Vector types, operations and code generation, from which the CPU's kernels are built."""
