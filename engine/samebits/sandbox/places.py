"""Naming the line of users' code that a stack has reached."""

import os
import re
from collections.abc import Iterable, Sequence


def place_among(frames: Iterable[tuple[str, int | None]], own: Sequence[str]) -> str:
    """The first of these files and lines that is in `own`, as in models/walk.py:12; or nothing."""
    for file, line in frames:
        for top in own:
            if file == top or file.startswith(top + os.sep):
                return f"{os.path.relpath(file, os.path.dirname(top))}:{line}".replace(os.sep, "/")
    return ""


def place_in_dump(dump: str, own: Sequence[str]) -> str:
    """Likewise, from the stacks that faulthandler has written, in which paths are ASCII."""
    _, _, current = dump.partition("Current thread")
    frames = re.findall(r'File "(.*)", line (\d+)', current + dump)
    escaped = [top.encode("ascii", "backslashreplace").decode() for top in own]
    return place_among(((file, int(line)) for file, line in frames), escaped)
