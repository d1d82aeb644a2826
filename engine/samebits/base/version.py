"""The release, which every saved scene and picture records."""

VERSION = "0.1.0"
