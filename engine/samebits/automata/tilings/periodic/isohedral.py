"""Tilings in which every tile is alike, from an incidence symbol, parameters and edge shapes.

Each type starts as its Laves tile. Its edges then move as far as the symbol lets them: each class
of edges has one unknown vector, and the only constraint is that the edges close up.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

from samebits.automata.tilings import outlines
from samebits.automata.tilings.periodic.from_polygons import from_polygons
from samebits.automata.tilings.periodic.incidence import Incidence
from samebits.automata.tilings.periodic.unit_cell import Periodic
from samebits.base.errors import InputError
from samebits.exact.cyclotomic import XY

# Angles are in 24ths of a turn. Complex numbers are not used: C compilers may fuse their products.
_COSINES = [1.0, (math.sqrt(6) + math.sqrt(2)) / 4, math.sqrt(0.75), math.sqrt(0.5), 0.5]
_COSINES += [(math.sqrt(6) - math.sqrt(2)) / 4, 0.0]
_COSINES += [-value for value in _COSINES[5::-1]]
_BENDS = {
    "J": [(0.25, 1.0), (0.55, 0.75), (0.7, -0.4)],
    "U": [(0.35, 1.0)],
    "S": [(0.3, 1.0)],
    "I": [],
}
_VARIETY = (1.0, -0.6, 1.4, -1.2, 0.8)
"""Classes bent alike could give a tile more symmetry than its type has."""


def _unit(angle: int) -> XY:
    return _COSINES[abs((angle + 12) % 24 - 12)], _COSINES[abs((angle + 6) % 24 - 12)]


def _times(p: XY, q: XY) -> XY:
    return p[0] * q[0] - p[1] * q[1], p[0] * q[1] + p[1] * q[0]


def _directions(kind: Incidence) -> list[int]:
    return [sum(12 - 24 // v for v in kind.net[1 : i + 1]) for i in range(len(kind.net))]


def edge_shapes(kind: Incidence) -> dict[int, str]:
    """By each class's first letter: J for free, U mirrored, S half-turned and I straight."""
    signs, shapes = dict(kind.edges), {}
    for letter, (other, hand) in enumerate(kind.across):
        if other > letter:
            shapes[letter] = "J" if signs[letter] else "U"
        elif other == letter:
            shapes[letter] = "S" if hand > 0 else "I"
    return shapes


def _unknowns(kind: Incidence) -> tuple[list[list[XY]], list[float]]:
    """For each real unknown, what it adds to each edge, and its value in the Laves tile."""
    effects, values = [], []
    angles = [_unit(24 // v) for v in kind.net]
    for first, shape in edge_shapes(kind).items():
        along, sideways = [(0.0, 0.0)] * len(kind.net), [(0.0, 0.0)] * len(kind.net)
        for i, ((letter, sign), angle) in enumerate(
            zip(kind.edges, _directions(kind), strict=True)
        ):
            if first in (letter, kind.across[letter][0]):
                mirrored = (sign < 0) != (letter != first and kind.across[letter][1] < 0)
                along[i], sideways[i] = _unit(angle), _unit(angle + (-6 if mirrored else 6))
                (c0, s0), (c1, s1) = angles[i], angles[(i + 1) % len(kind.net)]
                length = ((1 + c0) / s0 + (1 + c1) / s1) / 2
        effects += [along] + [sideways] * (shape in "JS")
        values += [length] + [0.0] * (shape in "JS")
    return effects, values


def _freedoms(kind: Incidence) -> list[list[float]]:
    """How the unknowns move for each parameter, by elimination from the last unknown back."""
    effects, _ = _unknowns(kind)
    rows = [[math.fsum(edge[axis] for edge in effect) for effect in effects] for axis in (0, 1)]
    solved: dict[int, list[float]] = {}
    for column in reversed(range(len(effects))):
        if pivot := next((row for row in rows if abs(row[column]) > 1e-9), None):
            rows.remove(pivot)
            pivot = [value / pivot[column] for value in pivot]
            for row in (*rows, *solved.values()):
                row[:] = [own - row[column] * value for own, value in zip(row, pivot, strict=True)]
            solved[column] = pivot
    moves = [
        [-solved[i][free] if i in solved else float(i == free) for i in range(len(effects))]
        for free in range(len(effects))
        if free not in solved
    ]
    # One freedom only changes the size. Without mirrors or glides, another only turns the tiling.
    return moves[2 if all(sign > 0 for _, sign in (*kind.edges, *kind.across)) else 1 :]


def parameter_count(kind: Incidence) -> int:
    return len(_freedoms(kind))


def _corners(kind: Incidence, parameters: Sequence[float]) -> list[XY]:
    effects, values = _unknowns(kind)
    for amount, move in zip(parameters, _freedoms(kind), strict=False):
        values = [value + amount * change for value, change in zip(values, move, strict=True)]
    corners = [(0.0, 0.0)]
    for i in range(len(kind.net) - 1):
        dx, dy = (
            math.fsum(v * e[i][axis] for v, e in zip(values, effects, strict=True))
            for axis in (0, 1)
        )
        corners.append((corners[-1][0] + dx, corners[-1][1] + dy))
    return corners


def _curves(kind: Incidence, edges: Sequence[Sequence[XY]], bend: float) -> dict[int, list[XY]]:
    """Each letter's points, on an edge from (0, 0) to (1, 0)."""
    curves = {}
    for number, (letter, shape) in enumerate(edge_shapes(kind).items()):
        usual = [(x, y * bend * _VARIETY[number]) for x, y in _BENDS[shape]] if bend else []
        points = list(edges[number]) if number < len(edges) else usual
        if shape == "I" and points:
            raise InputError(f"edges[{number}] must stay straight, so give it as []")
        if shape in "US":
            rest = [(1 - x, y if shape == "U" else -y) for x, y in reversed(points)]
            points += rest[bool(points) and rest[0] == points[-1] :]
        other, hand = kind.across[letter]
        curves[other] = (
            [(1 - x, -y) for x, y in points[::-1]] if hand > 0 else [(x, -y) for x, y in points]
        )
        curves[letter] = points
    return curves


def _outline(kind: Incidence, corners: list[XY], curves: dict[int, list[XY]]) -> list[XY]:
    outline = []
    for (letter, sign), (p, q) in zip(kind.edges, outlines.sides(corners), strict=True):
        points = [(1 - x, y) for x, y in curves[letter][::-1]] if sign < 0 else curves[letter]
        offsets = (_times((q[0] - p[0], q[1] - p[1]), point) for point in points)
        outline += [p, *((p[0] + dx, p[1] + dy) for dx, dy in offsets)]
    return outline


class _Placement(NamedTuple):
    angle: int = 0
    hand: int = 1
    shift: XY = (0.0, 0.0)

    def of(self, point: XY) -> XY:
        x, y = _times(_unit(self.angle), (point[0], self.hand * point[1]))
        return x + self.shift[0], y + self.shift[1]


def _neighbour(kind: Incidence, corners: list[XY], tile: _Placement, i: int) -> _Placement:
    """The tile across edge i."""
    (letter, sign), directions = kind.edges[i], _directions(kind)
    other, across = kind.across[letter]
    j = next(j for j, (own, _) in enumerate(kind.edges) if own == other)
    same = (sign or 1) * (kind.edges[j][1] or 1) * (across or 1) > 0
    turn = directions[i] + (12 - directions[j] if same else directions[j])
    turned = _Placement((tile.angle + tile.hand * turn) % 24, tile.hand if same else -tile.hand)
    (x, y), (own_x, own_y) = tile.of(corners[(i + same) % len(corners)]), turned.of(corners[j])
    return turned._replace(shift=(x - own_x, y - own_y))


def _aspects(kind: Incidence, corners: list[XY]) -> tuple[list[_Placement], list[XY]]:
    """One tile of each aspect, and translations that generate the lattice."""

    def aspect(tile: _Placement) -> frozenset[tuple[int, int, int]]:
        faces = ((tile.angle + tile.hand * (angle + 6)) % 24 for angle in _directions(kind))
        return frozenset(
            (a, s * tile.hand, face) for (a, s), face in zip(kind.edges, faces, strict=True)
        )

    tiles, centre, translations = [_Placement()], outlines.middle(corners), []
    known = {aspect(tiles[0]): tiles[0]}
    for tile in tiles:
        for i in range(len(corners)):
            other = _neighbour(kind, corners, tile, i)
            if (first := known.setdefault(aspect(other), other)) is other:
                tiles.append(other)
            (x, y), (first_x, first_y) = other.of(centre), first.of(centre)
            translations.append((x - first_x, y - first_y))
    return tiles, translations


def build(
    kind: Incidence, parameters: Sequence[float], edges: Sequence[Sequence[XY]], bend: float
) -> Periodic:
    shapes, count = "".join(edge_shapes(kind).values()), parameter_count(kind)
    if len(parameters) > count or len(edges) > len(shapes):
        raise InputError(f"this type has {count} parameters, and edges of the shapes {shapes}")
    corners = _corners(kind, parameters)
    outline = _outline(kind, corners, _curves(kind, edges, bend))
    # What an edge gains, its partner loses, so the corners alone give the area.
    if (size := outlines.area(corners)) < 1e-3:
        raise InputError("the tile's outline crosses itself, or is turned inside out")
    tiles, translations = _aspects(kind, corners)
    scale = 1 / math.sqrt(size)  # so that every type has tiles of area 1
    a, b = next(
        (a, b)
        for a in translations
        for b in translations
        if abs((a[0] * b[1] - a[1] * b[0]) / (size * len(tiles)) - 1) < 1e-6
    )
    a, b = (
        ((i * a[0] + j * b[0]) * scale, (i * a[1] + j * b[1]) * scale)
        for i, j in outlines.shortest_basis(a, b)
    )
    polygons = [[(x * scale, y * scale) for x, y in map(tile.of, outline)] for tile in tiles]
    try:
        return from_polygons(polygons, a, b)
    except InputError as error:
        raise InputError(f"{error}. Try smaller parameters, edges or bend") from None
