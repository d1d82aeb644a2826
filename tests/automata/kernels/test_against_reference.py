import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from samebits.automata.kernels.cpu.lattice import lattice_runner, plane_runner
from tests.reference import automata as reference
from tests.shapes import graph
from tests.support import BOUNDARIES, TILINGS, soup, world

# One cell, single lines, odd heights, and widths on either side of a vector and of a strip.
SIZES = [(1, 1), (2, 1), (1, 3), (7, 5), (64, 2), (65, 3), (131, 2)]


def counting(rng, family, size, boundary, states):
    kind = rng.choice(["edge", "touch"])
    neighbours = getattr(graph(family, *size), kind)
    possible = range(max(map(len, neighbours)) + 1)
    born, stay = ({n for n in possible if rng.random() < 0.45} for _ in "bs")
    b, s = ("".join(f"{n}," for n in half) for half in (born, stay))
    automaton = soup(f"B{b}/S{s}/C{states}", neighbours=kind)
    return automaton, reference.Counting(born, stay, states, neighbours, boundary)


def ants(rng, family, size, boundary, colours, moods=0):
    land = graph(family, *size)
    even = all(len(sides) % 2 == 0 for sides in land.edge)
    turns = rng.choices(["L", "R", "L2", "R2", "U"] + ["N"] * even, k=colours)
    placed = [
        (c, rng.randrange(len(land.edge[c]))) for c in rng.choices(range(len(land.edge)), k=3)
    ]
    tiles = len(land.edge) // size[0] // size[1]
    entries = [[c % size[0], c // size[0] // tiles, c // size[0] % tiles, h] for c, h in placed]
    rule, table = "Ant " + "".join(turns), reference.ant_table(turns)
    if moods:
        table = [
            [(rng.randrange(colours), rng.choice(turns), rng.randrange(moods)) for _ in turns]
            for _ in range(moods)
        ]
        rule = "Turmite " + "/".join(",".join("{}{}{}".format(*e) for e in row) for row in table)
    automaton = {"rule": rule, "start": {"ants": entries, "random": 0.3}}
    return automaton, reference.Turmites(table, placed, land, boundary)


def turmites(rng, family, size, boundary, colours):
    return ants(rng, family, size, boundary, colours, moods=3)


def elementary(rng, size, boundary):
    number = rng.randrange(256)
    return soup(f"W{number}"), reference.Elementary(number, size[0], boundary)


def check(pairs, steps, cuts, **tiling):
    """Gives whether anything changed, so that a test can show that it was not trivial."""
    automata = [a | {"steps_per_gen": n} for (a, _), n in zip(pairs, steps, strict=True)]
    ours = world(*automata, **tiling)
    start = ours.cells.ravel()
    twins = [(twin, n) for (_, twin), n in zip(pairs, steps, strict=True)]
    cells, ages = reference.run(start, twins, sum(cuts))
    for cut in cuts:
        ours.step(cut)
    assert ours.cells.ravel().tolist() == cells, (automata, tiling)
    assert ours.ages.ravel().tolist() == ages, (automata, tiling)
    return cells != start.tolist() and len(set(cells)) > 1


@pytest.mark.sample(4, rest="slow")
@pytest.mark.parametrize("family", TILINGS)
@pytest.mark.parametrize("boundary", BOUNDARIES)
@pytest.mark.parametrize("make", [counting, ants, turmites])
def test_random_rules(family, boundary, make):
    rng, lively = random.Random(family + boundary), 0
    for size in SIZES:
        for states in (2, rng.choice([3, 4, 7, 256 if make is counting else 12])):
            pair = make(rng, family, size, boundary, states)
            steps = [1 if make is counting else 17]
            lively += check([pair], steps, [1, 6], family=family, size=size, boundary=boundary)
    assert lively >= 5


@pytest.mark.sample(5, rest="slow")
@pytest.mark.parametrize("boundary", BOUNDARIES)
@pytest.mark.parametrize("width", [62, 63, 496, 497, 511, 512, 513, 1030])
@pytest.mark.parametrize("family", ["square", "triangle"])
def test_lines_that_fill_all_eight_strips(family, width, boundary):
    pair = counting(random.Random(width), family, (width, 3), boundary, 2)
    assert check([pair], [1], [5], family=family, size=(width, 3), boundary=boundary)


@pytest.mark.parametrize("boundary", BOUNDARIES)
def test_every_elementary_rule(boundary):
    for number in range(256):
        size = (number % 9 + 1, 6)
        pair = soup(f"W{number}"), reference.Elementary(number, size[0], boundary)
        check([pair], [number % 2 + 1], [2, 5], size=size, boundary=boundary)


@given(
    st.randoms(use_true_random=True),
    st.sampled_from(TILINGS),
    st.sampled_from(BOUNDARIES),
    st.lists(st.sampled_from(["counting", "ants", "rows"]), min_size=1, max_size=3),
    st.lists(st.sampled_from([0, 1, 2, 7, 64, 254, 255, 256, 300]), min_size=1, max_size=2),
)
def test_shared_fields_and_ages_however_a_run_is_cut(rng, family, boundary, kinds, cuts):
    family = "square" if "rows" in kinds else family
    size = (5, 9) if family == "square" else (2, 3)
    makers = {
        "counting": lambda: counting(rng, family, size, boundary, 2),
        "ants": lambda: ants(rng, family, size, boundary, 2),
        "rows": lambda: elementary(rng, size, boundary),
    }
    pairs, steps = [makers[kind]() for kind in kinds], rng.choices([1, 1, 2, 3], k=len(kinds))
    check(pairs, steps, cuts, family=family, size=size, boundary=boundary)


@pytest.mark.parametrize("cuts", [[254], [255], [256], [300], [100, 200], [260, 3], [3, 128, 129]])
@pytest.mark.parametrize(("stay", "states"), [("23", 2), ("345", 4)])
def test_old_and_young_cells_together(cuts, stay, states):
    size, born = (24, 20), 5 - int(stay[0])
    twin = reference.Counting(
        {born}, set(map(int, stay)), states, graph("square", *size).touch, "wrap"
    )
    assert check(
        [(soup(f"B{born}/S{stay}/C{states}"), twin)], [1], cuts, size=size, boundary="wrap"
    )


@pytest.mark.parametrize("family", ["square", "hex", "3.3.3.3.6"])
@pytest.mark.parametrize("boundary", BOUNDARIES)
@pytest.mark.parametrize("states", [2, 5])
def test_threads_and_bands(family, boundary, states, monkeypatch):
    monkeypatch.setattr(plane_runner, "BAND_BYTES", 1)
    monkeypatch.setattr(plane_runner, "MIN_BYTES_PER_THREAD", 1)
    size = (3, 141)
    for threads in (1, 2, 32):
        pair = counting(random.Random(threads), family, size, boundary, states)
        check([pair], [1], [11], family=family, size=size, boundary=boundary, threads=threads)


@pytest.mark.parametrize("family", ["square", "hex", "4.6.12"])
@pytest.mark.parametrize("boundary", BOUNDARIES)
def test_circuits_for_tables_of_counts(family, boundary, monkeypatch):
    monkeypatch.setattr(lattice_runner, "CIRCUIT_COST", 0)
    rng, lively = random.Random(family + boundary), 0
    for states, size, cuts in [(3, (67, 3), [9]), (4, (4, 4), [270, 9]), (11, (3, 9), [8, 1, 30])]:
        pair = counting(rng, family, size, boundary, states)
        lively += check([pair], [1], cuts, family=family, size=size, boundary=boundary)
    assert lively


def test_ages_of_rows_that_were_written_long_ago():
    pair = soup("W30"), reference.Elementary(30, 7, "wrap")
    assert check([pair], [1], [400], size=(7, 500), boundary="wrap")


def test_ages_far_from_an_ant():
    size = (3, 600)
    for boundary in ("dead", "wrap"):
        pair = ants(random.Random(7), "square", size, boundary, 2)
        assert check([pair], [1], [20, 40], size=size, boundary=boundary)


@pytest.mark.parametrize("boundary", ["dead", "wrap"])
def test_a_large_world_on_real_threads_equals_numpy(boundary):
    worlds = [world(soup(), size=(2100, 1501), boundary=boundary, threads=n) for n in (1, 2, 32)]
    cells = worlds[0].cells
    for _ in range(70):
        padded = np.pad(cells, 1, "wrap" if boundary == "wrap" else "constant")
        rows = padded[:-2] + padded[1:-1] + padded[2:]
        total = rows[:, :-2] + rows[:, 1:-1] + rows[:, 2:]
        cells = ((total == 3) | (total == 4) & (cells == 1)).astype(np.uint8)
    assert len({each.step(70).hash for each in worlds}) == 1
    assert np.array_equal(worlds[2].cells, cells)
