"""Reading what a matplotlib figure shows from its artists, and drawing it for a scene."""
