"""Everything, at three sizes, on rules and tilings that no other benchmark uses.

It has no peers. Its rows are ranked by their distance from the memory's bandwidth: the time for a
cell, over that of copying a byte that is not in the cache. So it shows what to look at next.
"""

import os
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np

import samebits
from benchmarks.measuring import shown
from samebits.automata.rules.registry import families, parse

SIZES = (1_000, 60_000, 600_000)
SECONDS = 0.1
RULES = {
    "life-like": "B368/S245",
    "generations": "B34/S12/C5",
    "isotropic": "B2ci3ai4c8/S02ae3eijkq4iz5ar6i7e",
    "larger-than-life": "R3,C3,M1,S9..17,B8..12,NN",
    "cyclic": "Cyclic 7/1",
    "lenia": "Lenia R=4,T=8,b=1,m=0.2,s=0.03",
    "sandpile": "Sandpile rain 20",
}
"""The other families run their last example."""
FIGURES = {
    "still": {},
    "outlined, by age": {"outline": 1, "colour": "age"},
    "trail of 50": {"trail": 50},
    "filmstrip of 6": {"filmstrip": {"frames": 6, "every": 3}},
    "plot of 50 points": {"plot": {}},
}
Row = tuple[str, int, float]


def seconds(work: Callable[[], object]) -> float:
    """The least of a few runs, after one that may compile."""
    times = []
    while len(times) < 2 or (len(times) < 6 and sum(times[1:]) < SECONDS):
        began = time.perf_counter()
        work()
        times.append(time.perf_counter() - began)
    return min(times)


def scene(rule: str, family: str, cells: int) -> dict:
    start = (
        {} if "Ant" in rule or "Turmite" in rule or "Layer" in rule else {"start": {"random": 0.4}}
    )
    return {"tiling": {"family": family, "cells": cells}, "automata": [{"rule": rule, **start}]}


def stepping(cells: int) -> Iterator[Row]:
    for patch in (False, True):
        for family in families().values():
            rule = RULES.get(family.id, family.examples[-1])
            needs = parse(rule)[1].tilings
            if patch and needs:
                continue
            tiling = needs[0] if needs else "ammann-beenker" if patch else "4.8.8"
            load = partial(samebits.load, scene(rule, tiling, cells), backend="cpu")
            yield (
                f"{family.id} on {tiling}: load and step once",
                cells,
                seconds(lambda f=load: f().step()),
            )
            world, count = load(), 40
            yield f"{family.id} on {tiling}: one step", cells, seconds(world.step)
            yield (
                f"{family.id} on {tiling}: a step of {count}",
                cells,
                seconds(partial(world.step, count)) / count,
            )


def saving(cells: int, folder: Path) -> Iterator[Row]:
    for tiling in ("square", "3.4.6.4", "ammann-beenker"):
        world = samebits.load(scene("B368/S245", tiling, cells)).step(50)
        yield f"{tiling}: hash", cells, seconds(lambda own=world: own.hash)
        for kind in ("json", "npy", "geojson", "svg", *["rle", "mc"] * (tiling == "square")):
            path = folder / f"world.{kind}"
            yield f"{tiling}: write .{kind}", cells, seconds(partial(world.save, path))
            if kind not in ("npy", "geojson"):
                yield f"{tiling}: load .{kind}", cells, seconds(partial(samebits.load, path))
        for name, keys in FIGURES.items():
            yield f"{tiling}: {name}", cells, seconds(partial(world.save, folder / "a.png", **keys))
        for kind in ("webp", "gif", "apng"):
            save = partial(world.save, folder / f"a.{kind}", animation={"frames": 5})
            yield f"{tiling}: a frame of .{kind}", cells, seconds(save) / 5


def main(folder: Path) -> None:
    source, target = np.ones((2, 1 << 28), np.uint8)
    byte, times = seconds(partial(np.copyto, target, source)) / len(source), {}
    for cells in SIZES:
        for work, _, spent in (*stepping(cells), *saving(cells, folder)):
            times.setdefault(work, []).append(spent)
    print(f"| Copying a byte | {byte * 1e9:.3f} ns | | | |")
    for work, own in sorted(times.items(), key=lambda row: -row[1][-1])[
        : int(os.environ.get("ROWS", 25))
    ]:
        print(f"| {work} | {' | '.join(map(shown, own))} | {own[-1] / SIZES[-1] / byte:,.0f} |")
