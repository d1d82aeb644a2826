"""Soups and methuselahs of Life on the open plane, against lifelib's tiles on one thread."""

import json
import os
from pathlib import Path

import samebits
from benchmarks.measuring import output, report
from benchmarks.peers import lifelib_peer
from benchmarks.peers.lifelib_peer import Run
from benchmarks.plane import PATTERNS

SOUPS = [(2048, 0.35, 1000), (512, 0.35, 4000)]
"""The side, the share of live cells, and the generations."""
METHUSELAHS = [("acorn.lif", 5206), ("rabbits.lif", 17332), ("lidka-predecessor.rle", 29056)]
METHUSELAHS += [("justyna.rle", 26458), ("blom.rle", 23314)]
UNTUNED_SOUPS = [(1000, 0.5, 3000)]
UNTUNED_METHUSELAHS = [("iwona.rle", 28786), ("rabbits-relation-17423.rle", 17424)]
ROUNDS = 3


def ours(pattern: Path, generations: int, threads: int) -> Run:
    """`step_seconds` of a fresh process. It includes the ages, which the peer does not keep."""
    command = "samebits", "run", pattern, "--gens", generations, "--json"
    result = json.loads(output("env", f"NUMBA_NUM_THREADS={threads}", *command))
    return Run(result["step_seconds"], result["population"])


def compare(work: str, pattern: Path, generations: int, threads: int = 1) -> None:
    """Report the best time of each side, as they take turns."""
    rounds = [
        (
            ours(pattern, generations, threads),
            lifelib_peer.run(lifelib_peer.TILES, pattern, generations),
        )
        for _ in range(ROUNDS)
    ]
    own, theirs = map(min, zip(*rounds, strict=True))
    assert own.population == theirs.population, work
    work = f"{work}, {generations:,} generations" + f", on {threads} threads" * (threads > 1)
    report(work, own.seconds, "lifelib's tiles", theirs.seconds)


def main(folder: Path) -> None:
    pattern = folder / "start.rle"
    for side, chance, generations in SOUPS + UNTUNED_SOUPS:
        tiling = {"size": [side, side], "boundary": "open"}
        soup = {"rule": "Life", "start": {"random": chance}}
        samebits.load({"tiling": tiling, "automata": [soup]}).save(pattern)
        for threads in sorted({1, os.process_cpu_count() or 1} if side == SOUPS[0][0] else {1}):
            compare(f"A soup of {side} x {side}", pattern, generations, threads)
    for name, generations in METHUSELAHS + UNTUNED_METHUSELAHS:
        [source] = PATTERNS.rglob(name)
        samebits.load(source).save(pattern)
        compare(source.stem, pattern, generations)
