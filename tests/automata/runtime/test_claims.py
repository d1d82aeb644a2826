import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import samebits
from samebits.automata.runtime.claims.boundary_contact import find_first_contact
from tests.shapes import graph
from tests.support import TILINGS, soup, world

GLIDER = {"start": {"rle": "bo$2bo$3o!"}}
BLINKER = {"start": {"rle": "3o!"}}
DIEHARD = {"start": {"rle": "6bo$2o$bo3b3o!"}}
FLASH = {"rule": "B0/S"}
LONG = {"commands": [{"step": 200}]}


@pytest.mark.parametrize(
    ("automaton", "keys", "claims", "fault"),
    [
        (BLINKER, {}, {"period": 2}, None),
        (BLINKER, {}, {"period": 6}, "it repeats after 2"),
        (BLINKER, {}, {"period": 3}, "does not repeat"),
        (GLIDER, {}, {"period": 4, "displacement": [1, 1]}, None),
        (GLIDER, {}, {"period": 8, "displacement": [2, 2]}, "it repeats after 4"),
        (GLIDER, {}, {"period": 4, "displacement": [1, -1]}, "does not repeat"),
        (GLIDER, {}, {"period": 4, "displacement": [65, 1]}, "as large as the grid"),
        (GLIDER, {"boundary": "wrap"}, {"period": 8, "displacement": [2, -62]}, "after 4"),
        (GLIDER, {"boundary": "wrap"}, {"period": 140, "displacement": [-29, -29]}, "after 4"),
        (GLIDER, {}, {"period": 4}, "does not repeat"),
        (GLIDER, {"boundary": "wrap"}, {"period": 256}, None),
        (
            GLIDER,
            {"boundary": "wrap", "commands": [{"step": 120}]},
            {"period": 4, "displacement": [1, 1]},
            None,
        ),
        (DIEHARD, {}, {"dies": 130}, None),
        (DIEHARD, {}, {"dies": 129}, "it lives on"),
        (DIEHARD, {}, {"dies": 131}, "it is empty before that"),
        (DIEHARD, {}, {"dies": 13 * 10**11}, "it is empty before that"),
        (DIEHARD, LONG, {"dies": 10**15}, "it is empty before that"),
        (BLINKER, {}, {"dies": 10**12}, "it lives on"),
        (GLIDER, {"boundary": "wrap"}, {"dies": 10**12}, "it lives on"),
        (FLASH, {}, {"dies": 10**12}, "it lives on"),
        (FLASH, {}, {"dies": 10**12 + 1}, "it is empty before that"),
        (DIEHARD, LONG, {"dies": True}, None),
        (DIEHARD, LONG, {"dies": False}, "at generation 200 it is dead"),
        (DIEHARD, {}, {"dies": True}, "at generation 0 it lives on"),
        (DIEHARD, {"figure": {"animation": {"frames": 14, "every": 10}}}, {"dies": True}, None),
        (DIEHARD, {"figure": {"filmstrip": {"frames": 2, "every": 130}}}, {"dies": True}, None),
        (FLASH, {}, {"dies": True}, "lives on"),
        (GLIDER, {"commands": [{"step": 100}]}, {"never_reaches_edge": True}, None),
        (GLIDER, LONG, {"never_reaches_edge": True}, "does in generation 117"),
        (GLIDER, LONG, {"never_reaches_edge": False}, None),
        (BLINKER, LONG, {"never_reaches_edge": False}, "never does"),
        (FLASH, {"commands": [{"step": 2}]}, {"never_reaches_edge": True}, "generation 1"),
    ],
)
def test_claims(automaton, keys, claims, fault):
    if fault is None:
        assert world(automaton, size=(64, 64), claims=claims, **keys).generation >= 0
    else:
        with pytest.raises(samebits.MismatchError, match=fault):
            world(automaton, size=(64, 64), claims=claims, **keys)


def test_a_period_needs_the_ants_to_recur_too():
    """On one cell the colour is back after two steps, and the ant's heading only after four."""
    ant = {"rule": "Ant RR"}
    assert world(ant, size=(1, 1), boundary="wrap", claims={"period": 4}).population == 0
    with pytest.raises(samebits.MismatchError, match="does not repeat"):
        world(ant, size=(1, 1), boundary="wrap", claims={"period": 2})


@pytest.mark.parametrize("later", [0, 3])
def test_a_displacement_on_hexagons_is_the_same_from_odd_and_even_rows(later):
    """This glider flies down and to the left, a row in each period."""
    start = {"rule": "B2/S2/C5", "start": {"random": 0.5, "size": [3, 3]}}
    keys = {"family": "hex", "size": (60, 60), "boundary": "wrap", "seed": 16}
    claims = {"period": 3, "displacement": [-2, 1]}
    assert world(start, commands=[{"step": 30 + later}], claims=claims, **keys).population == 9


def test_a_displacement_needs_a_period():
    with pytest.raises(samebits.InputError, match="goes with a period"):
        world(GLIDER, claims={"displacement": [1, 1]})


@given(
    st.sampled_from(TILINGS),
    st.sampled_from(["B1/S", "B2/S23", "B13/S1/C4", "Ant RL", "Ant LRRL"]),
    st.integers(1, 5),
    st.integers(0, 50),
)
def test_the_first_touch_is_that_of_looking_after_every_step(family, rule, steps, seed):
    size = (15, 14)
    rim = [not all(inside for _, inside in row) for row in graph(family, *size).touch]
    automaton = {"rule": rule, "start": {"random": 0.6, "size": [2, 2]}}
    slow, wanted = world(automaton, family=family, size=size, seed=seed), None
    for step in range(40 * steps + 1):
        ants = [row for group in slow._simulation.state.ants for row in group.rows]
        places = [(y * len(rim) // size[1]) + tile * size[0] + x for x, y, tile, *_ in ants]
        if any(rim[i] for i in [*np.flatnonzero(slow.cells), *places]):
            wanted = -(-step // steps)
            break
        slow.step()
    scene = world(
        automaton | {"steps_per_gen": steps}, family=family, size=size, seed=seed
    )._simulation.as_scene()
    assert find_first_contact(scene, 40, 1) == wanted


def test_the_edge_is_watched_between_the_automata_of_one_generation():
    grow, clear = {"rule": "B1/S", "start": {"cells": [[1, 5]]}}, soup("B/S", chance=0)
    with pytest.raises(samebits.MismatchError, match="does in generation 1"):
        world(grow, clear, commands=[{"step": 3}], claims={"never_reaches_edge": True})
