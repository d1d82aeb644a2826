"""The families that Golly lacks, against numpy. Each peer is first shown to give the same cells."""

from functools import partial
from pathlib import Path

import numpy as np

import samebits
from benchmarks.measuring import race, report, timed
from benchmarks.peers import numpy_rules

SIDE, GENERATIONS, PEERS_STEPS = 1024, 2000, 50
CASES = [
    ("WireWorld", numpy_rules.wireworld),
    ("Cyclic 16/1", numpy_rules.cyclic),
    ("RPS 3/2", numpy_rules.rock_paper_scissors),
    ("GH 3/1", numpy_rules.greenberg_hastings),
    ("Hodgepodge 200/3/3/28", numpy_rules.hodgepodge),
    ("ForestFire 0.01/0.0001", numpy_rules.forest_fire),
    ("SpectreGlider", numpy_rules.spectre_glider),
    ("Goucher's glider", numpy_rules.goucher),
    ("JACA +B3/S23 -B36/S23 blast 2", numpy_rules.jaca),
    ("Margolus Critters", numpy_rules.critters),
    ("Sandpile", numpy_rules.sandpile),
]


def repeated(step, cells, times):
    for _ in range(times):
        cells = step(cells)
    return cells


def main(folder: Path) -> None:
    tiling = {"size": [SIDE, SIDE], "boundary": "wrap"}
    for rule, step in CASES:
        start = {"random": 0.2 if "JACA" in rule else 1, "state": "any"}
        world = samebits.load({"tiling": tiling, "automata": [{"rule": rule, "start": start}]})
        cells, each = world.cells.astype(np.uint8), 1 + (step is numpy_rules.critters)
        if step is not numpy_rules.forest_fire:  # whose draws differ
            assert np.array_equal(repeated(step, cells, 2), world.step(2 * each).cells), rule
        ours = timed(partial(world.step, GENERATIONS), GENERATIONS)
        times = race(ours, timed(partial(repeated, step, cells, PEERS_STEPS), PEERS_STEPS * each))
        report(f"{rule}, a generation", times[0], "numpy", times[1])
    pile = {"rule": "Sandpile", "start": {"pile": 100_000}}
    scene = {"tiling": {"size": [241, 241]}, "automata": [pile]}
    assert samebits.load(scene).population == np.count_nonzero(numpy_rules.pile(100_000))
    times = race(
        timed(partial(samebits.load, scene)), timed(partial(numpy_rules.pile, 100_000)), rounds=3
    )
    report("A pile of 100,000 grains", times[0], "numpy", times[1])
