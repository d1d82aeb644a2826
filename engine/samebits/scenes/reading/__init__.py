"""From a file to a normalised scene, and the schema of what may be written."""
