"""The rule families. Each module defines a `FAMILY`, which the registry finds by listing."""
