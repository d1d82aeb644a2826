"""Simulations that users write. The names here are the tools that a model imports."""

# A build with nothing to render reads models' files, and loads neither numpy nor numba.
lazy from samebits.exact import elementwise as maths
lazy from samebits.exact.canonical import state_hash
lazy from samebits.models.drawing import Drawing
lazy from samebits.models.events import EventQueue
lazy from samebits.models.random_draws import Draws, Streams

__all__ = ["Drawing", "Draws", "EventQueue", "Streams", "maths", "state_hash"]
