"""Running local rules on aperiodic patches, through a neighbour table."""
