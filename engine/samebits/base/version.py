"""The release, which every saved scene and picture records."""

VERSION = "0.2.0"
