"""Tilings that never repeat, laid out in exact integer coordinates."""
