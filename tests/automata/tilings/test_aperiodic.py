import json
import math
import random
from collections import Counter

import numpy as np
import pytest

import samebits
from samebits.automata.kernels.cpu.patch import count_runner
from samebits.automata.tilings.domain import cell_outlines, orientation_classes
from samebits.automata.tilings.patch import Patch
from samebits.automata.tilings.registry import APERIODIC_LEVELS
from tests.reference import automata as reference
from tests.reference.covering import area, clockwise_neighbours, is_one_disc, rim_of, sides
from tests.reference.geometry import key, middle
from tests.support import cli, soup

PHI = (1 + math.sqrt(5)) / 2
AREAS = {
    "penrose-kd": [math.sin(math.pi / 5), math.sin(math.pi / 5) / PHI],
    "penrose-rhomb": [math.sin(2 * math.pi / 5), math.sin(math.pi / 5)],
    "hat": [8 * math.sqrt(3)] * 2,
    "spectre": [3 + 3 * math.sqrt(3)] * 2,
    "ammann-beenker": [1, math.sqrt(0.5)],
    "pinwheel": [1, 1],
}
# The percentage of tiles with each count of touch neighbours, in the endless tiling.
SHARES = {
    "penrose-kd": {8: 32.6, 9: 58.4, 10: 9.0},
    "penrose-rhomb": {7: 9.0, 8: 14.6, 9: 15.9, 10: 42.4, 11: 18.1},
    "ammann-beenker": {8: 19.9, 9: 31.0, 10: 42.5, 11: 4.9, 12: 1.7},
    "pinwheel": {9: 11.2, 10: 11.2, 11: 8.9, 12: 8.9, 13: 20.6, 14: 8.7, 15: 21.9, 17: 8.7},
}


def polygons(patch):
    return cell_outlines(patch, np.arange(patch.count))


def load(family, *automata, threads=None, figure=None, **tiling):
    scene = {"tiling": {"family": family, **tiling}, "automata": automata, "figure": figure or {}}
    return samebits.load(scene, threads=threads)


@pytest.mark.parametrize(
    ("family", "tiles", "special", "rim"),
    [
        ("hat", [8, 55, 377, 2584], [1, 7, 48, 329], [42, 146, 534, 1982]),
        ("spectre", [9, 71, 559, 4401], [1, 8, 63, 496], [46, 182, 758, 3198]),
    ],
)
def test_the_counts_of_the_monotiles(family, tiles, special, rim):
    patches = [Patch(family, level, None, "dead") for level in (1, 2, 3, 4)]
    assert [patch.count for patch in patches] == tiles
    assert [patch.tiles.shape_classes.sum() for patch in patches] == special
    assert [len(rim_of(polygons(patch))) for patch in patches] == rim


def test_the_counts_of_the_others():
    assert np.bincount(Patch("penrose-rhomb", 8, None, "dead").tiles.shape_classes).tolist() == [
        4890,
        3030,
    ]
    assert np.bincount(Patch("penrose-kd", 8, None, "dead").tiles.shape_classes).tolist() == [
        7955,
        4890,
    ]
    assert Patch("pinwheel", 6, None, "dead").count == 5**6
    squares, rhombs = np.bincount(
        Patch("ammann-beenker", None, 200_000, "dead").tiles.shape_classes
    )
    assert rhombs / squares == pytest.approx(math.sqrt(2), rel=0.01)


@pytest.mark.parametrize("family", SHARES)
def test_the_shares_of_each_degree(family):
    degrees = Patch(family, None, 80_000, "dead").tiles.neighbours["touch"].degrees
    shares = {n: 100 * count / len(degrees) for n, count in Counter(degrees.tolist()).items()}
    assert shares == pytest.approx(SHARES[family], abs=0.6)


@pytest.mark.parametrize("family", APERIODIC_LEVELS)
@pytest.mark.parametrize(("level", "cells"), [(3, None), (None, 1500)])
def test_no_gap_no_overlap_and_clockwise_neighbours(family, level, cells):
    patch = Patch(family, level, cells, "dead")
    shapes = polygons(patch)
    assert [area(s) for s in shapes] == pytest.approx(
        [AREAS[family][k] for k in patch.tiles.shape_classes]
    )
    if level:
        assert is_one_disc(shapes)
    else:
        left, top, right, bottom = np.array(patch.bounds) * 700
        assert not any(left < x < right and top < y < bottom for (x, y), _ in rim_of(shapes))
        assert patch.count == pytest.approx(cells, rel=0.05)
    wanted = clockwise_neighbours(shapes)
    for i, kind in enumerate(("edge", "touch")):
        got = [
            [j for j in row if j >= 0]
            for row in patch.neighbours(np.arange(patch.count), kind).tolist()
        ]
        assert got == [lists[i] for lists in wanted]
        assert all(cell in got[other] for cell, row in enumerate(got) for other in row)


@pytest.mark.parametrize("family", APERIODIC_LEVELS)
def test_every_small_size_and_level_is_surrounded(family):
    counts = [Patch(family, None, n, "dead").count for n in (1, 2, 5, 17, 60, 200, 30_000)]
    assert counts == sorted(counts)
    counts = [Patch(family, level, None, "dead").count for level in APERIODIC_LEVELS[family][:5]]
    assert counts == sorted(set(counts))


@pytest.mark.parametrize("family", APERIODIC_LEVELS)
def test_a_cell_at_the_rim_keeps_its_degree(family):
    """A small square lies in the middle of a larger one."""
    small, large = (Patch(family, None, cells, "dead") for cells in (200, 900))
    shapes = polygons(large)
    whole = {
        key(middle(s)): lists for s, lists in zip(shapes, clockwise_neighbours(shapes), strict=True)
    }
    for i, kind in enumerate(("edge", "touch")):
        wanted = [len(whole[key(middle(shape))][i]) for shape in polygons(small)]
        assert small.tiles.neighbours[kind].degrees.tolist() == wanted
    if family == "ammann-beenker":
        assert np.allclose(small.tiles.middles.sum(axis=0), 0)
    assert 0 < small.boundary_mask().sum() < small.count


@pytest.mark.sample(5, rest="slow")
@pytest.mark.parametrize("family", APERIODIC_LEVELS)
@pytest.mark.parametrize("boundary", ["dead", "live"])
@pytest.mark.parametrize(
    ("kind", "states", "threads"), [("touch", 2, 1), ("edge", 2, 2), ("touch", 5, 3)]
)
def test_random_rules_equal_the_reference(family, boundary, kind, states, threads, monkeypatch):
    monkeypatch.setattr(count_runner, "MIN_CELLS_PER_THREAD", 64)
    patch, rng = Patch(family, None, 700, boundary), random.Random(family + kind)
    lists = [row[kind == "touch"] for row in clockwise_neighbours(polygons(patch))]
    degrees = patch.tiles.neighbours[kind].degrees.tolist()
    around = [
        [(j, True) for j in row] + [(0, False)] * (n - len(row))
        for row, n in zip(lists, degrees, strict=True)
    ]
    born, stay = ({n for n in range(18) if rng.random() < 0.45} | {2} for _ in "bs")
    rule = "B{},/S{},/C{}".format(*(",".join(map(str, half)) for half in (born, stay)), states)
    ours = load(
        family,
        soup(rule, neighbours=kind, steps_per_gen=threads),
        cells=700,
        boundary=boundary,
        threads=threads,
    )
    twin, start = reference.Counting(born, stay, states, around, boundary), ours.cells
    cells, ages = reference.run(start, [(twin, threads)], 7)
    assert (ours.step(7).cells.tolist(), ours.ages.tolist()) == (cells, ages)
    assert cells != start.tolist()


def test_a_long_run_is_the_same_however_it_is_cut():
    whole, cut = (load("hat", soup("B24/S35"), cells=5000) for _ in "ab")
    assert whole.step(600).hash == cut.step(301).step(1).step(298).hash


@pytest.mark.parametrize("family", APERIODIC_LEVELS)
def test_pictures_show_each_cell_where_geojson_puts_it(here, family):
    ours = load(family, soup(), cells=300, figure={"palette": ["#000000", "#ff0000"], "width": 900})
    for kind in ("geojson", "png", "svg"):
        ours.save(f"a.{kind}")
    assert cli("verify", "a.png", "a.svg").stdout.count(": ok") == 2
    features = json.loads((here / "a.geojson").read_text())["features"]
    rings = np.array([feature["geometry"]["coordinates"][0][:-1] for feature in features])
    x, y = (
        ((rings.mean(axis=1) - rings.min(axis=(0, 1))) * 900 / np.ptp(rings[..., 0])).astype(int).T
    )
    if family == "penrose-kd":  # the mean of a dart's corners is close to its notch
        x, y = (
            ((rings[:, 0] + rings[:, 2] - 2 * rings.min(axis=(0, 1))) * 450 / np.ptp(rings[..., 0]))
            .astype(int)
            .T
        )
    assert (np.asarray(ours.picture())[y, x, 0] // 255).tolist() == ours.cells.tolist()


@pytest.mark.parametrize(
    ("family", "count"),
    [
        ("penrose-kd", 20),
        ("penrose-rhomb", 10),
        ("hat", 12),
        ("spectre", 12),
        ("ammann-beenker", 6),
    ],
)
def test_tiles_of_one_orientation_are_translates(family, count):
    patch = Patch(family, None, 2000, "dead")
    forms = [
        frozenset(key(np.subtract(p, q)) for p, q in sides(s))
        | {key(np.subtract(min(s, key=key), middle(s)))}
        for s in polygons(patch)
    ]
    assert len(set(zip(orientation_classes(patch).tolist(), forms, strict=True))) == count
    assert len(set(orientation_classes(patch).tolist())) == count


def test_cells_are_named_by_place_or_index():
    start = {"cells": [[0, 0], [0, 0, 1], [10, -5], [3]]}
    ours, patch = (
        load("spectre", {"rule": "Life", "start": start}, cells=200),
        Patch("spectre", None, 200, "dead"),
    )
    by_distance = [
        np.argsort([math.dist(middle(s), p) for s in polygons(patch)]) for p in ((0, 0), (10, -5))
    ]
    assert set(np.flatnonzero(ours.cells)) == {*by_distance[0][:2], by_distance[1][0], 3}
    patchy = load("spectre", {"rule": "Life", "start": {"random": 1, "size": [20, 10]}}, cells=200)
    assert patchy.cells.tolist() == [
        abs(x) < 10 and abs(y) < 5 for x, y in map(middle, polygons(patch))
    ]


def test_claims_on_a_patch():
    scene = {
        "tiling": {"family": "hat", "cells": 300},
        "automata": [{"rule": "B1/S", "start": {"cells": [[0, 0]]}}],
    }
    claims = {"never_reaches_edge": True}
    assert samebits.load(scene | {"commands": [{"step": 3}], "claims": claims}).population
    with pytest.raises(samebits.MismatchError, match="does in generation"):
        samebits.load(scene | {"commands": [{"step": 30}], "claims": claims})
    with pytest.raises(samebits.InputError, match="needs a periodic tiling"):
        samebits.load(scene | {"claims": {"period": 1, "displacement": [1, 0]}})


@pytest.mark.parametrize(
    ("tiling", "rule", "message"),
    [
        ({"boundary": "wrap"}, "Life", "cannot wrap"),
        ({"size": [3, 3]}, "Life", "hat takes no size. Valid: boundary, level, cells"),
        ({"level": 8}, "Life", "has levels 0 to 7"),
        ({"level": 2, "cells": 9}, "Life", "level or cells, not both"),
        ({"cells": 10**7}, "Life", "at most 4,194,304 cells"),
        ({}, "Ant RNL", "an even number of sides"),
        ({}, "W30", "needs the square tiling"),
    ],
)
def test_refusals(tiling, rule, message):
    with pytest.raises(samebits.InputError, match=message):
        load("hat", {"rule": rule}, **tiling)
