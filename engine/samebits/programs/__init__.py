"""The source for ordinary scripts, which draw with matplotlib or record numbers and tables."""
