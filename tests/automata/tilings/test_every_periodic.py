"""No gap, no overlap, and symmetric, clockwise neighbours, for every periodic tiling."""

import random

import numpy as np
import pytest

from samebits.automata.tilings.domain import cell_outlines
from samebits.automata.tilings.grid import Grid
from samebits.automata.tilings.periodic import isohedral, uniform
from samebits.automata.tilings.periodic.incidence import ISOHEDRAL_TYPES
from samebits.automata.tilings.registry import APERIODIC_LEVELS, NO_OPTIONS, TilingOptions, all_ids
from tests.reference import automata as reference
from tests.reference.covering import area, clockwise_neighbours, rim_of, sides
from tests.reference.geometry import key
from tests.support import BOUNDARIES, soup, world

OTHERS = [
    name for name in all_ids() if name not in APERIODIC_LEVELS and not uniform.in_catalogue(name)
]


def check(family, options=NO_OPTIONS, side=7):
    """The tiles of the middle unit cell are surrounded, and add up to the lattice's area."""
    grid = Grid(family, side, side, "dead", options)
    cells = np.arange(grid.count).reshape(grid.shape)[side // 2, :, side // 2]
    lists = [grid.neighbours(cells, kind).tolist() for kind in ("edge", "touch")]
    near = sorted({*cells.tolist(), *np.ravel(lists[1]).tolist()} - {-1})
    polygons, place = cell_outlines(grid, np.array(near)), {cell: i for i, cell in enumerate(near)}
    tiles = [polygons[place[cell]] for cell in cells]
    assert min(map(area, tiles)) > 0
    assert sum(map(area, tiles)) == pytest.approx(grid.unit.width * grid.unit.height)
    assert not {(key(p), key(q)) for tile in tiles for p, q in sides(tile)} & set(rim_of(polygons))
    wanted = clockwise_neighbours(polygons)
    for kind, got in enumerate(lists):
        assert [[place[j] for j in row if j >= 0] for row in got] == [
            wanted[place[c]][kind] for c in cells
        ]
        stencil = grid.stencil(("edge", "touch")[kind])
        assert all(
            (t, -u, -v) in stencil[other] for t, row in enumerate(stencil) for other, u, v in row
        )
    return tiles


@pytest.mark.parametrize("family", OTHERS)
def test_named_and_isohedral(family):
    assert check(family)


@pytest.mark.parametrize("family", ISOHEDRAL_TYPES)
def test_isohedral_types_with_their_corners_and_edges_moved(family):
    rng, kind = random.Random(family), ISOHEDRAL_TYPES[family]
    parameters = tuple(rng.uniform(-0.1, 0.1) for _ in range(isohedral.parameter_count(kind)))
    tiles = check(family, TilingOptions(parameters, bend=0.06))
    lengths = [sorted(round(np.hypot(*np.subtract(p, q)), 6) for p, q in sides(t)) for t in tiles]
    assert all(each == pytest.approx(lengths[0], abs=1e-5) for each in lengths)
    assert [area(tile) for tile in tiles] == pytest.approx([1] * len(tiles))


@pytest.mark.sample(8, rest="thorough")
@pytest.mark.parametrize("part", range(16))
def test_the_whole_catalogue(part):
    for family in uniform.ids()[part::16]:
        tiles, entry = check(family, side=5), uniform.entry(family)
        assert {n: [len(tile) for tile in tiles].count(n) for n in entry.faces} == entry.faces
        steps = np.array([np.subtract(p, q) for tile in tiles for p, q in sides(tile)])
        assert np.allclose(np.hypot(*steps.T), 1)


@pytest.mark.parametrize("boundary", BOUNDARIES)
@pytest.mark.parametrize(
    "family",
    [
        "k3-011",
        "k7-1000",
        "ih28",
        "lizard",
        "any-triangle",
        "herringbone",
        "laves-3.12.12",
        "hex-flat",
    ],
)
def test_rules_run_on_them(family, boundary):
    """The lists were checked above, so here they stand for the tiling."""
    size, rng = (5, 7), random.Random(family)
    cells = np.arange(Grid(family, *size, "wrap").count)
    for kind, states in (("touch", 2), ("edge", 2), ("touch", 4)):
        torus, plane = (
            Grid(family, *size, b).neighbours(cells, kind).tolist() for b in ("wrap", "dead")
        )
        graph = [
            [(i, j >= 0) for i, j in zip(*rows, strict=True) if i >= 0]
            for rows in zip(torus, plane, strict=True)
        ]
        born, stay = ({n for n in range(22) if rng.random() < 0.45} for _ in "bs")
        rule = "B{},/S{},/C{}".format(*(",".join(map(str, half)) for half in (born, stay)), states)
        ours = world(soup(rule, neighbours=kind), family=family, size=size, boundary=boundary)
        twin = reference.Counting(born, stay, states, graph, boundary)
        assert reference.run(ours.cells, [(twin, 1)], 9)[0] == ours.step(9).cells.tolist()
