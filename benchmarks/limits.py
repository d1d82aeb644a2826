"""What a run takes at each limit, under a cap of 12 GiB and 4 minutes of processor time."""

import contextlib
import tempfile
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

from benchmarks.measuring import shown
from tests.limits import CASES, Usage, capped

COLUMNS = "Input", "Time", "Peak memory"


def usages(cases: Mapping[str, Callable[[bool], list[str]]]) -> Iterator[tuple[str, Usage]]:
    for name, case in cases.items():
        with tempfile.TemporaryDirectory() as own, contextlib.chdir(own):
            if (usage := capped(case(False), 12 << 30, 240)).status:
                raise SystemExit(f"{name} ended with {usage.status}: {Path('output').read_text()}")
        yield name, usage


def main(folder: Path) -> None:
    for name, usage in usages(CASES):
        print(f"| {name} | {shown(usage.seconds)} | {usage.peak_bytes / 2**30:.1f} GiB |")
