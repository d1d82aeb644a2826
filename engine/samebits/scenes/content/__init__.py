"""What a run records beside its measures, and pinning all that by content and not by bytes."""
