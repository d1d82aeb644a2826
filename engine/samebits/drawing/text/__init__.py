"""The two fonts, and measuring and drawing text in either."""
