"""Models whose `picture()` returns a matplotlib figure."""
