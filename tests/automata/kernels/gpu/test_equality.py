"""The GPU against the CPU, which the other tests hold to the references."""

from itertools import pairwise

import pytest

import samebits
from samebits.automata.kernels.gpu.fields import DeviceField
from tests.automata.runtime.test_commands import LOG
from tests.support import BOUNDARIES, gpu, soup

LATTICES = ["square", "hex", "triangle", "3.6.3.6", "4.8.8", "3.4.6.4", "3.3.3.3.6"]
LATTICES += ["laves-4.6.12", "lizard", "k3-017"]
LANDS = [{"family": f, "cells": 330, "boundary": b} for f in LATTICES for b in BOUNDARIES]
LANDS += [
    {"family": f, "cells": 330, "boundary": b}
    for f in ("pinwheel", "spectre")
    for b in ("dead", "live")
]
SQUARES = [{"size": size, "boundary": b} for size in ([98, 4], [2, 6]) for b in BOUNDARIES]
ANY = {"random": 0.7, "state": "any"}
TABLE = """@RULE T
@TABLE
n_states:3
neighborhood:hexagonal
symmetries:rotate3
var a={0,1,2}
var b={a}
var c={a}
var d={a}
var e={a}
var f={a}
a,1,b,c,2,d,e,b
a,0,0,b,c,d,f,1
"""


def both(scene):
    return [samebits.load(scene, backend=backend) for backend in ("cpu", "gpu")]


def agree(scene, folder, stops=(1, 2, 13, 60, 180)):
    """Gives whether the world was still changing after its second stop."""
    adapter, (cpu, ours), seen = gpu(), both(scene), set()
    for last, stop in pairwise((0, *stops)):
        before, steps = adapter.dispatches, stop - last
        assert (ours.step(steps).generation, ours.hash) == (cpu.step(steps).generation, cpu.hash), (
            scene
        )
        assert adapter.dispatches - before >= steps
        seen.add(ours.cells_hash)
    assert (ours.backend, cpu.backend) == (f"gpu ({adapter.name})", "cpu")
    for name, world in (("cpu", cpu), ("gpu", ours)):
        world.save(folder / f"{name}.json")
    assert (folder / "cpu.json").read_text() == (folder / "gpu.json").read_text()
    return len(seen) > 2


@pytest.mark.parametrize(
    "automaton",
    [
        soup("B2,5,17/S2,3,4,9,16"),
        soup("B03/S12V"),
        soup("B2/S345/C5"),
        {"rule": "Cyclic 5/1", "start": ANY},
        {"rule": "JACA +B2/S123 -B2/S234 blast 1", "start": ANY | {"random": 0.1}},
        soup("ForestFire 0.1/0.01"),
        {"rule": "Hodgepodge 200/3/3/28", "start": ANY},
        soup("R2,C0,M1,S3..9,B4..7,NM"),
        {"rule": "Lenia R=3,T=9,b=1,m=0.3,s=0.06", "start": ANY},
        {"rule": "Sandpile", "start": {"random": 0.1, "state": 500}},
    ],
    ids=lambda automaton: automaton["rule"],
)
@pytest.mark.parametrize(
    "every", [pytest.param(5, marks=pytest.mark.slow), pytest.param(1, marks=pytest.mark.thorough)]
)
def test_every_form_on_every_land(automaton, every, tmp_path):
    lands = LANDS[::every]
    lively = sum(agree({"tiling": land, "automata": [automaton]}, tmp_path) for land in lands)
    assert lively > len(lands) // 2


@pytest.mark.sample(3, rest="slow")
@pytest.mark.parametrize(
    "rule",
    [
        "B36/S125",
        "B2-a/S12",
        "B2ac3i/S1e2-a/C5",
        "Critters",
        "JvN29",
        TABLE,
        "R3,C4,S4-9,12,B5-7,NC",
    ],
)
def test_the_forms_for_squares(rule, tmp_path):
    lands = SQUARES + [{"family": "hex", "cells": 99, "boundary": "wrap"}] * (rule == TABLE)
    assert sum(
        agree({"tiling": land, "automata": [{"rule": rule, "start": ANY}]}, tmp_path)
        for land in lands
    )


@pytest.mark.parametrize(
    "rule", ["Life", "ForestFire 0.1/0.01", "Lenia R=3,T=9,b=1,m=0.3,s=0.06", TABLE]
)
def test_asynchronous_updating(rule, tmp_path):
    odd = {"family": "hex", "size": [35, 5], "boundary": "wrap"}
    automata = [{"rule": rule, "start": ANY, "update_chance": 0.6}]
    for land in [odd, *[LANDS[0], LANDS[-1]] * (rule != TABLE)]:
        assert agree({"tiling": land, "automata": automata}, tmp_path, (1, 2, 13))


@pytest.mark.parametrize("width", [1, 31, 32, 33, 64, 65, 129])
def test_lines_on_either_side_of_a_word(width, tmp_path):
    for family, boundary in (("square", "wrap"), ("square", "live"), ("hex", "wrap")):
        tiling = {"family": family, "size": [width, 5], "boundary": boundary}
        automata = [soup("B1356/S0247"), {"rule": "Lenia R=3,m=0.3,s=0.1", "start": ANY}]
        assert agree({"tiling": tiling, "automata": automata}, tmp_path, (1, 2, 3, 9))


@pytest.mark.sample(3, rest="slow")
@pytest.mark.parametrize("land", [LANDS[0], LANDS[5], LANDS[9], LANDS[-1]], ids=str)
@pytest.mark.parametrize(
    ("rule", "start"),
    [("Sandpile rain 7 settle", "identity"), ("Sandpile drop 40", {"pile": 3001})],
)
def test_piles(land, rule, start, tmp_path, monkeypatch):
    if land in LANDS[:6]:  # as they settle on a real GPU
        monkeypatch.setattr(gpu(), "is_hardware", True)
    scene, adapter = {"tiling": land, "automata": [{"rule": rule, "start": start}]}, gpu()
    before = adapter.dispatches
    cpu, ours = both(scene)
    assert adapter.dispatches > before
    assert (ours.hash, ours.lost) == (cpu.hash, cpu.lost)
    assert agree(scene, tmp_path, (1, 2, 13, 60))


@pytest.mark.slow
def test_several_automata_scripts_and_reseeding(tmp_path):
    automata = [
        soup(),
        {"rule": "B2-a/S12", "steps_per_gen": 2},
        {"rule": "Critters"},
        soup("ForestFire 0.2/0.01", field="wood"),
        {"rule": "ForestFire 0.2/0.01", "field": "wood"},
    ]
    stages = [
        {"run": [0, 3], "until": {"generations": 5}},
        {"run": [1, 2, 4], "until": {"activity_below": 60, "generations": 9}},
        {"until": {"generations": 20, "repeat": True}},
    ]
    scene = {"tiling": {"size": [40, 22], "boundary": "wrap"}, "automata": automata}
    reseed = [{"mode": "blob", "when": {"generations": 17}}]
    assert agree(scene, tmp_path)
    assert agree(scene | {"script": {"stages": stages, "loop": True}, "reseed": reseed}, tmp_path)


def test_commands_between_runs_and_ants_beside_them():
    adapter = gpu()
    cpu, ours = both({"tiling": {"size": [16, 12]}, "automata": [soup()], "commands": LOG})
    assert ours.step(9).hash == cpu.step(9).hash
    assert ours.backend == f"gpu ({adapter.name}) and cpu (the GPU does not run ants)"


@pytest.mark.parametrize("cuts", [[254], [256], [300, 3], [100, 200]])
@pytest.mark.parametrize("rule", ["Maze", "Star Wars"])
def test_ages_while_the_state_stays_on_the_device(rule, cuts):
    gpu()
    automata = [soup(rule), soup(enabled=False, field="still")]
    cpu, ours = both({"tiling": {"size": [40, 40], "boundary": "wrap"}, "automata": automata})
    for cut in cuts:
        assert isinstance(ours.step(cut)._simulation.state.fields[0].contents.place, DeviceField)
    assert ours.hash == cpu.step(sum(cuts)).hash
    assert ours.ages.max() == 255


@pytest.mark.slow
@pytest.mark.parametrize("rule", ["Life", "Sandpile"])
def test_a_world_of_4096_by_4096(rule):
    """A sandpile has a thread for each cell, which is more groups than a dispatch has in a row."""
    gpu()
    cpu, ours = both({"tiling": {"size": [4096, 4096]}, "automata": [{"rule": rule, "start": ANY}]})
    first = ours.cells_hash
    assert ours.step(2).hash == cpu.step(2).hash
    assert (ours.backend[:5], ours.cells_hash != first) == ("gpu (", True)
    assert "cpu" not in ours.backend


@pytest.mark.sample(2, rest="thorough")
@pytest.mark.parametrize("land", [LANDS[1], LANDS[11], LANDS[-1]], ids=str)
@pytest.mark.parametrize(
    "rules",
    [
        ["B3/S23", "B25/S4", "B1/S"],
        ["B2/S/C4", "Star Wars", "WireWorld"],
        ["SpectreGlider", "Goucher's glider"],
        ["ForestFire 0.2/0.01", "ForestFire 0.1/0.1"],
        ["Lenia R=3,m=0.3,s=0.1"],
        ["R2,C0,M1,S3..9,B4..7,NM"],
        ["Sandpile rain 9 settle"],
    ],
    ids=lambda rules: rules[0],
)
def test_a_batch_steps_in_the_dispatches_of_one_world(land, rules):
    land = land | {"boundary": "dead"} if "Sandpile" in rules[0] else land
    scenes = [
        {"seed": n, "tiling": land, "automata": [{"rule": rules[n % len(rules)], "start": ANY}]}
        for n in range(24)
    ]
    adapter, (cpu, ours) = gpu(), zip(*map(both, scenes), strict=True)
    before = adapter.dispatches
    samebits.step_together(ours, 13)
    assert 13 < adapter.dispatches - before < 24 * 13 * (1 + 5 * ("settle" in rules[0]))
    samebits.step_together(cpu, 13)
    assert [w.step(2).hash for w in ours] == [w.step(2).hash for w in cpu]
    assert len({w.hash for w in ours}) > 12
