"""lifelib's tiles and its HashLife, compiled by g++ from the headers in python-lifelib."""

import importlib.util
from functools import cache
from pathlib import Path
from typing import NamedTuple

from benchmarks.measuring import ROOT, output

TILES, HASHLIFE = "tiles", "HashLife"
"""Its engines. The tiles take only even counts of generations."""
POPULATION_MODULUS = (1 << 30) + 3
"""Its HashLife counts cells modulo this prime."""
SOURCE = Path(__file__).with_suffix(".cpp")


class Run(NamedTuple):
    seconds: float
    population: int


@cache
def program() -> Path:
    """Compile the peer for this processor, unless that was done since its source changed."""
    spec = importlib.util.find_spec("lifelib")
    if not (spec and spec.submodule_search_locations):
        raise SystemExit("this benchmark needs python-lifelib: install the dev extra")
    path = ROOT / "build" / "lifelib_peer"
    if not path.exists() or path.stat().st_mtime < SOURCE.stat().st_mtime:
        path.parent.mkdir(exist_ok=True)
        options = "-O3", "-march=native", f"-DPOPULATION_MODULUS={POPULATION_MODULUS}"
        output("g++", *options, "-I", *spec.submodule_search_locations, SOURCE, "-o", path)
    return path


def run(engine: str, pattern: Path, generations: int, stride: int = 0) -> Run:
    """Step an .rle or .mc file of Life in a new process. The time leaves out loading.

    HashLife takes `stride` generations at a time, or all at once.
    """
    seconds, population = output(
        program(), engine, pattern, generations, stride or generations
    ).split()
    return Run(float(seconds), int(population))
