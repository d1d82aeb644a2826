"""What a gallery shows: a tile for each figure that matches its pattern."""

from collections.abc import Callable, Iterable, Mapping
from fnmatch import fnmatchcase

from samebits.base.errors import InputError
from samebits.book.checking import Verdict
from samebits.book.pages import exhibits
from samebits.book.pages.exhibits import Exhibit, Place


def tiles(
    pattern: str,
    verdicts: Iterable[Verdict],
    places: Mapping[tuple[str, Exhibit], Place],
    describe: Callable[[Verdict, Exhibit], tuple[str, str]],
) -> list[tuple[Verdict, Exhibit, Place | None, str, str]]:
    """Return the first figure of each scene, and those of its others that a page shows."""
    matching = [verdict for verdict in verdicts if fnmatchcase(verdict.id, pattern)]
    if not matching:
        raise InputError(f"the gallery is empty: no scene matches {pattern!r}")
    shown = [
        (verdict, figure, places.get((verdict.id, figure)))
        for verdict in matching
        for figure in (exhibits.figures_of(verdict.render) if verdict.render else ())
        if figure.is_first or (verdict.id, figure) in places
    ]
    if not (shown or any(verdict.broken for verdict in matching)):
        raise InputError(f"the gallery is empty: no scene among {pattern!r} has a picture")
    last = Place(len(places) + 1, "", 0)
    shown.sort(key=lambda item: item[2] or last)
    return [(verdict, x, place, *describe(verdict, x)) for verdict, x, place in shown]
