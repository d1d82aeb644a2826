"""The patterns that come with Golly, against the fastest algorithm and stride of bgolly.

GOLLY_PATTERNS is the seed of the sample, or `all`. The default sample was kept out of tuning.
"""

import gzip
import json
import os
import random
import re
import statistics
import subprocess
from pathlib import Path
from typing import NamedTuple

from benchmarks.measuring import report
from benchmarks.plane import PATTERNS

GENERATIONS, SAMPLE = 1 << 14, 24
SECONDS = {"sample": 0.6, "all": 20}
"""A pattern is left out if it takes bgolly longer than this, with its loading."""
RULES = PATTERNS.parent / "Rules"
ENDINGS = ".rle", ".lif", ".mc", ".mcl", ".gz"
STRIDES = GENERATIONS, GENERATIONS >> 4, GENERATIONS >> 8
HASHING = "HashLife", "Generations", "JvN", "RuleLoader"
MODES = [
    *((algorithm, stride) for stride in STRIDES for algorithm in HASHING),
    ("QuickLife", GENERATIONS),
    ("Larger than Life", GENERATIONS),
]


class Run(NamedTuple):
    seconds: float
    population: int
    with_loading: float = 0


def first_generation(pattern: Path) -> int:
    data = pattern.read_bytes()
    data = gzip.decompress(data) if data[:2] == b"\x1f\x8b" else data
    found = re.search(rb"(?m)^(?:#CXRLE.*Gen=|#G )(\d+)", data)
    return int(found[1]) if found else 0


def golly(pattern: Path, algorithm: str, stride: int, limit: float) -> Run | None:
    """The time between its own stamps around the stepping. None if it refuses or takes too long."""
    last = first_generation(pattern) + GENERATIONS
    options = "-a", algorithm, "-s", f"{RULES}/", "-M", 2048, "-b", "-m", last, "-i", stride
    command = list(map(str, ("bgolly", *options, pattern)))
    try:
        done = subprocess.run(command, capture_output=True, text=True, timeout=limit)
    except subprocess.TimeoutExpired:
        return None
    lines = re.findall(r"^(\d[\d.e-]*) (?:pop )?([\d,]+)$", done.stdout, re.M)
    if done.returncode or len(lines) < 4 or int(lines[-2][1].replace(",", "")) != last:
        return None
    stamps = [float(stamp) for stamp, _ in lines]
    stepping = sum(stamps[2::2]) - sum(stamps[1:-1:2])
    return Run(stepping, int(lines[-1][1].replace(",", "")), stamps[-1])


def best_of_golly(pattern: Path, limit: float) -> tuple[Run, tuple[str, int]] | None:
    """Try every mode, each for no longer than the best so far took."""
    runs = []
    for mode in MODES:
        if run := golly(pattern, *mode, limit):
            runs.append((run, mode))
            limit = min(limit, 1.2 * run.with_loading + 0.02)
    return min(runs, default=None)


def ours(pattern: Path, generations: int) -> Run | None:
    """`step_seconds` of a fresh process on one thread. None if we refuse the pattern."""
    command = ["samebits", "run", str(pattern), "--gens", str(generations), "--json"]
    settings = {"SAMEBITS_RULES": str(RULES), "NUMBA_NUM_THREADS": "1"}
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | settings)
    if done.returncode:
        return None
    result = json.loads(done.stdout)
    return Run(result["step_seconds"], int(result["population"]))


def chosen(seed: str) -> list[Path]:
    found = sorted(path for path in PATTERNS.rglob("*") if path.suffix in ENDINGS)
    return found if seed == "all" else sorted(random.Random(int(seed)).sample(found, SAMPLE))


def main(folder: Path) -> None:
    seed, ratios = os.environ.get("GOLLY_PATTERNS", "3"), []
    patterns = chosen(seed)
    for pattern in patterns:
        best = best_of_golly(pattern, SECONDS["all" if seed == "all" else "sample"])
        if best is None or (run := ours(pattern, GENERATIONS)) is None:
            continue
        theirs, (algorithm, stride) = best
        assert run.population == theirs.population, pattern
        report(pattern.name, run.seconds, f"{algorithm} by {stride:,}", theirs.seconds)
        ratios.append(theirs.seconds / run.seconds)
    work = f"{len(ratios)} of {len(patterns)} of Golly's patterns, {GENERATIONS:,} generations"
    for name, ratio in (("median", statistics.median(ratios)), ("worst", min(ratios))):
        print(f"| {work}: the {name} | | bgolly | {ratio:.2f} |")
