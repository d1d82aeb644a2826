"""Books whose figures cannot drift: cellular automata to the same bits everywhere."""

from typing import TYPE_CHECKING, Any

from samebits.base.errors import DeviceError, InputError, MismatchError
from samebits.base.version import VERSION as __version__

if TYPE_CHECKING:
    from samebits.api import World, load, run_search, step_together

__all__ = [
    "DeviceError",
    "InputError",
    "MismatchError",
    "World",
    "__version__",
    "load",
    "run_search",
    "step_together",
]


def __getattr__(name: str) -> Any:
    # numba takes longer to load than a build with nothing to render takes to check.
    if name not in __all__:
        raise AttributeError(f"module 'samebits' has no attribute {name!r}")
    from samebits import api

    return getattr(api, name)


def __dir__() -> list[str]:
    return __all__
