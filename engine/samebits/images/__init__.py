"""The source for pictures that another tool has made."""
