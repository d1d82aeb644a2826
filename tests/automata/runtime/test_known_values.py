import math

import numpy as np
import pytest

import samebits
from samebits.automata.tilings.patch import Patch
from tests.support import THREE_AUTOMATA, soup, world


def test_the_three_automata_reach_jetcarps_published_cells(tmp_path):
    whole = samebits.load(THREE_AUTOMATA)
    assert (whole.population, whole.cells_hash) == (2124, "e2a685b0ad49178d")
    start = tmp_path / "start.toml"
    start.write_text(THREE_AUTOMATA.read_text().replace("step = 100", "step = 0"))
    for threads in (1, 2, 32):
        assert samebits.load(start, threads=threads, check=False).step(100).hash == whole.hash
        single = samebits.load(start, threads=threads, check=False)
        for _ in range(100):
            single.step()
        assert single.hash == whole.hash


@pytest.mark.parametrize(
    ("runs", "generation", "population", "side"),
    [("b2o$2o$bo!", 1103, 116, 640), ("bo$3bo$2o2b3o!", 5206, 633, 2800)],
    ids=["R-pentomino", "acorn"],
)
def test_methuselahs(runs, generation, population, side):
    life = world({"start": {"rle": runs}}, size=(side, side)).step(generation - 1)
    assert life.population != population
    assert life.step().population == life.step(100).population == population


def test_langtons_ant():
    ant = world({"rule": "Ant RL"}, size=(200, 200)).step(11_000)
    assert ant.population == 834
    assert ant.step(104).population == 834 + 12


def test_rule_90_is_pascals_triangle():
    row = world({"rule": "W90"}, size=(101, 51)).step(1000).cells[50]
    assert row[::2].tolist() == [math.comb(50, k) % 2 for k in range(51)]


@pytest.mark.parametrize(
    ("rule", "family", "side", "onset", "period"),
    [("Ant RL", "square", 200, 9977, 104), ("Ant LNL", "hex", 400, 161_093, 35)],
)
def test_highways_begin_where_they_are_known_to(rule, family, side, onset, period):
    """From the onset the ant reads the same colours over and over, and just before it does not."""
    ant, read = world({"rule": rule}, family=family, size=(side, side)).step(onset - 1), []
    for _ in range(4 * period):
        before = ant.cells
        read += before[before != ant.step().cells].tolist()
    assert read[1:-period] == read[1 + period :]
    assert read[0] != read[period]


def test_a_pile_of_62500_grains():
    pile = world({"rule": "Sandpile", "start": {"pile": 62_500}}, size=(201, 201))
    assert np.bincount(pile.cells.ravel())[1:].tolist() == [2392, 7632, 14948]
    assert (pile.lost, pile.step(5).ages.max()) == (0, 6)


@pytest.mark.parametrize(
    ("rule", "family", "modulus"),
    [("HexW 6", "hex", 2), ("HexW3 8229", "hex", 3), ("HexT 90", "hex-flat", 2)],
)
def test_pascals_triangle_on_hexagons(rule, family, modulus):
    lines = world({"rule": rule}, family=family, size=(70, 60)).step(1000).cells.reshape(-1, 70)
    for n, line in enumerate(lines[:60]):
        assert np.trim_zeros(line).tolist() == [math.comb(n, k) % modulus for k in range(n + 1)]


@pytest.mark.parametrize("family", ["square", "3.4.6.4"])
def test_larger_than_life_at_range_1_is_life(family):
    large, life = (
        world(soup(rule), family=family, size=(30, 20), boundary="wrap").step(9)
        for rule in ("R1,C0,M0,S2..3,B3..3,NM", "Life")
    )
    assert large.cells_hash == life.cells_hash
    assert life.population > 20


@pytest.mark.parametrize("rule", ["Layer 3/012", "Sandpile drop 30", "R2,C0,M1,S1..4,B1..2,NN"])
@pytest.mark.parametrize(
    "families", [("hex", "brick", "herringbone", "lizard"), ("4.8.8", "pythagorean")]
)
def test_tilings_with_one_graph_give_one_run(rule, families):
    start = {"start": {"cells": [[30, 30]]}} if "," in rule else {}
    worlds = [world({"rule": rule, **start}, family=f, size=(61, 61)).step(8) for f in families]
    assert len({tuple(np.bincount(each.cells)[1:]) for each in worlds}) == 1
    assert worlds[0].population > 20


def journeys(rule, family, states, generations):
    """For pairs of tiles that share an edge: how far a glider gets, and its most cells."""
    patch = Patch(family, None, 6000, "dead")
    for first in (patch.nearest_cell(0, 0, rank) for rank in range(4)):
        second = int(patch.neighbours(np.array([first]), "edge")[0, first % 4])
        start = {"cells": [[first], [second]], "state": states}
        scene = {
            "tiling": {"family": family, "cells": 6000},
            "automata": [{"rule": rule, "start": start}],
        }
        ours = samebits.load(scene)
        most = max(ours.step().population for _ in range(generations))
        yield np.hypot(*patch.tiles.middles[ours.cells > 0].T).max(), most


@pytest.mark.parametrize("family", ["penrose-rhomb", "ammann-beenker"])
def test_gouchers_glider_travels(family):
    assert all(
        far > 20 and most <= 10 for far, most in journeys("Goucher's glider", family, [1, 2], 60)
    )


def test_the_spectre_glider_travels():
    assert all(
        far > 60 and most < 40 for far, most in journeys("SpectreGlider", "spectre", [1, 3], 60)
    )
