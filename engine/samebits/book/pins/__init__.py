"""Pins of figures and of the engine, and how a result is compared with them."""
