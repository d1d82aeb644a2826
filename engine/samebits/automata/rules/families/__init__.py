"""The rule families. The registry finds every `Family` that a module here defines."""
