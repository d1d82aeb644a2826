"""Choosing where each field steps. No result depends on the choice."""
