"""The catalogue of tilings by regular polygons with up to seven kinds of vertex."""

import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

from samebits.automata.tilings.periodic import archimedean
from samebits.automata.tilings.periodic.regular import from_vertices
from samebits.automata.tilings.periodic.unit_cell import Periodic
from samebits.base.errors import InputError
from samebits.exact.cyclotomic import TWELFTHS, Point

CATALOGUE = Path(__file__).with_name("uniform.txt")
HEADING = "# id, vertex figures, faces, and a, b and the vertices: four letters each, with O for 0"
_ZERO = ord("O")

Figure = tuple[int, ...]


class Entry(NamedTuple):
    figures: tuple[Figure, ...]
    """One for each orbit of vertices."""
    faces: dict[int, int]
    """By sides, the tiles of a primitive cell."""
    points: tuple[Point, ...]
    """The two translations, then the vertices."""

    def line(self, name: str) -> str:
        faces = ",".join(f"{sides}:{count}" for sides, count in self.faces.items())
        letters = bytes(_ZERO + value for point in self.points for value in point).decode("ascii")
        return f"{name} {written(self.figures)} {faces} {letters}".strip()

    def build(self) -> Periodic:
        if self == OCTAGONS:
            return archimedean.TILINGS["4.8.8"].build()
        return from_vertices(TWELFTHS, self.points[0], self.points[1], self.points[2:])


OCTAGONS = Entry(((4, 8, 8),), {4: 1, 8: 1}, ())
"""Its vertices lie in another ring, so the search does not find it."""


@cache
def _lines() -> dict[str, str]:
    rows = (line.partition(" ") for line in CATALOGUE.read_text("ascii").splitlines()[1:])
    return {name: rest for name, _, rest in rows}


def ids() -> list[str]:
    return list(_lines())


def has(name: str) -> bool:
    return name in _lines()


def entry(name: str) -> Entry:
    figures, faces, letters = f"{_lines()[name]} ".split(" ")[:3]
    values = [letter - _ZERO for letter in letters.encode()]
    return Entry(
        tuple(tuple(map(int, figure.split("."))) for figure in figures.split(";")),
        {int(sides): int(count) for sides, count in re.findall(r"(\d+):(\d+)", faces)},
        tuple(tuple(values[i : i + 4]) for i in range(0, len(values), 4)),
    )


def written(figures: tuple[Figure, ...]) -> str:
    return ";".join(".".join(map(str, figure)) for figure in figures)


def _least_turn(figure: Figure) -> Figure:
    return min(ring[i:] + ring[:i] for ring in (figure, figure[::-1]) for i in range(len(figure)))


def with_figures(text: str) -> list[str]:
    """The tilings that have just these vertex figures, in any order, the fewest orbits first.

    A figure that is named twice must be that of two orbits or more.
    """
    figure = r"\d{1,2}(?:\.\d{1,2}){2,5}"
    if not re.fullmatch(rf"\W*{figure}(?:[;,\s]+{figure})*\W*", text):
        raise InputError(f"write vertex figures as in '3.4.6.4; 4.6.12', not {text[:80]!r}")
    parts = (tuple(map(int, part.split("."))) for part in re.findall(figure, text))
    wanted = written(tuple(map(_least_turn, parts))).split(";")
    return [
        name
        for name, line in _lines().items()
        if set(own := line.partition(" ")[0].split(";")) == set(wanted)
        and all(own.count(each) >= wanted.count(each) for each in wanted)
    ]
