"""What a gallery shows: a tile for each figure that matches its pattern, grouped by page."""

from collections.abc import Callable, Iterable, Mapping
from fnmatch import fnmatchcase
from itertools import groupby
from typing import NamedTuple

from samebits.base.errors import InputError
from samebits.book.checking import Verdict
from samebits.book.pages import exhibits
from samebits.book.pages.exhibits import Exhibit, Place

Describe = Callable[[Verdict, Exhibit], tuple[str, str]]
"""Gives a figure's alt text and title, or raises `InputError`."""


class Tile(NamedTuple):
    """A figure, and where a page shows it. One with an `error` has no picture."""

    verdict: Verdict
    exhibit: Exhibit
    place: Place | None
    alt: str = ""
    title: str = ""
    error: str = ""


def tiles(
    pattern: str,
    verdicts: Mapping[str, Verdict],
    places: Mapping[tuple[str, Exhibit], Place],
    describe: Describe,
) -> list[Tile]:
    """Return the first figure of each scene, and those of its others that a page shows.

    They come in the order of their numbers. A broken scene keeps a tile, which says why.
    """
    matching = [verdicts[scene] for scene in verdicts if fnmatchcase(scene, pattern)]
    if not matching:
        raise InputError(f"the gallery is empty: no scene matches {pattern!r}")
    found = []
    for verdict in matching:
        if verdict.render is None:
            placed = (place for (scene, _), place in places.items() if scene == verdict.id)
            found.append(Tile(verdict, Exhibit(), next(placed, None), error=verdict.broken or ""))
            continue
        for figure in exhibits.figures_of(verdict.render):
            if (place := places.get((verdict.id, figure))) or figure.is_first:
                found.append(_described(Tile(verdict, figure, place), describe))
    if not found:
        raise InputError(f"the gallery is empty: no scene among {pattern!r} has a picture")
    return sorted(found, key=lambda tile: tile.place.number if tile.place else len(places) + 1)


def _described(tile: Tile, describe: Describe) -> Tile:
    try:
        alt, title = describe(tile.verdict, tile.exhibit)
    except InputError as error:
        return tile._replace(error=str(error))
    return tile._replace(alt=alt, title=title)


def by_page(found: Iterable[Tile]) -> list[list[Tile]]:
    """Split tiles where the page that shows them changes. Those on no page come last."""
    return [list(group) for _, group in groupby(found, lambda tile: tile.place and tile.place.url)]
