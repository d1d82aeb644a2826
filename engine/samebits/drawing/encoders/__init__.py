"""Encoders and decoders of picture files, each of which has its scene embedded as text."""
