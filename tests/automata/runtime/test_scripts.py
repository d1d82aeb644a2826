import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import samebits
from samebits import InputError
from tests.reference import streams
from tests.support import soup, world

STILL = "B/S012345678"
TORUS = {"size": (16, 12), "boundary": "wrap", "seed": 2}


def first_generation(holds):
    """When something first holds of Life's states so far, found by looking at each."""
    ours = world(soup(), **TORUS)
    states = [ours.cells, ours.step().cells]
    while not holds(states):
        states.append(ours.step().cells)
    return ours


@pytest.mark.parametrize(
    ("until", "holds"),
    [
        ({"generations": 7}, lambda s: len(s) == 8),
        ({"population_below": 30}, lambda s: s[-1].sum() < 30),
        ({"population_above": 50, "generations": 99}, lambda s: s[-1].sum() > 50),
        ({"activity_below": 20}, lambda s: (s[-1] != s[-2]).sum() < 20),
        ({"activity_above": 40}, lambda s: (s[-1] != s[-2]).sum() > 40),
        ({"repeat": True}, lambda s: any(np.array_equal(s[-1], old) for old in s[:-1])),
    ],
)
def test_a_stage_ends_in_the_first_generation_that_its_trigger_holds(until, holds):
    twin = first_generation(holds)
    stages = [{"run": [0], "until": until}, {"run": [1]}]
    ours = world(
        soup(), {"rule": "B012345678/S012345678"}, script={"stages": stages}, **TORUS
    ).step(twin.generation)
    assert ours.cells_hash == twin.cells_hash
    assert ours.population < ours.step().population == 16 * 12


def test_a_repeat_is_seen_only_within_its_reach():
    glider = {"rule": "Life", "start": {"rle": "bo$2bo$3o!"}}
    for reach, period in ((23, 24), (24, 1)):
        script = {"stages": [{"until": {"repeat": reach}}]}
        assert world(glider, size=(6, 6), boundary="wrap", script=script).period()[1] == period


@pytest.mark.parametrize(
    ("first", "generations"),
    [
        ({"rule": "W30"}, 9),
        ({"rule": "Layer 2/1"}, 6),
        ({"rule": "Sandpile", "start": {"cells": [[5, 5]], "state": 16}}, 3),
    ],
)
def test_done(first, generations):
    stages = [{"run": ["first"], "until": {"done": True}}, {"run": ["flood"]}]
    flood = {"rule": "B012345678/S", "name": "flood", "field": "own"}
    ours = world(first | {"name": "first"}, flood, script={"stages": stages})
    assert not ours.step(generations).fields[1].any()
    assert ours.step().fields[1].all()


def test_a_script_loops_or_stops():
    stages = [{"run": [k], "until": {"generations": n}} for k, n in ((0, 3), (1, 2))]
    automata, twin = (soup(), {"rule": "HighLife"}), world(soup(), **TORUS)
    ends = [
        twin.change(rule="Life").step(3).change(rule="HighLife").step(2).cells_hash for _ in "abc"
    ]
    for loop, end in ((True, ends[-1]), (False, ends[0])):
        assert (
            world(*automata, script={"stages": stages, "loop": loop}, **TORUS).step(15).cells_hash
            == end
        )


@pytest.mark.parametrize("mode", ["rain", "toggle"])
def test_reseeding_draws_as_the_manual_says(mode):
    policy = {"mode": mode, "chance": 0.3, "when": {"generations": 4}}
    ours = world(soup(STILL), reseed=[policy], seed=5)
    cells = ours.cells.ravel().astype(bool)
    for firing in range(2):
        assert np.array_equal(ours.step(3).cells.ravel(), cells)
        key = streams.draw(streams.named(5, f"reseed/{mode}/1"), firing)
        chosen = np.array([streams.happens(key, i, 0.3) for i in range(cells.size)])
        new = cells ^ chosen if mode == "toggle" else cells | chosen
        assert np.array_equal(ours.step().cells.ravel(), new)
        assert np.array_equal(ours.ages.ravel() == 1, new & ~cells)
        cells = new


def test_a_blob_lands_whenever_the_world_has_settled():
    policy = {"mode": "blob", "chance": 1, "radius": 2, "when": {"repeat": True}}
    ours = world({"rule": "B/S"}, family="hex", size=(20, 20), boundary="wrap", reseed=[policy])
    seen = [ours.step().cells for _ in range(7)]
    assert [cells.sum() for cells in seen] == [19, 0, 19, 0, 19, 0, 19]
    assert not np.array_equal(seen[0], seen[2])


def test_progress_is_in_the_hash():
    def after(generations, first):
        script = {"stages": [{"until": {"generations": 9}}] * 2}
        return world(soup(STILL), script=script, generation=first).step(generations).paint(state=0)

    worlds = [after(0, 12), after(3, 9), after(12, 0)]
    assert len({each.cells_hash for each in worlds}) == 1
    assert len({each.hash for each in worlds}) == 3


@pytest.mark.slow
@given(st.lists(st.sampled_from([1, 2, 9, 50, 256, 300]), min_size=2, max_size=3), st.booleans())
def test_however_a_run_is_cut_or_saved(tmp_path_factory, cuts, watchful):
    stages = [
        {"run": [0], "until": {"generations": 20, **({"repeat": 4} if watchful else {})}},
        {"until": {"generations": 7}},
    ]
    keys = {"script": {"stages": stages, "loop": True}, **TORUS}
    keys["reseed"] = [{"mode": "blob", "when": {"generations": 33}, "automaton": 1}]
    automata = soup(), soup("Cyclic 5/1", 1.0)
    ours, path = world(*automata, **keys), tmp_path_factory.mktemp("saved") / "a.json"
    for cut in cuts:
        ours.step(cut)
    ours.save(path)
    assert samebits.load(path).hash == ours.hash


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"script": {"stages": [{"until": {}}]}}, r"stages\[0\]: a trigger needs one of"),
        ({"script": {"stages": [{"run": [1]}]}}, "unknown automaton '1'"),
        ({"script": {"stages": [{"until": {"done": True}}]}}, "is ever done"),
        ({"reseed": [{"mode": "snow", "when": {"repeat": True}}]}, "Valid: "),
        ({"reseed": [{"mode": "rain", "when": {"repeat": True}, "state": 2}]}, "states 0 to 1"),
    ],
)
def test_refusals(keys, message):
    with pytest.raises(InputError, match=message):
        world(soup(), **keys)


def test_scripts_know_of_rules_that_a_command_brings():
    keys = {"reseed": [{"mode": "rain", "when": {"generations": 1}, "state": 3}]}
    assert (
        world(soup(), commands=[{"change": {"rule": "WireWorld"}}], **keys).step().cells.max() == 3
    )
    with pytest.raises(InputError, match=r"reseed\[0\], at generation 1: there is no state 3"):
        world(soup("WireWorld"), **keys).change(rule="Life").step()


def test_a_world_that_will_come_back_to_life_is_not_dead():
    rain = [{"mode": "rain", "when": {"generations": 5}}]
    world({"rule": "Life"}, reseed=rain, claims={"dies": False})
    world({"rule": "ForestFire 1e-6/0"}, claims={"dies": False})
    world({"rule": "ForestFire 0/0.5"}, claims={"dies": True})
    stages = [{"run": [0], "until": {"generations": 9}}, {}]
    for rule, dies in (("B0/S", False), ("B1/S", True)):
        world({"rule": "Life"}, {"rule": rule}, script={"stages": stages}, claims={"dies": dies})
