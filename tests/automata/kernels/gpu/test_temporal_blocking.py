"""Circuits in workgroup memory against the CPU, which the other tests hold to the references."""

import pytest

from samebits.automata.kernels.gpu import temporal_blocking
from tests.automata.kernels.gpu.test_equality import ANY, TABLE, both
from tests.support import gpu

TWO_STATE_TABLE = """@RULE T
@TABLE
n_states:2
neighborhood:vonNeumann
symmetries:none
0,1,0,0,0,1
0,0,1,1,0,1
1,0,0,0,1,0
1,1,1,0,0,0
1,1,1,1,1,0
"""


@pytest.fixture
def blocked_steps(monkeypatch):
    """Lets small worlds be stepped in blocks, and lists how many steps each call takes."""
    gpu()
    calls, step = [], temporal_blocking.BlockStepper.step
    monkeypatch.setattr(temporal_blocking, "MIN_SIDE", 0)
    monkeypatch.setattr(
        temporal_blocking.BlockStepper,
        "step",
        lambda self, cells, steps: (calls.append(steps), step(self, cells, steps)),
    )
    return calls


def agree(tiling, automata, steps):
    """A generation has many steps, so that even one that keeps ages takes several passes."""
    automata = [automaton | {"start": ANY, "steps_per_gen": steps} for automaton in automata]
    cpu, ours = both({"tiling": tiling, "automata": automata})
    first = cpu.cells_hash
    assert ours.step(2).hash == cpu.step(2).hash
    assert cpu.cells_hash != first
    assert len(set(cpu.cells.ravel().tolist())) > 1


@pytest.mark.sample(3, rest="slow")
@pytest.mark.parametrize(
    ("rule", "family", "size", "boundary"),
    [
        ("B1356/S0247", "square", [901, 200], "wrap"),
        ("B1357/S02468", "square", [5, 7], "wrap"),
        ("B1356/S0247", "square", [448, 96], "live"),
        ("B1356/S0247", "square", [449, 97], "dead"),
        ("B13/S024", "hex", [833, 199], "wrap"),
        ("B13/S024", "hex", [416, 130], "live"),
        ("B13/S024V", "3.6.3.6", [430, 101], "dead"),
        ("B135/S0246", "3.3.3.3.6", [77, 61], "wrap"),
        ("B135/S0246", "triangle", [500, 99], "wrap"),
        ("Star Wars", "square", [470, 110], "live"),
        ("B2-a/S12", "square", [470, 110], "dead"),
        ("B2ac3i/S1e2-a/C5", "square", [70, 110], "wrap"),
        ("Cyclic 16/1", "hex", [470, 111], "wrap"),
        ("Cyclic 4/1", "square", [90, 70], "dead"),
        ("Cyclic 2/3", "square", [90, 70], "dead"),
        (TWO_STATE_TABLE, "square", [90, 70], "wrap"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_each_kind_of_circuit_and_edge(blocked_steps, rule, family, size, boundary):
    agree({"family": family, "size": size, "boundary": boundary}, [{"rule": rule}], 37)
    assert blocked_steps == [37, 37]


def test_automata_that_take_turns(blocked_steps):
    agree({"size": [64, 64]}, [{"rule": "B1357/S1357"}, {"rule": "Critters"}], 5)
    assert blocked_steps == [5, 5]


@pytest.mark.parametrize("rule", ["ForestFire 0.1/0.01", "JvN29", TABLE], ids=lambda rule: rule[:9])
def test_forms_without_a_circuit_take_single_steps(blocked_steps, rule):
    agree({"size": [40, 40]}, [{"rule": rule}], 5)
    assert blocked_steps == []


def test_more_blocks_than_one_dispatch_holds(blocked_steps, monkeypatch):
    monkeypatch.setattr(gpu(), "max_work", 1)
    agree({"size": [40, 26_300], "boundary": "wrap"}, [{"rule": "B1356/S0247"}], 4)
    assert blocked_steps == [4, 4]


@pytest.mark.parametrize("rule", ["Maze", "Star Wars"])
def test_ages_after_a_long_run(blocked_steps, rule):
    cpu, ours = both({"tiling": {"size": [40, 40]}, "automata": [{"rule": rule, "start": ANY}]})
    assert (ours.step(300).hash, ours.ages.max()) == (cpu.step(300).hash, 255)
    assert max(blocked_steps) > 1
