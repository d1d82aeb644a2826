"""Normalising a scene of automata: one spelling for each meaning, and no files named."""
