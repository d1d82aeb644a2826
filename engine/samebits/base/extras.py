"""The libraries that only some formats need, and that may not be installed."""

from collections.abc import Collection
from importlib import import_module
lazy from importlib.metadata import version

from samebits.base.errors import InputError

_VIDEO = ("av", "imageio")
_LIBRARIES = {"mp4": _VIDEO, "svg": ("fonttools",), "pdf": ("fonttools", "pydyf", "pypdf")}


def require_video() -> None:
    """Raise InputError unless the extra `video` can be imported."""
    for name in _VIDEO:
        try:
            import_module(name)
        except ImportError as error:
            advice = 'Run: pip install "samebits[video]"'
            raise InputError(
                f"an MP4 needs the extra samebits[video] ({error}). {advice}"
            ) from None


def versions_for(kinds: Collection[str]) -> list[str]:
    """The versions of the libraries that write these formats, or why one is missing."""
    try:
        if "mp4" in kinds:
            require_video()
    except InputError as error:
        return [str(error)]
    return [version(name) for kind in kinds for name in _LIBRARIES.get(kind, ())]
