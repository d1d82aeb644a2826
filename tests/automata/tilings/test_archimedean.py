import math
from collections import Counter, defaultdict

import numpy as np
import pytest

from samebits.automata.tilings.grid import Grid
from samebits.automata.tilings.registry import tiling_id
from samebits.base.errors import InputError
from tests.reference.geometry import bearing, key, middle
from tests.shapes import graph, polygons
from tests.support import TILINGS, VERTEX_FIGURES

# Vertices at each graph distance, from the OEIS.
COORDINATION = {
    "hex": "1 3 6 9 12 15 18 21 24 27",  # A008486
    "4.6.12": "1 3 5 7 9 12 15 17 19 21",  # A072154
    "3.12.12": "1 3 4 6 8 12 14 15 18 21",  # A250122
    "square": "1 4 8 12 16 20 24 28 32 36",  # A008574
    "3.4.6.4": "1 4 8 12 16 20 24 28 32 36",  # A008574
    "3.6.3.6": "1 4 8 14 18 22 28 30 38 38",  # A008579
    "3.3.3.4.4": "1 5 10 15 20 25 30 35 40 45",  # A008706
    "3.3.4.3.4": "1 5 11 16 21 27 32 37 43 48",  # A219529
    "3.3.3.3.6": "1 5 9 15 19 24 29 33 39 43",  # A250120
    "triangle": "1 6 12 18 24 30 36 42 48 54",  # A008458
    "4.8.8": "1 3 5 8 11 13 16 19 21 24",  # A008576
}
TILES_IN_A_PRIMITIVE_CELL = dict(zip(TILINGS, [1, 1, 2, 3, 2, 3, 6, 6, 3, 6, 9], strict=True))


def sides(polygon):
    return zip(polygon, polygon[1:] + polygon[:1], strict=True)


def test_all_eleven_are_there():
    assert [tiling_id(figure) for figure in VERTEX_FIGURES.values()] == TILINGS


@pytest.mark.parametrize("family", TILINGS)
def test_tiles_are_regular_clockwise_and_meet_in_the_vertex_figure(family):
    tiles = polygons(family, 7, 7)
    assert len(tiles) == 49 * TILES_IN_A_PRIMITIVE_CELL[family]
    around = defaultdict(list)
    for tile in tiles:
        centre = middle(tile)
        for p, q in sides(tile):
            assert math.dist(p, q) == pytest.approx(1)
            turn = (bearing(centre, q) - bearing(centre, p)) % math.tau
            assert turn == pytest.approx(math.tau / len(tile))
            around[tuple(p)].append((bearing(p, centre), len(tile)))
    assert len(around) == len({key(p) for p in around}), "a vertex has one set of bits"
    figure, whole = VERTEX_FIGURES[family].split("."), 0
    for meeting in around.values():
        angle = sum(180 - 360 / n for _, n in meeting)
        assert angle <= 360
        if angle == 360:
            ring = [str(n) for _, n in sorted(meeting)]
            assert any(figure in (r := ring[i:] + ring[:i], r[::-1]) for i in range(len(ring)))
            whole += 1
    assert whole > 30


@pytest.mark.parametrize("family", TILINGS)
def test_coordination_sequence(family):
    tiles, joined = polygons(family, 25, 25), defaultdict(set)
    for tile in tiles:
        for p, q in sides(tile):
            joined[key(p)].add(key(q))
    centre = key(middle([tile[0] for tile in tiles]))
    shell = {min(joined, key=lambda p: math.dist(p, centre))}
    seen, sizes = set(shell), []
    for _ in range(10):
        sizes.append(str(len(shell)))
        shell = {q for p in shell for q in joined[p]} - seen
        seen |= shell
    assert " ".join(sizes) == COORDINATION[family]


@pytest.mark.parametrize("family", TILINGS)
@pytest.mark.parametrize("size", [(1, 1), (2, 1), (1, 2), (5, 3), (4, 6)])
@pytest.mark.parametrize("kind", ["edge", "touch"])
def test_neighbours_are_those_in_contact_clockwise_from_north(family, size, kind):
    wanted = getattr(graph(family, *size), kind)
    for boundary in ("dead", "wrap"):
        table = Grid(family, *size, boundary).neighbours(np.arange(len(wanted)), kind).tolist()
        assert [[i for i in row if i >= 0] for row in table] == [
            [i for i, inside in row if inside or boundary == "wrap"] for row in wanted
        ]
    pairs = Counter((i, j) for i, row in enumerate(wanted) for j, _ in row)
    assert all(pairs[j, i] == count for (i, j), count in pairs.items())


@pytest.mark.parametrize("family", TILINGS)
def test_a_grid_fills_a_rectangle(family):
    grid = Grid(family, 10, 200, "dead")
    left, _, right, _ = grid.bounds
    assert right - left < 12 * grid.unit.width


def test_squares_are_row_by_row_with_unit_sides():
    assert polygons("square", 3, 2)[4] == [[1, 1], [2, 1], [2, 2], [1, 2]]
    table = Grid("square", 3, 3, "dead").neighbours(np.arange(9), "touch")
    assert table[4].tolist() == [1, 2, 5, 8, 7, 6, 3, 0]


def test_names_are_read_loosely_and_unknown_ones_get_the_choices():
    assert tiling_id(" Snub Square ") == "3.3.4.3.4"
    with pytest.raises(InputError, match=r"Did you mean 'kagome'\? Valid: square, .*4\.8\.8"):
        tiling_id("kagame")
