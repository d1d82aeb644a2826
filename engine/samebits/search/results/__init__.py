"""Presenting what a catalogue holds: as reports, filtered lists and scene files."""
