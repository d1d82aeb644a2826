"""Forms that cannot step in parallel: ants, and rules that write rows or layers."""
