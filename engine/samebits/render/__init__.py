"""From a world to pixels, in integers."""
