"""Simulations that users write. The names here are the tools that a model imports."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from samebits.exact import elementwise as maths
    from samebits.exact.canonical import state_hash
    from samebits.models.drawing import Drawing
    from samebits.models.events import EventQueue
    from samebits.models.random_draws import Draws, Streams

__all__ = ["Drawing", "Draws", "EventQueue", "Streams", "maths", "state_hash"]
_MODULES = {
    "Drawing": "models.drawing",
    "Draws": "models.random_draws",
    "EventQueue": "models.events",
    "Streams": "models.random_draws",
    "state_hash": "exact.canonical",
}


def __getattr__(name: str) -> Any:
    # A build with nothing to render reads models' files, and loads neither numpy nor numba.
    if name == "maths":
        return import_module("samebits.exact.elementwise")
    if name not in _MODULES:
        raise AttributeError(f"module 'samebits.models' has no attribute {name!r}")
    return getattr(import_module(f"samebits.{_MODULES[name]}"), name)
