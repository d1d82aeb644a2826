"""Pattern files and other formats of cells, to and from plain data."""
