"""The catalogue of k-uniform tilings, for k up to 7: regular polygons, with k orbits of vertices.

`enumeration` writes the file uniform.txt, which has a line for each tiling:

    k1-008 4.4.4.4 4:1 NOOOOOONOOOO

The fields are its id, its vertex figures, its tiles as sides:count, and its points. A point is four
letters, one for each coefficient in the ring of twelfth roots of unity: N is -1, O is 0, P is 1.
"""

import re
from collections import Counter
from functools import cache
from pathlib import Path
from typing import NamedTuple

from samebits.automata.tilings.periodic import archimedean
from samebits.automata.tilings.periodic.regular import from_vertices
from samebits.automata.tilings.periodic.unit_cell import UnitCell
from samebits.base.errors import InputError
from samebits.exact.cyclotomic import TWELFTHS, Point

CATALOGUE = Path(__file__).with_name("uniform.txt")
HEADING = "# id, vertex figures, faces, and a, b and the vertices: four letters each, with O for 0"
FIGURE = r"\d{1,2}(?:\.\d{1,2}){2,5}"
"""A regular expression for one vertex figure, such as 3.4.6.4."""
_ZERO = ord("O")

Figure = tuple[int, ...]
"""A vertex figure: the number of sides of each polygon around a vertex, in order."""


class Entry(NamedTuple):
    """One tiling of the catalogue."""

    figures: tuple[Figure, ...]
    """The vertex figure of each orbit of vertices."""
    faces: dict[int, int]
    """How many tiles the unit cell has, by their number of sides."""
    points: tuple[Point, ...]
    """The two translations, then the vertices of the unit cell, as ring points."""

    def format_line(self, name: str) -> str:
        """Return the tiling's line in the catalogue, with `name` as its id."""
        faces = ",".join(f"{sides}:{count}" for sides, count in self.faces.items())
        letters = bytes(_ZERO + value for point in self.points for value in point).decode("ascii")
        return f"{name} {format_figures(self.figures)} {faces} {letters}".strip()

    def build(self) -> UnitCell:
        """Build the tiling's unit cell."""
        if self == OCTAGONS:
            return archimedean.TILINGS["4.8.8"].build()
        return from_vertices(TWELFTHS, self.points[0], self.points[1], self.points[2:])


OCTAGONS = Entry(((4, 8, 8),), {4: 1, 8: 1}, ())
"""The tiling 4.8.8. Its vertices lie in another ring, so the search does not find it."""


@cache
def _lines() -> dict[str, str]:
    """Read the catalogue, and return the rest of each line by its id."""
    rows = (line.partition(" ") for line in CATALOGUE.read_text("ascii").splitlines()[1:])
    return {name: rest for name, _, rest in rows}


def ids() -> list[str]:
    """Return every id in the catalogue, in order, from "k1-001"."""
    return list(_lines())


def in_catalogue(name: str) -> bool:
    """Return whether the catalogue has a tiling with exactly this id."""
    return name in _lines()


def entry(name: str) -> Entry:
    """Parse the catalogue's line for an id. Raises KeyError if there is none.

    A space is added because the line for 4.8.8 has no points, and so lacks its last field.
    """
    figures, faces, letters = f"{_lines()[name]} ".split(" ")[:3]
    values = [letter - _ZERO for letter in letters.encode()]
    orbits = tuple(tuple(map(int, figure.split("."))) for figure in figures.split(";"))
    counts = {int(sides): int(count) for sides, count in re.findall(r"(\d+):(\d+)", faces)}
    points = tuple(tuple(values[i : i + 4]) for i in range(0, len(values), 4))
    return Entry(orbits, counts, points)


def format_figures(figures: tuple[Figure, ...]) -> str:
    """Format vertex figures as the catalogue does, such as "3.4.6.4;4.6.12"."""
    return ";".join(".".join(map(str, figure)) for figure in figures)


def _normalise(figure: Figure) -> Figure:
    """Return the least of a figure's rotations and reflections, which is how it is catalogued."""
    return min(ring[i:] + ring[:i] for ring in (figure, figure[::-1]) for i in range(len(figure)))


def with_figures(text: str) -> list[str]:
    """Return the ids of the tilings with exactly the vertex figures in `text`, lowest k first.

    The figures may be in any order. One that is given twice must belong to two orbits or more.
    """
    if not re.fullmatch(rf"\W*{FIGURE}(?:[;,\s]+{FIGURE})*\W*", text):
        raise InputError(f"write vertex figures as in '3.4.6.4; 4.6.12', not {text[:80]!r}")
    parts = (tuple(map(int, part.split("."))) for part in re.findall(FIGURE, text))
    wanted = Counter(format_figures(tuple(map(_normalise, parts))).split(";"))
    counts = ((name, Counter(line.partition(" ")[0].split(";"))) for name, line in _lines().items())
    return [name for name, count in counts if count.keys() == wanted.keys() and count >= wanted]
