"""Figures and quoted numbers in Markdown pages, and the built site."""
