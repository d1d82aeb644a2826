"""Picture files that carry their scene as text."""
