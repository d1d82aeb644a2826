"""The numbers of a site's figures and tables, and where each first appears."""

from collections import Counter
from collections.abc import Callable, Mapping

from samebits.book.pages.exhibits import Exhibit, Place
from samebits.book.pages.uses import Outline, Use


class Numbering:
    """Numbers the exhibits of pages, given in the order of reading. `find` identifies one."""

    def __init__(self, outlines: Mapping[str, Outline], find: Callable[[Use], Exhibit]) -> None:
        self.outlines = outlines
        self.places: dict[tuple[str, Exhibit], Place] = {}
        self.first_uses: list[Use] = []
        """By `Place.use`."""
        self._counts = Counter[str]()
        for outline in outlines.values():
            before: Place | None = None
            for use in outline.uses:
                exhibit = find(use)
                twin = before if use.is_twin else None
                before = self.place(use, exhibit, outline, twin)

    def outline(self, name: str) -> Outline:
        """Return the outline of a page, which is empty if the page was not numbered."""
        return self.outlines.get(name) or Outline(name, [])

    def place(self, use: Use, exhibit: Exhibit, page: Outline, twin: Place | None = None) -> Place:
        """Return an exhibit's place. If it has none, give it the next number, or that of `twin`."""
        if (key := (use.scene, exhibit)) not in self.places:
            self._counts[exhibit.kind] += twin is None
            number = twin.number if twin else self._counts[exhibit.kind]
            self.places[key] = Place(number, page.url, len(self.first_uses), page.title)
            self.first_uses.append(use)
        return self.places[key]

    def holds_for(self, outlines: Mapping[str, Outline]) -> bool:
        """Return whether these pages would give the same numbers and places."""
        ours, theirs = (
            [(page.url, use.target, use.is_twin) for page in each.values() for use in page.uses]
            for each in (self.outlines, outlines)
        )
        return ours == theirs
