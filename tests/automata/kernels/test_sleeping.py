"""Rows that are skipped while they repeat, against runs that are cut too short for any to be."""

import pytest

from samebits.automata.kernels.cpu.lattice import lattice_runner, plane_runner
from tests.support import BOUNDARIES, world

PATCH = {"random": 0.4, "size": [12, 12], "at": [4, 40]}
STARTS = [
    ("square", "Life", {"rle": "bo$2bo$3o!", "at": [0, 170]}),  # it wakes the band below
    ("square", "Life", {"rle": "3o$o$bo30$b2o$2o$bo120$bo$2bo$3o!", "at": [9, 4]}),  # three apart
    ("square", "Life", {"rle": "10o!"}),  # its period of 15 divides no pass
    ("square", "Life", {"apgcode": "xp3_co9nas0san9oczgoldlo0oldlogz1047210127401"}),
    ("square", "B3/S12345", PATCH),
    ("square", "B017/S01", PATCH),
    ("square", "Snowflakes", {"random": 0.35}),
    ("square", "Critters", PATCH),
    ("square", "JACA +B3/S23 -B36/S23 blast 2", PATCH),
    ("square", "ForestFire 0.000002/0.01", "empty"),
    ("hex", "B2/S34", {"random": 0.3}),
    ("3.6.3.6", "B4/S23/C4", PATCH),
    ("triangle", "GH 4/1", {"cells": [[9, 3]]}),
]


@pytest.mark.parametrize(("family", "rule", "start"), STARTS, ids=lambda value: str(value)[:20])
def test_sleeping_changes_no_cell_and_no_age(family, rule, start, monkeypatch):
    monkeypatch.setattr(
        plane_runner.PlaneRunner, "plan", lambda _, steps, threads: (threads, 50, min(steps, 24))
    )
    monkeypatch.setattr(lattice_runner, "CIRCUIT_COST", 0)
    for boundary, steps, threads in zip(BOUNDARIES, (601, 744, 290), (1, 2, 3), strict=True):
        keys = {"family": family, "size": (32, 400), "boundary": boundary}
        whole, cut = (
            world({"rule": rule, "start": start}, threads=n, **keys) for n in (threads, 1)
        )
        for done in range(0, steps, 23):
            cut.step(min(23, steps - done))
        assert whole.step(steps).hash == cut.hash


def test_a_settled_world_sleeps(monkeypatch):
    works, step_bands = [], plane_runner.step_bands
    monkeypatch.setattr(
        plane_runner, "step_bands", lambda *args: works.append(args[1]) or step_bands(*args)
    )
    world({"rule": "Life", "start": {"rle": "4o!"}}, size=(300, 300)).step(1000)
    assert works[-1].changed.max() == 0
