"""Running rules that sum over a range of cells: Larger than Life and Lenia."""
