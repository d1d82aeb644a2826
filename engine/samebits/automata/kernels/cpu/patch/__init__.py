"""Running local rules on aperiodic patches, whose neighbours come from a table."""
