"""Reading what a matplotlib figure shows from its artists, and not from its pixels."""
