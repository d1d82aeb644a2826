import numpy as np
import pytest

from samebits.automata.runtime import simulation
from samebits.automata.scene.automaton_keys import Automaton
from samebits.exact.fnv import fnv1a
from tests.support import soup, world

AUTOMATA = [{"rule": "W30"}, soup(), {"rule": "Ant RL"}, soup("B2/S/C3")]


def bump(array, index):
    array[index] ^= 1


CHANGES = {
    "generation": lambda s: setattr(s, "generation", s.generation + 1),
    "a cell": lambda s: bump(s.fields[0].cells, 17),
    "an age": lambda s: bump(s.fields[0].ages, 17),
    "a cell of the second field": lambda s: bump(s.fields[1].cells, -1),
    "an age of the second field": lambda s: bump(s.fields[1].ages, -1),
    "the cursor": lambda s: setattr(s.automata[0].form_state, "line", 0),
    **{
        f"the ant's {name}": lambda s, name=name: bump(getattr(s.ants[0], name), 0)
        for name in ["x", "y", "tile", "heading", "state"]
    },
    "steps_per_gen": lambda s: setattr(s.automata[2], "settings", Automaton(steps_per_gen=2)),
    "being off": lambda s: setattr(s.automata[1], "settings", Automaton(enabled=False)),
    "the neighbourhood": lambda s: setattr(s.automata[1], "neighbours", "edge"),
    "an automaton's field": lambda s: setattr(s.automata[1], "field", 1),
    "a rule": lambda s: setattr(s.automata[1], "rule", s.automata[0].rule),
    "the automata's order": lambda s: s.automata.reverse(),
}


@pytest.mark.parametrize("piece", CHANGES)
def test_each_piece_of_state_moves_the_hash(piece):
    ours = world(*AUTOMATA).step(3)
    hashes = ours.hash, ours.cells_hash
    CHANGES[piece](ours._simulation.state)
    assert ours.hash != hashes[0]
    assert (ours.cells_hash != hashes[1]) == piece.startswith("a cell")


def test_the_tiling_moves_the_hash_even_of_empty_cells():
    tilings = [
        {},
        {"family": "hex"},
        {"size": (10, 12)},
        {"boundary": "wrap"},
        {"boundary": "live"},
    ]
    worlds = [world({"rule": "Life"}, **tiling) for tiling in tilings]
    assert len({each.cells_hash for each in worlds}) == 1
    assert len({each.hash for each in worlds}) == len(tilings)


def test_the_hash_has_the_documented_layout():
    ant = world({"rule": "Ant RL", "start": {"ants": [[0, 0, 0]]}}, size=(2, 1)).step()
    header = b"tiling square 2 1 dead\ngeneration 1\nfields 1\nautomaton 0 edge 1 Ant RL\n"
    assert int(ant.hash, 16) == fnv1a(header + b"memory 1 0 0 1 0\n\n" + bytes([1, 0, 1, 0]))


def test_spelling_does_not_move_the_hash():
    first = world(soup("B3/S23V"), family="square", title="a")
    second = world(soup("23/3", neighbours="edge"), family="4.4.4.4", figure={"width": 5})
    assert first.hash == second.hash


def test_fields():
    assert len(world(*AUTOMATA).fields) == 2
    apart = world(soup(), {"rule": "Ant RL", "field": "own"}).step(9)
    assert np.array_equal(apart.fields[0], world(soup()).step(9).cells)
    assert np.array_equal(apart.fields[1], world({"rule": "Ant RL"}).step(9).cells)
    assert apart.population == sum(np.count_nonzero(field) for field in apart.fields)
    assert len(world(soup("/2/3", field="a"), soup("/1/3", field="a")).fields) == 1


def test_a_soup_depends_on_its_seed_and_nothing_around_it():
    alone = world(soup()).cells
    assert not np.array_equal(world(soup(), seed=1).cells, alone)
    assert np.array_equal(world(soup("HighLife"), title="Another").cells, alone)
    assert np.array_equal(world(soup("/2/3", 0.2), soup()).fields[1], alone)
    twins = world(soup(), soup("/2/3")).fields
    assert np.array_equal(twins[0], alone)
    assert not np.array_equal(twins[1], alone)
    named = world(soup(name="a")).cells
    assert np.array_equal(world(soup("/2/3"), soup(name="a")).fields[1], named)
    assert world(soup(chance=0.35), size=(500, 500)).population == pytest.approx(87_500, abs=1000)


def test_starts():
    patch = world({"rule": "/2/4", "start": {"random": 1, "size": [2, 3], "state": 3}}).cells
    assert np.argwhere(patch == 3).tolist() == [[y, x] for y in (4, 5, 6) for x in (5, 6)]
    assert world({"rule": "Ant RL", "start": "empty"}).step(5).population == 0
    kagome = world({"rule": "Life", "start": {"cells": [[2, 1, 2]]}}, family="kagome")
    assert np.argwhere(kagome.cells.reshape(10, 3, 12)).tolist() == [[1, 2, 2]]


def test_stretches_change_nothing_and_an_interrupted_step_is_undone(monkeypatch):
    wanted = world(*AUTOMATA).step(600).hash
    monkeypatch.setattr(simulation, "_STRETCH_COST", 1_000_000)
    ours, reports = world(*AUTOMATA), []
    before = ours.hash

    def interrupt(_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        ours._simulation.step(600, interrupt)
    assert ours.hash == before
    ours._simulation.step(600, reports.append)
    assert ours.hash == wanted
    assert sum(reports) == 600 > len(reports) > 5
