"""Pictures of cells: which part is shown, in which colours, and with which marks."""
