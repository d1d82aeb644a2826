"""The keys that all scenes share, the protocol of sources, and their registry."""
