"""Drawing a world or a result, and writing and verifying the files that carry its scene."""
