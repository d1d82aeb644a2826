"""Reviewing changed figures, and accepting their pins."""
