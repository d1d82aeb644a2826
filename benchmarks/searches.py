"""The Life hunt against python-lifelib, and the rate of every other search.

lifelib compiles C++, so LIFELIB_PYTHON names a Python in which it is installed.
"""

import json
import os
from itertools import count
from pathlib import Path

import samebits
from benchmarks.measuring import ROOT, output, race, report, timed
from samebits.search import interface, settings
from samebits.search.rule_space import RuleSpace
from samebits.search.soups import OpenSoups

SOUPS, PEERS_SOUPS = 20_000, 1000
OTHERS = [
    {"kind": "hunt", "tiling": "hex", "rule": "B2/S34", "soups": 20_000},
    {"kind": "hunt", "tiling": "3.6.3.6", "soups": 200},
    {"kind": "ants", "colours": 8},
    {"kind": "collide", "objects": ["xq4_153", "xq4_6frc"]},
    {"kind": "pile", "grains": 1_000_000},
    {"kind": "mover", "rings": 10_000},
    {"kind": "evolve", "tries": 4000},
    {"kind": "explore", "tries": 1000},
]


def rle(cells) -> str:
    live, (width, height) = (
        {(x, y) for x, y, *_ in cells},
        [max(c[i] for c in cells) + 1 for i in (0, 1)],
    )
    return (
        "$".join("".join("bo"[(x, y) in live] for x in range(width)) for y in range(height)) + "!"
    )


def main(folder: Path) -> None:
    numbers = count()

    def search(keys: dict, threads: int | None = None) -> list[dict]:
        return samebits.run_search(keys, folder / f"{next(numbers)}.sqlite", threads=threads)

    hunt = {"kind": "hunt", "soups": SOUPS}
    if python := os.environ.get("LIFELIB_PYTHON"):
        soups = OpenSoups(RuleSpace.of("square", "Life"), settings.HuntSettings())
        starts = {own["name"]: own["scene"]["automata"][0]["start"] for own in search(hunt)}
        objects = [(name, rle(own["cells"])) for name, own in starts.items() if "cells" in own]
        given = [[rle(soups.soup(i).tolist()) for i in range(PEERS_SOUPS)], objects]
        (folder / "soups.json").write_text(json.dumps(given))
        script = ROOT / "benchmarks" / "peers" / "lifelib_soups.py"
        one, every, theirs = race(
            timed(lambda: search(hunt, 1), SOUPS),
            timed(lambda: search(hunt), SOUPS),
            lambda: float(output(python, script, folder / "soups.json").split()[-1]),
            rounds=2,
        )
        report("A Life soup, on one thread", one, "python-lifelib", theirs)
        report("The same, on every thread", every, "python-lifelib", theirs)
    else:
        print("| The Life hunt: set LIFELIB_PYTHON to a Python that has python-lifelib | | | |")
    for keys in OTHERS:
        own, (seconds,) = (
            interface.create_search(settings.from_data(keys)),
            race(timed(lambda k=keys: search(k)), rounds=1),
        )
        words = ", ".join(f"{key} {value}" for key, value in keys.items() if key != "kind")
        rate = (
            f"{own.items / seconds:,.0f} {own.noun} a second"
            if own.noun != "digits"
            else f"{seconds:.2f} s"
        )
        print(f"| `{keys['kind']}`: {words} | {rate} | | |", flush=True)
