"""What a script can call. Each function also works when the script is run by itself."""

import copy
import json
from pathlib import Path
from typing import Any

from samebits.base.errors import InputError
from samebits.scenes.content import feeds
lazy from samebits.book.cache.feeding import feed_of
lazy from samebits.programs import session
lazy from samebits.programs.recording import Recording


def record(**values: Any) -> None:
    """Keep numbers, texts, tables and arrays by name, for pages, claims and other scenes.

    A table is a dict of columns, a list of dicts, or a data frame of pandas or polars. In a script
    that is run by itself, the values are only checked.
    """
    recording = session.current.recording if session.current else Recording()
    for name, value in values.items():
        recording.add(name, value)


def parameters() -> dict[str, Any]:
    """The `parameters` of the scene's [program]. A script that is run by itself has none."""
    return copy.deepcopy(session.current.scene.program.parameters or {}) if session.current else {}


def seed() -> int:
    """The scene's `seed`, which a sweep varies. In a script that is run by itself it is 0."""
    return session.current.scene.seed if session.current else 0


def result(scene: str) -> dict[str, Any]:
    """The numbers, texts, tables and arrays of another scene of the book, given by its id.

    A table is a dict of numpy columns. A sweep has the tables `means` and `runs`. In a build, the
    scene must be among the `inputs`. Elsewhere it comes from the book around the current folder.
    """
    scene = scene.removeprefix(feeds.PREFIX)
    if feeds.received is None:
        return feed_of(Path.cwd(), scene).as_mapping()
    if scene not in feeds.received:
        entry = json.dumps(feeds.PREFIX + scene, ensure_ascii=False)
        raise InputError(f"the code takes the result of {scene}. Add {entry} to the scene's inputs")
    return feeds.received[scene].as_mapping()
