"""What a gallery shows: a tile for each figure that matches its pattern, grouped by page."""

from collections.abc import Callable, Iterable, Mapping
from fnmatch import fnmatchcase
from itertools import groupby
from typing import NamedTuple

from samebits.base.errors import InputError
from samebits.book.pages.exhibits import Exhibit, Place


class Tile(NamedTuple):
    """A figure, and where a page shows it."""

    scene: str
    exhibit: Exhibit
    place: Place | None


def tiles(
    pattern: str,
    scenes: Iterable[str],
    places: Mapping[tuple[str, Exhibit], Place],
    figures_of: Callable[[str], list[Exhibit]],
) -> list[Tile]:
    """Return the first figure of each scene, and those of its others that a page shows.

    They come in the order of their numbers. A broken scene, for which `figures_of` raises
    `InputError`, keeps a tile.
    """
    matching = [scene for scene in scenes if fnmatchcase(scene, pattern)]
    if not matching:
        raise InputError(f"the gallery is empty: no scene matches {pattern!r}")
    found = []
    for scene in matching:
        try:
            figures = figures_of(scene)
        except InputError:
            placed = (place for (each, _), place in places.items() if each == scene)
            found.append(Tile(scene, Exhibit(), next(placed, None)))
            continue
        for figure in figures:
            if (place := places.get((scene, figure))) or figure.is_first:
                found.append(Tile(scene, figure, place))
    if not found:
        raise InputError(f"the gallery is empty: no scene among {pattern!r} has a picture")
    return sorted(found, key=lambda tile: tile.place.number if tile.place else len(places) + 1)


def by_page(found: Iterable[Tile]) -> list[list[Tile]]:
    """Split tiles where the page that shows them changes. Those on no page come last."""
    return [list(group) for _, group in groupby(found, lambda tile: tile.place and tile.place.url)]
