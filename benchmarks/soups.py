"""Hunts: on squares against apgsearch, on two threads, and on other tilings.

APGSEARCH names a folder with apgsearch's source. It is compiled there, once for each rule, with g++
and the headers of python-lifelib.
"""

import os
import shutil
import statistics
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from importlib.util import find_spec
from itertools import count
from pathlib import Path

import samebits
from benchmarks.measuring import ROOT, output, report, timed
from samebits.search.rule_space import RuleSpace
from samebits.search.settings import HuntSettings
from samebits.search.soups import OpenSoups

LIFE = "B3/S23"
RULES = {LIFE: 12_000, "B38/S23": 6000, "B36/S245": 120_000}
"""The soups in one turn, by rule. The engine was tuned on the first, and not on the second.
The third's soups are short, so they show what each costs beside its generations."""
OTHERS = [("3.6.3.6", "B3/S23", 100), ("hex", "B2/S34", 10_000), ("triangle", "B45/S34", 2000)]
COMPARED, COMMONEST, TURNS, ON_TWO_THREADS = 300, 3, 3, 25_000


def built_apgsearch(source: Path, rule: str) -> Path:
    name = rule.replace("/", "").lower()
    if not (program := source / f"built-{name}" / "soups").exists():
        folder, copy = program.parent, partial(shutil.copytree, dirs_exist_ok=True)
        copy(source, folder, ignore=shutil.ignore_patterns("built-*"))
        copy(Path(find_spec("lifelib").origin).parent, folder / "lifelib")
        shutil.copy(ROOT / "benchmarks" / "peers" / "apgsearch_soups.cpp", folder)
        output(sys.executable, "mkparams.py", name, "C1", "false", cwd=folder)
        files = "apgsearch_soups.cpp", "includes/md5.cpp", "includes/happyhttp.cpp"
        output("g++", "-O3", "-march=native", "-std=c++17", *files, "-o", "soups", cwd=folder)
    return program


def compare_censuses(program: Path, rule: str, finds: list[dict]) -> None:
    """Give apgsearch our soups. The two split a few close objects differently, so allow 1%."""
    soups = OpenSoups(RuleSpace.of("square", rule), HuntSettings())
    cells = (soups.soup(index)[:, :2] for index in range(COMPARED))
    text = "\n".join(" ".join(map(str, [len(each), *each.ravel()])) for each in cells)
    done = subprocess.run([program], input=text, capture_output=True, text=True, check=True)
    lines = (line.split() for line in done.stdout.splitlines() if line.startswith("census "))
    theirs = {name: int(found) for _, name, found in lines}
    ours = {find["name"]: find["count"] for find in finds}
    for name in sorted(theirs, key=theirs.get)[-COMMONEST:]:
        assert abs(ours[name] - theirs[name]) <= theirs[name] / 100, (name, ours, theirs)


def report_two_processes(program: Path, soups: int = 8000) -> None:
    """What a second core gives on this machine, to work that shares nothing."""
    one = timed(partial(output, program, soups), soups)()
    with ThreadPoolExecutor(2) as pool:
        two = timed(lambda: list(pool.map(output, [program] * 2, [soups] * 2)), 2 * soups)()
    print(f"| For comparison, apgsearch in two processes | | one process | {one / two:.2f} |")


def main(folder: Path) -> None:
    numbers = count()

    def hunt(soups: int, threads: int = 1, **keys: str) -> list[dict]:
        keys |= {"kind": "hunt", "soups": soups}
        return samebits.run_search(keys, folder / f"{next(numbers)}.sqlite", threads=threads)

    def seconds(soups: int, threads: int = 1, **keys: str) -> tuple[float, float]:
        """For each soup, by the processor's clock and by the wall's."""
        began = time.process_time()
        wall = timed(partial(hunt, soups, threads, **keys), soups)()
        return (time.process_time() - began) / soups, wall

    def peer_time(program: Path, soups: int) -> float:
        return float(output(program, soups).split()[-1])

    hunt(COMPARED)
    one, two = (seconds(ON_TWO_THREADS, threads)[1] for threads in (1, 2))
    report("A Life soup on two threads", two, "one thread", one)
    if source := os.environ.get("APGSEARCH"):
        for rule, soups in RULES.items():
            program = built_apgsearch(Path(source).resolve(), rule)
            compare_censuses(program, rule, hunt(COMPARED, rule=rule))
            turns = [
                (seconds(soups, rule=rule)[0], peer_time(program, soups)) for _ in range(TURNS)
            ]
            ours, theirs = map(statistics.median, zip(*turns, strict=True))
            report(f"A soup under {rule} with its census, one thread", ours, "apgsearch", theirs)
        report_two_processes(built_apgsearch(Path(source).resolve(), LIFE))
    else:
        print("| Against apgsearch: set APGSEARCH to a folder with its source | | | |")
    for tiling, rule, soups in OTHERS:
        hunt(1, tiling=tiling, rule=rule)
        rate = 1 / seconds(soups, tiling=tiling, rule=rule)[0]
        print(f"| {soups:,} soups of {rule} on {tiling}, one thread | {rate:,.0f} a second | | |")
