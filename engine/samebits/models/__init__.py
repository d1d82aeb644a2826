"""Users' own simulations. The names here are the tools that a model imports."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from samebits.exact import elementwise as maths
    from samebits.models.canonical import state_hash
    from samebits.models.drawing import Drawing
    from samebits.models.draws import Draws, Streams
    from samebits.models.events import EventQueue

__all__ = ["Drawing", "Draws", "EventQueue", "Streams", "maths", "state_hash"]
_HOMES = {
    "Drawing": "drawing",
    "Draws": "draws",
    "EventQueue": "events",
    "Streams": "draws",
    "state_hash": "canonical",
}


def __getattr__(name: str) -> Any:
    # A build with nothing to render reads models' files, and loads neither numpy nor numba.
    if name == "maths":
        return import_module("samebits.exact.elementwise")
    if name not in _HOMES:
        raise AttributeError(f"module 'samebits.models' has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
