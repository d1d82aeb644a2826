"""Lenia against CAX. That needs JAX, so CAX_PYTHON names a Python in which `cax` is installed."""

import os
from functools import partial
from pathlib import Path

import numpy as np

import samebits
from benchmarks.measuring import ROOT, output, report, timed

STEPS = 50
CASES = [(13, 512, 1), (13, 512, 2), (18, 384, 2), (9, 1024, 2), (36, 512, 2)]
"""The radius, the side and the threads. Only the first two were tuned on."""


def main(folder: Path) -> None:
    if not (python := os.environ.get("CAX_PYTHON")):
        print("| Lenia: set CAX_PYTHON to a Python that has cax | | | |")
        return
    for radius, side, threads in CASES:
        rule = f"Lenia R={radius},T=10,b=1,m=0.15,s=0.015,kn=1,gn=2"
        tiling = {"size": [side, side], "boundary": "wrap"}
        scene = {"tiling": tiling, "automata": [{"rule": rule, "start": {"random": 0.3}}]}
        world = samebits.load(scene, backend="cpu", threads=threads)
        np.save(folder / "start.npy", world.cells.astype(np.float32))
        script = ROOT / "benchmarks" / "peers" / "cax_lenia.py"
        theirs = float(output(python, script, folder, radius, STEPS, threads))
        assert np.abs(world.step().cells - np.load(folder / "first.npy")).max() < 0.002
        ours = min(timed(partial(world.step, STEPS), STEPS)() for _ in range(4))
        work = f"Lenia at R = {radius}, {side} x {side}, a generation on {threads} thread(s)"
        report(work, ours, "CAX", theirs)
