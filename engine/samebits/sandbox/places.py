"""Finding the line of users' code in a stack. A place is text such as `models/walk.py:12`."""

import os
import re
import traceback
from collections.abc import Iterable, Sequence


def find_place(
    frames: Iterable[tuple[str, int | None]], code_paths: Sequence[str], root: str = ""
) -> str:
    """Return the place of the first `(file, line)` that lies in `code_paths`, or else "".

    A file in the folder `root` is named from there, and any other from above its code path.
    """
    for file, line in frames:
        for top in code_paths:
            if file == top or file.startswith(top + os.sep):
                start = root if root and file.startswith(root + os.sep) else os.path.dirname(top)
                return f"{os.path.relpath(file, start)}:{line}".replace(os.sep, "/")
    return ""


def find_error_place(error: BaseException, code_paths: Sequence[str], root: str = "") -> str:
    """Return the innermost place in the traceback of an exception, or else ""."""
    frames = reversed(traceback.extract_tb(error.__traceback__))
    return find_place(((frame.filename, frame.lineno) for frame in frames), code_paths, root)


def find_place_in_dump(dump: str, code_paths: Sequence[str]) -> str:
    """Return the innermost place in a dump by faulthandler, trying the current thread first.

    faulthandler escapes paths to ASCII, so `code_paths` are escaped to match.
    """
    _, _, current = dump.partition("Current thread")
    frames = re.findall(r'File "(.*)", line (\d+) in', current + dump)
    escaped = [top.encode("ascii", "backslashreplace").decode() for top in code_paths]
    return find_place(((file, int(line)) for file, line in frames), escaped)


def with_place(place: str, message: str) -> str:
    """Return an error message with its place in front, if the place is known."""
    return f"{place}: {message}" if place else message
