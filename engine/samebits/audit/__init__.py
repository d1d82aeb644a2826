"""Finding out why a scene does not repeat."""
