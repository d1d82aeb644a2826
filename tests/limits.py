"""The limits on cells, pixels, frames, files and nesting, as inputs at each and just past it.

A case writes its input into the present folder, and gives the arguments of `samebits run`.
"""

import gzip
import json
import os
import resource
import sys
import time
from pathlib import Path

LIFE = {"rule": "Life", "start": {"random": 0.3}}
SMALL = {"tiling": {"size": [8, 8]}, "automata": [LIFE]}


def scene(*options, **keys):
    Path("a.json").write_text(json.dumps(SMALL | keys))
    return ["a.json", *options]


def picture(ending="png", **figure):
    return scene(f"--{ending}", f"a.{ending}", figure=figure)


def animation(ending="webp", width=64, **keys):
    """No two of its frames are alike."""
    busy = {
        "tiling": {"size": [64, 64], "boundary": "wrap"},
        "automata": [LIFE | {"rule": "Seeds"}],
    }
    return scene(f"--{ending}", f"a.{ending}", **busy, figure={"width": width, "animation": keys})


def padded(name, size, opener=open):
    """A glider, and then text that a reader has to pass over."""
    with opener(name, "wb") as file:
        file.write(b"bo$2bo$3o!".ljust(size % (1 << 20) or 1 << 20))
        for _ in range((size - 1) >> 20):
            file.write(b" " * (1 << 20))
    return [name]


def deep_macrocell(levels):
    nodes = "".join(f"{level} {level - 3} 0 0 0\n" for level in range(4, levels + 1))
    Path("a.mc").write_text(f"[M2]\n#R B3/S23\n**$**$\n{nodes}")
    return ["a.mc", "--gens", "1"]


def nested(ending, depth):
    text = "[" * depth + "]" * depth
    Path(f"a.{ending}").write_text(
        f'{{"title": {text}}}' if ending == "json" else f"title = {text}"
    )
    return [f"a.{ending}"]


CASES = {
    "1,073,741,824 cells": lambda past: scene(
        "--gens", "2", tiling={"size": [32768, 32768 + past]}
    ),
    "A side of 1,048,576": lambda past: scene(
        "--gens", "2", tiling={"size": [(1 << 20) + past, 4]}
    ),
    "A patch of 4,194,304": lambda past: scene(
        "--gens", "2", tiling={"family": "hat", "cells": (1 << 22) + past}
    ),
    "An open start of 268,435,456": lambda past: scene(
        "--gens", "2", tiling={"size": [16384, 16384 + past], "boundary": "open"}
    ),
    "64 automata": lambda past: scene("--gens", "2", automata=[LIFE] * (64 + past)),
    "A picture 16,383 wide": lambda past: scene(
        "--png", "a.png", tiling={"size": [64, 1]}, figure={"width": 16383 + past}
    ),
    "67,108,864 pixels": lambda past: picture(width=8192 + past),
    "10,000 frames": lambda past: animation(frames=10_000 + past, ms=20),
    "1,073,741,824 pixels of WebP": lambda past: animation(width=1024, frames=1024 + past),
    "1,073,741,824 pixels of GIF": lambda past: animation("gif", 1024, frames=1024 + past),
    "1,024 panels": lambda past: picture(filmstrip={"frames": 1024 + past}, width=2000),
    "A plot of 1,000,000 points": lambda past: scene(
        "--png", "a.png", commands=[{"step": 1_000_000 + past}], figure={"plot": {}}
    ),
    "An SVG of 2,097,152 cells": lambda past: scene(
        "--svg", "a.svg", tiling={"size": [2048, 1024 + past]}
    ),
    "GeoJSON of 16,777,216 cells": lambda past: scene(
        "--geojson", "a.geojson", tiling={"size": [4096, 4096 + past]}
    ),
    "A file of 1 GiB": lambda past: (
        padded("a.rle", (1 << 30) + past) if not past else _hole("a.rle")
    ),
    "128 MiB from a gzip": lambda past: padded("a.rle.gz", (1 << 27) + past, gzip.open),
    "A macrocell 250 deep": lambda past: deep_macrocell(250 + past),
}
ONLY_PAST = {
    "JSON nested 100,000 deep": lambda _: nested("json", 100_000),
    "TOML nested 100,000 deep": lambda _: nested("toml", 100_000),
    "Panels within panels": lambda _: picture(
        panels=[{"scene": SMALL | {"figure": {"filmstrip": {}}}}]
    ),
}


def _hole(name):
    with Path(name).open("wb") as file:
        file.truncate((1 << 30) + 1)
    return [name]


def capped(arguments, more_bytes, seconds):
    """In a child that may take so much more memory and time: its status, seconds and peak bytes.

    What it prints goes to the file `output`.
    """
    from samebits.cli import main

    began = time.perf_counter()
    if not (child := os.fork()):
        status = 1
        try:
            size = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
            resource.setrlimit(resource.RLIMIT_AS, (size + more_bytes,) * 2)
            resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds))
            sys.stdout = sys.stderr = Path("output").open("w", buffering=1)  # noqa: SIM115
            main(["run", *arguments, "--cpu"])
        except SystemExit as end:
            status = end.code
        except BaseException as error:
            print(repr(error))
        finally:
            os._exit(status)
    _, status, usage = os.wait4(child, 0)
    return os.waitstatus_to_exitcode(status), time.perf_counter() - began, usage.ru_maxrss << 10
