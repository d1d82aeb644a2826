"""The program that this process is running, for the functions that scripts call."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from samebits.programs.keys import ProgramScene
from samebits.programs.recording import Recording


class Session(NamedTuple):
    """A running program's scene, and what it has recorded."""

    scene: ProgramScene
    recording: Recording


current: Session | None = None
"""None unless samebits is running a script in this process."""


@contextmanager
def begin(scene: ProgramScene, recording: Recording) -> Iterator[None]:
    """Make a scene the current one for the length of the block."""
    global current
    current = Session(scene, recording)
    try:
        yield
    finally:
        current = None
