"""`python -m benchmarks [--write] [NAME ...]` prints a table for each benchmark."""

import argparse
import importlib
import io
import os
import pkgutil
import platform
import sys
import tempfile
from contextlib import redirect_stdout
from pathlib import Path

from llvmlite import binding

import benchmarks
from docs_tools.sections import DOCS, write_section

HELPERS = {"__main__", "measuring", "peers"}
KNOWN = [m.name for m in pkgutil.iter_modules(benchmarks.__path__) if m.name not in HELPERS]
COLUMNS = "Work", "samebits", "Peer", "Ratio"
"""A benchmark may have `COLUMNS` of its own."""
PAGE = DOCS / "manual" / "performance.md"


class Transcript(io.StringIO):
    """Keeps what is printed, and shows it as it comes."""

    def write(self, text: str) -> int:
        print(text, end="", file=sys.__stdout__, flush=True)
        return super().write(text)


def table(name: str) -> str:
    benchmark = importlib.import_module(f"benchmarks.{name}")
    columns = getattr(benchmark, "COLUMNS", COLUMNS)
    with tempfile.TemporaryDirectory() as folder, redirect_stdout(Transcript()) as printed:
        print(f"| {' | '.join(columns)} |\n|{'---|' * len(columns)}")
        benchmark.main(Path(folder))
        machine = f"{os.cpu_count()} cores ({binding.get_host_cpu_name()})"
        print(f"\n*`{name}`, on {machine} under Python {platform.python_version()}.*\n")
    return printed.getvalue()


parser = argparse.ArgumentParser(prog="python -m benchmarks")
parser.add_argument("names", nargs="*", choices=KNOWN, metavar="NAME", help=", ".join(KNOWN))
parser.add_argument("--write", action="store_true", help=f"renew the tables that {PAGE.name} has")
options = parser.parse_args()
for name in options.names or KNOWN:
    text = table(name)
    if options.write and f"<!-- generated: {name} -->" in PAGE.read_text("utf-8"):
        write_section(PAGE, name, text)
