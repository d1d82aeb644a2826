"""Files that other programs read and write, to and from plain data."""
