"""Tilings that repeat: each is a unit cell and two translations."""
