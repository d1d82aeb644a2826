import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import samebits
from samebits import InputError
from tests.support import cli, run_json, soup, world

GLIDER = "bo$2bo$3o!"
BLINKER = {"rule": "Life", "start": {"rle": "3o!"}}
LOG = [
    {"paint": {"cells": [[1, 1], [2, 1], [3, 1]]}},
    {"step": 3},
    {"add": {"rule": "Brian's Brain", "name": "brain", "start": {"random": 0.3}}},
    {"paste": {"rle": GLIDER, "at": [6, 5]}},
    {"step": 270},
    {"change": {"rule": "B2/S345/C4", "automaton": "brain"}},
    {"paint": {"automaton": 1, "random": 0.5, "size": [5, 5], "state": "any"}},
    {"add": {"rule": "Ant RL", "steps_per_gen": 7}},
    {"step": 5},
    {"remove": 0},
    {"step": 4},
]


def test_painting():
    ours = world(soup("Star Wars", 1.0), size=(4, 3)).paint(size=[2, 2], at=[1, 1], state=0)
    ours.step(0).paint(cells=[[0, 0], [3, 2]], state=[2, 3])
    assert ours.cells.tolist() == [[2, 1, 1, 1], [1, 0, 0, 1], [1, 0, 0, 3]]
    assert ours.paint(state=0).population == 0


def test_a_painted_cell_is_new_and_the_others_keep_their_ages():
    ours = world({"rule": "B/S012345678", "start": {"cells": [[0, 0], [1, 0]]}}, size=(4, 1)).step(
        5
    )
    assert ours.paint(cells=[[1, 0], [2, 0]], state=[0, 1]).ages.tolist() == [[6, 0, 1, 0]]


def test_pasting_is_starting():
    for automaton in (
        {"rule": "Life", "start": {"rle": GLIDER, "at": [2, 3]}},
        {"rule": "Sandpile", "start": {"pile": 900}},
        {"rule": "Layer 2/01", "start": {"cells": [[5, 5]]}},
        {"rule": "Ant RL", "start": {"ants": [[3, 3, 1]]}},
    ):
        pasted = world(automaton | {"start": "empty"}).paste(**automaton["start"])
        assert pasted.step(9).hash == world(automaton).step(9).hash


def test_piles_add_up():
    twice = world({"rule": "Sandpile", "start": {"pile": 300}}).paste(pile=500)
    once = world({"rule": "Sandpile", "start": {"pile": 800}})
    assert (twice.cells_hash, twice.lost) == (once.cells_hash, once.lost)
    assert once.lost + once.cells.sum() == 800 > once.cells.sum()


def test_an_automaton_added_to_a_bare_tiling_is_as_if_it_had_been_there():
    assert world().add(**soup()).step(5).hash == world(soup()).step(5).hash


def test_changing_a_rule_keeps_the_cells_that_it_has_states_for():
    ours = world(soup("Star Wars")).step(4)
    before = ours.cells
    assert np.array_equal(ours.change(rule="Life").cells, before * (before == 1))
    twin = world({"rule": "Life", "start": {"cells": np.argwhere(before.T == 1)}})
    assert ours.step(3).cells_hash == twin.step(3).cells_hash


def test_a_new_rule_brings_its_own_neighbours_and_shares_as_its_states_say():
    ours = world(soup("B2/S/C3V")).change(rule="Life")
    assert ours.hash == world(soup()).hash
    assert ours.change(rule="B1/S1V").hash == world(soup("B1/S1", neighbours="edge")).hash
    assert len(ours.add(rule="Seeds").remove(1).fields) == 1
    assert ours.change(rule="Ant RL").step(9).hash == world(soup("Ant RL")).step(9).hash


def test_lost_grains_outlast_their_sandpile():
    ours = world({"rule": "Sandpile", "start": {"pile": 5000}})
    assert ours.lost == ours.remove().lost > 0


def test_what_is_off_or_removed_leaves_its_cells_to_age():
    off, gone = world(BLINKER).change(enabled=False), world(BLINKER).remove()
    assert len({world(BLINKER).hash, off.hash, gone.hash}) == 3
    for each in (off, gone):
        assert each.step(301).cells_hash == world(BLINKER).cells_hash
        assert each.ages.max() == 255


def test_the_log_replays_what_was_done_in_python(here):
    ours = world(BLINKER, size=(16, 12))
    for command in LOG:
        ((name, given),) = command.items()
        getattr(ours, name)(**given) if isinstance(given, dict) else getattr(ours, name)(given)
    assert ours.hash == world(BLINKER, size=(16, 12), commands=LOG).hash
    for name in ("a.json", "a.png", "a.webp"):
        ours.save(name, trail=9)
        assert samebits.load(name).hash == ours.hash
    assert cli("verify", "a.json", "a.png", "a.webp").stdout.count(": ok") == 3


def test_filmstrips_plots_and_claims_follow_the_log():
    commands = [{"step": 4}, {"paint": {"state": 0}}, {"step": 2}]
    claims = {"dies": 4, "never_reaches_edge": True}
    ours = world(BLINKER, commands=commands, claims=claims)
    looks = {"palette": ["#000000", "#ff0000"], "filmstrip": {"frames": 2}}
    red = [
        (np.asarray(w.picture(**looks))[..., :3] == (255, 0, 0)).all(axis=2).any()
        for w in (world(BLINKER), ours)
    ]
    assert red == [True, False]
    assert ours.picture(plot={}).tobytes() != world(BLINKER).step(6).picture(plot={}).tobytes()
    with pytest.raises(samebits.MismatchError, match="does in generation 4"):
        world(BLINKER, commands=[{"step": 4}, {"paint": {}}, {"step": 2}], claims=claims)


@given(st.lists(st.integers(0, 150), max_size=4))
def test_steps_in_a_row_are_one(cuts):
    whole = world(soup(), commands=[*LOG[:4], {"step": sum(cuts)}])
    assert world(soup(), commands=[*LOG[:4], *({"step": n} for n in cuts)]).hash == whole.hash


def test_a_refused_command_changes_nothing():
    ours = world(BLINKER)
    with pytest.raises(InputError, match="off the grid"):
        ours.paint(cells=[[0, 0], [99, 0]])
    assert ours.add(rule="Seeds", name="a").hash == world(BLINKER).add(rule="Seeds").hash


@pytest.mark.parametrize(
    ("commands", "message"),
    [
        ([{"step": 1, "remove": 0}], r"commands\[0\]: give one of step and remove"),
        ([{"remove": 0}, {"paint": {}}], r"commands\[1\]: paint: there is no automaton"),
        ([{"remove": "lif"}], "Did you mean 'life'"),
        ([{"paint": {"state": 2}}], "has states 0 to 1"),
        ([{"paint": {"cells": [[0, 0]], "state": [1, 1]}}], "needs as many cells"),
        ([{"add": {"rule": "Ant RL", "start": {"ants": [[8, 2]]}}}], "should be .x, y, heading"),
        ([{"paste": {"pile": 5}}], "needs the rule 'Sandpile'"),
        ([{"add": {"rule": "Seeds", "name": "life"}}], "two automata have the name"),
        ([{"change": {"rule": "HexW 6"}}], "needs the hex tiling"),
        ([{"change": {"rule": "Orbium"}}], "cannot take over"),
        ([{"add": {"rule": "Seeds"}}, {"change": {"rule": "Star Wars"}}], "would share"),
    ],
)
def test_refusals(commands, message):
    with pytest.raises(InputError, match=message):
        world(BLINKER | {"name": "life"}, commands=commands)


@pytest.mark.parametrize("seed", range(6))
def test_the_period_is_that_of_the_first_repeat(seed):
    ours, seen = world(soup(), boundary="wrap", size=(8, 8), seed=seed), {}
    found = ours.period()
    while ours.cells_hash not in seen:
        seen[ours.cells_hash] = ours.generation
        ours.step()
    assert found == (seen[ours.cells_hash], ours.generation - seen[ours.cells_hash])
    start = world(soup(), boundary="wrap", size=(8, 8), seed=seed)
    assert (start.period(ours.generation), start.period(ours.generation - 1)) == (found, None)


def test_a_period_includes_what_is_not_in_the_cells(here):
    assert world({"rule": "Margolus BBM"}).period() == (0, 2)
    assert world({"rule": "ForestFire 1e-9/0"}).period(50) is None
    assert world({"rule": "ForestFire 1/1"}).period() == (0, 3)
    assert world({"rule": "Sandpile drop 1 settle"}, size=(1, 1)).period() == (0, 4)
    world({"start": {"rle": GLIDER}}, size=(6, 6), boundary="wrap").save("a.json")
    result = run_json("a.json", "--gens", 3, "--period", 100)
    assert (result["repeats_from"], result["period"], result["generation"]) == (3, 24, 3)
