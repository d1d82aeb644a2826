"""Build an isohedral tiling from its incidence symbol, its parameters and its edge shapes.

1. Corners. Each class of edges has one unknown vector, and the only constraint is that the edges
   close up. The Laves tile is one solution, and the parameters move it through the others.
2. Outline. A curve is laid along each edge.
3. Unit cell. Copies of the tile are placed across its edges until every aspect has been seen. An
   aspect is a class of tiles that are translates of one another.

Angles are integers, in 24ths of a turn. Points are pairs rather than complex numbers, because C
compilers may fuse complex products, which would change the last bit.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

from samebits.automata.tilings import outlines
from samebits.automata.tilings.outlines import EPSILON
from samebits.automata.tilings.periodic.from_polygons import from_polygons
from samebits.automata.tilings.periodic.incidence import Incidence
from samebits.automata.tilings.periodic.unit_cell import UnitCell
from samebits.base.errors import InputError
from samebits.exact.cyclotomic import XY

_COSINES = [1.0, (math.sqrt(6) + math.sqrt(2)) / 4, math.sqrt(0.75), math.sqrt(0.5), 0.5]
"""The cosines of the angles from 0 to 12, which is half a turn."""
_COSINES += [(math.sqrt(6) - math.sqrt(2)) / 4, 0.0]
_COSINES += [-value for value in _COSINES[5::-1]]
_BENDS = {"J": [(0.25, 1.0), (0.55, 0.75), (0.7, -0.4)], "U": [(0.35, 1.0)], "S": [(0.3, 1.0)]}
"""The points that `bend` = 1 gives to each shape of edge that can bend."""
_BEND_SCALES = (1.0, -0.6, 1.4, -1.2, 0.8)
"""One for each class of edges. Classes bent alike could give a tile more symmetry than its type."""


def _unit_vector(angle: int) -> XY:
    return _COSINES[abs((angle + 12) % 24 - 12)], _COSINES[abs((angle + 6) % 24 - 12)]


def _complex_product(p: XY, q: XY) -> XY:
    return p[0] * q[0] - p[1] * q[1], p[0] * q[1] + p[1] * q[0]


def _directions(symbol: Incidence) -> list[int]:
    """Return the angle of each edge of the Laves tile."""
    return [sum(12 - 24 // v for v in symbol.valences[1 : i + 1]) for i in range(len(symbol.edges))]


def edge_shapes(symbol: Incidence) -> dict[int, str]:
    """Return the shape of each class of edges, keyed by the class's first letter.

    J is free, U has a mirror through its middle, S has a half-turn symmetry, and I is straight.
    """
    signs, shapes = dict(symbol.edges), {}
    for letter, (other, hand) in enumerate(symbol.across):
        if other > letter:
            shapes[letter] = "J" if signs[letter] else "U"
        elif other == letter:
            shapes[letter] = "S" if hand > 0 else "I"
    return shapes


def _unknowns(symbol: Incidence) -> tuple[list[list[XY]], list[float]]:
    """Return, for each real unknown, what it adds to each edge, and its value in the Laves tile.

    Each class of edges has an unknown along the edge. Shapes J and S have another across it.
    """
    effects, values, count = [], [], len(symbol.edges)
    interior_angles = [_unit_vector(24 // v) for v in symbol.valences]
    for first, shape in edge_shapes(symbol).items():
        along, sideways = [(0.0, 0.0)] * count, [(0.0, 0.0)] * count
        for i, angle in enumerate(_directions(symbol)):
            letter, sign = symbol.edges[i]
            if first in (letter, symbol.across[letter][0]):
                mirrored = (sign < 0) != (letter != first and symbol.across[letter][1] < 0)
                along[i] = _unit_vector(angle)
                sideways[i] = _unit_vector(angle + (-6 if mirrored else 6))
                (cos0, sin0), (cos1, sin1) = interior_angles[i], interior_angles[(i + 1) % count]
                length = ((1 + cos0) / sin0 + (1 + cos1) / sin1) / 2
        effects += [along, sideways] if shape in "JS" else [along]
        values += [length, 0.0] if shape in "JS" else [length]
    return effects, values


def _parameter_basis(symbol: Incidence) -> list[list[float]]:
    """Return how each parameter changes the unknowns, so that the edges still close up.

    This is a null space, found by Gauss-Jordan elimination from the last unknown back.
    """
    effects, _ = _unknowns(symbol)
    rows = [[math.fsum(edge[axis] for edge in effect) for effect in effects] for axis in (0, 1)]
    solved: dict[int, list[float]] = {}
    for column in reversed(range(len(effects))):
        if pivot := next((row for row in rows if abs(row[column]) > EPSILON), None):
            rows.remove(pivot)
            pivot = [value / pivot[column] for value in pivot]
            for row in (*rows, *solved.values()):
                row[:] = [old - row[column] * value for old, value in zip(row, pivot, strict=True)]
            solved[column] = pivot
    unknowns = range(len(effects))
    free = [i for i in unknowns if i not in solved]
    basis = [[-solved[i][f] if i in solved else float(i == f) for i in unknowns] for f in free]
    # One freedom only changes the size. Without mirrors or glides, another only turns the tiling.
    return basis[2 if all(sign > 0 for _, sign in (*symbol.edges, *symbol.across)) else 1 :]


def parameter_count(symbol: Incidence) -> int:
    """Return how many numbers it takes to place the type's corners, up to size and rotation."""
    return len(_parameter_basis(symbol))


def _corners(symbol: Incidence, parameters: Sequence[float]) -> list[XY]:
    """Return the tile's corners. Missing parameters count as 0."""
    effects, values = _unknowns(symbol)
    for amount, changes in zip(parameters, _parameter_basis(symbol), strict=False):
        values = [value + amount * change for value, change in zip(values, changes, strict=True)]
    corners = [(0.0, 0.0)]
    for i in range(len(symbol.edges) - 1):
        terms = [(v * e[i][0], v * e[i][1]) for v, e in zip(values, effects, strict=True)]
        dx, dy = map(math.fsum, zip(*terms, strict=True))
        corners.append((corners[-1][0] + dx, corners[-1][1] + dy))
    return corners


def _curves(symbol: Incidence, edges: Sequence[Sequence[XY]], bend: float) -> dict[int, list[XY]]:
    """Return each letter's curve: the points between the ends of an edge from (0, 0) to (1, 0)."""
    curves = {}
    for number, (letter, shape) in enumerate(edge_shapes(symbol).items()):
        bent = [(x, y * bend * _BEND_SCALES[number]) for x, y in _BENDS.get(shape, ()) if bend]
        points = list(edges[number]) if number < len(edges) else bent
        if shape == "I" and points:
            raise InputError(f"edges[{number}] must stay straight, so give it as []")
        if shape in "US" and points:
            second_half = [(1 - x, y if shape == "U" else -y) for x, y in reversed(points)]
            points += second_half[1:] if second_half[0] == points[-1] else second_half
        other, hand = symbol.across[letter]
        half_turn, reflection = [(1 - x, -y) for x, y in points[::-1]], [(x, -y) for x, y in points]
        curves[other] = half_turn if hand > 0 else reflection
        curves[letter] = points
    return curves


def _outline(symbol: Incidence, corners: list[XY], curves: dict[int, list[XY]]) -> list[XY]:
    """Lay each edge's curve between its corners."""
    outline = []
    for (letter, sign), (p, q) in zip(symbol.edges, outlines.sides(corners), strict=True):
        points = [(1 - x, y) for x, y in curves[letter][::-1]] if sign < 0 else curves[letter]
        offsets = (_complex_product((q[0] - p[0], q[1] - p[1]), point) for point in points)
        outline += [p, *((p[0] + dx, p[1] + dy) for dx, dy in offsets)]
    return outline


class _Isometry(NamedTuple):
    """Places a copy of the tile: reflect y if `hand` is -1, turn by `angle`, then add `shift`."""

    angle: int = 0
    hand: int = 1
    shift: XY = (0.0, 0.0)

    def apply(self, point: XY) -> XY:
        """Return the image of a point."""
        x, y = _complex_product(_unit_vector(self.angle), (point[0], self.hand * point[1]))
        return x + self.shift[0], y + self.shift[1]


def _neighbour(symbol: Incidence, corners: list[XY], tile: _Isometry, i: int) -> _Isometry:
    """Place the tile that lies across edge `i` of `tile`, which is edge j of the new tile."""
    (letter, sign), directions = symbol.edges[i], _directions(symbol)
    other, hand = symbol.across[letter]
    j = [label[0] for label in symbol.edges].index(other)
    same_hand = (sign or 1) * (symbol.edges[j][1] or 1) * (hand or 1) > 0
    turn = directions[i] + (12 - directions[j] if same_hand else directions[j])
    linear = _Isometry((tile.angle + tile.hand * turn) % 24, tile.hand if same_hand else -tile.hand)
    target, start = tile.apply(corners[(i + same_hand) % len(corners)]), linear.apply(corners[j])
    return linear._replace(shift=(target[0] - start[0], target[1] - start[1]))


def _aspects(symbol: Incidence, corners: list[XY]) -> tuple[list[_Isometry], list[XY]]:
    """Return one tile of each aspect, and translations that generate the lattice."""

    def aspect(tile: _Isometry) -> frozenset[tuple[int, int, int]]:
        edges = zip(symbol.edges, _directions(symbol), strict=True)
        normals = ((label, (tile.angle + tile.hand * (angle + 6)) % 24) for label, angle in edges)
        return frozenset((letter, sign * tile.hand, normal) for (letter, sign), normal in normals)

    tiles, centre, translations = [_Isometry()], outlines.middle(corners), []
    first_of_aspect = {aspect(tiles[0]): tiles[0]}
    for tile in tiles:
        for i in range(len(corners)):
            other = _neighbour(symbol, corners, tile, i)
            if (first := first_of_aspect.setdefault(aspect(other), other)) is other:
                tiles.append(other)
            (x, y), (first_x, first_y) = other.apply(centre), first.apply(centre)
            translations.append((x - first_x, y - first_y))
    return tiles, translations


def build(
    symbol: Incidence, parameters: Sequence[float], edges: Sequence[Sequence[XY]], bend: float
) -> UnitCell:
    """Build the unit cell of an isohedral type, scaled so that each tile has area 1.

    `parameters` move the corners. `edges` holds the points of each class of edges, on an edge from
    (0, 0) to (1, 0), or only the first half for shapes U and S. `bend` curves the classes left out.
    """
    shapes, count = "".join(edge_shapes(symbol).values()), parameter_count(symbol)
    if len(parameters) > count or len(edges) > len(shapes):
        takes = f"{count} parameters, and edges of the shapes {shapes}"
        given = f"{len(parameters)} parameters and {len(edges)} edges"
        raise InputError(f"this type has {takes}, but was given {given}")
    corners = _corners(symbol, parameters)
    outline = _outline(symbol, corners, _curves(symbol, edges, bend))
    # What an edge gains, its partner loses, so the corners alone give the area.
    if (area := outlines.area(corners)) < 1e-3:
        raise InputError("the tile crosses itself or is inside out. Try smaller parameters")
    tiles, translations = _aspects(symbol, corners)
    scale, cell_area = 1 / math.sqrt(area), area * len(tiles)
    pairs = ((a, b) for a in translations for b in translations)
    a, b = next(pair for pair in pairs if abs(outlines.cross(*pair) / cell_area - 1) < 1e-6)
    basis = [(i * a[0] + j * b[0], i * a[1] + j * b[1]) for i, j in outlines.shortest_basis(a, b)]
    a, b = ((x * scale, y * scale) for x, y in basis)
    polygons = [[(x * scale, y * scale) for x, y in map(tile.apply, outline)] for tile in tiles]
    try:
        return from_polygons(polygons, a, b)
    except InputError as error:
        raise InputError(f"{error}. Try smaller parameters, edges or bend") from None
