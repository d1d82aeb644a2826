"""Captions, alt texts and titles, with their values filled in."""
