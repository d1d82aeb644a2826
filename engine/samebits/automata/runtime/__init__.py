"""A running world of automata: its state, its commands and its scripts."""
