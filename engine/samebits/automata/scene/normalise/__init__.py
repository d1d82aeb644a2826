"""Bringing a scene of automata to its one spelling, and refusing what cannot run."""
