"""Running and stabilising sandpiles."""
