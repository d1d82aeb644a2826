"""Finding the installed sources, through the entry point group `samebits.sources`.

A source is the code that runs and draws one kind of scene. Its name is the table that selects it.
"""

from collections.abc import Collection
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from typing import Any

from samebits.base.errors import InputError
from samebits.scenes.keys import Scene
from samebits.scenes.source import Source

GROUP = "samebits.sources"
DEFAULT = "automata"
"""The source of a scene that has no other source's table."""
SWEEP = "sweep"
"""The source whose table any other source's scene may have."""


@cache
def _entry_points() -> dict[str, EntryPoint]:
    return {point.name: point for point in entry_points(group=GROUP)}


def names() -> list[str]:
    """The names of the installed sources, each of which is a table of a scene."""
    return sorted(_entry_points())


@cache
def source_named(name: str) -> Source[Any]:
    """The source of an entry point. It is imported on first use."""
    if name not in _entry_points():
        raise InputError(f"no source {name!r} is installed. Install samebits again, with pip")
    source: Source[Any] = _entry_points()[name].load()()
    return source


def default() -> Source[Any]:
    """The source of a scene that has no other source's table."""
    return source_named(DEFAULT)


def installed() -> list[Source[Any]]:
    """Every source."""
    return list(map(source_named, names()))


def source_for_tables(keys: Collection[str]) -> Source[Any]:
    """The source whose scene type reads a scene with these top-level keys."""
    tables = [name for name in names() if name in keys and name not in (DEFAULT, SWEEP)]
    if len(tables) > 1:
        raise InputError(f"give one of [{'] and ['.join(tables)}], not several")
    return source_named(tables[0]) if tables else default()


def source_of(scene: Scene) -> Source[Any]:
    """The source that runs and draws a scene."""
    return source_named(SWEEP if scene.sweep else scene.table)


def table_source(scene: Scene) -> Source[Any]:
    """The source of a scene's keys. In a sweep, this is the source of each single run."""
    return source_named(scene.table)


def sources_of(scene: Scene) -> list[Source[Any]]:
    """The one or two sources whose code takes part in a scene."""
    return list(dict.fromkeys([table_source(scene), source_of(scene)]))
