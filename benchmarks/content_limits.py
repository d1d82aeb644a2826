"""As `limits`, for programs, tables, images, exports and frozen results. Workers are counted."""

from pathlib import Path

from benchmarks.limits import usages
from tests.limits import CONTENT_CASES, ONLY_AT

COLUMNS = "Input", "Processor time", "Peak memory"


def main(folder: Path) -> None:
    for name, usage in usages(CONTENT_CASES | ONLY_AT):
        print(f"| {name} | {usage.processor_seconds:.1f} s | {usage.peak_bytes / 2**30:.1f} GiB |")
