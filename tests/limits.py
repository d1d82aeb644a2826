"""The limits of docs/reference/limits.md, as inputs at each and just past it.

A case writes its input into the present folder, and gives the arguments of `samebits`.
"""

import gzip
import io
import json
import os
import resource
import shutil
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np
import psutil
from PIL import Image

LIFE = {"rule": "Life", "start": {"random": 0.3}}
SMALL = {"tiling": {"size": [8, 8]}, "automata": [LIFE]}


def run(*arguments):
    return ["run", *arguments, "--cpu"]


def scene(*options, **keys):
    Path("a.json").write_text(json.dumps(SMALL | keys))
    return run("a.json", *options)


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
    return run(name)


def deep_macrocell(levels):
    nodes = "".join(f"{level} {level - 3} 0 0 0\n" for level in range(4, levels + 1))
    Path("a.mc").write_text(f"[M2]\n#R B3/S23\n**$**$\n{nodes}")
    return run("a.mc", "--gens", "1")


def nested(ending, depth):
    text = "[" * depth + "]" * depth
    Path(f"a.{ending}").write_text(
        f'{{"title": {text}}}' if ending == "json" else f"title = {text}"
    )
    return run(f"a.{ending}")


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


def program(code, *options, **keys):
    imports = "import matplotlib.pyplot as plt, numpy as np, samebits\n"
    Path("a.py").write_text(imports + code)
    Path("a.json").write_text(json.dumps({"program": {"file": "a.py"}, **keys}))
    return run("a.json", *options)


def image(name, data):
    Path(name).write_bytes(data)
    Path("a.json").write_text(json.dumps({"image": {"file": name}}))
    return run("a.json", f"--{name[-3:]}", f"b.{name[-3:]}")


def svg(inside):
    root = b'<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9">%s</svg>'
    return image("a.svg", root % inside)


def noise_png(past):
    """An uncompressed PNG of just under 64 MiB, or just over."""
    pixels = np.random.default_rng(0).integers(256, size=(4094 + 2 * past, 4096, 4), dtype="u1")
    Image.fromarray(pixels).save(file := io.BytesIO(), "png", compress_level=0)
    return image("a.png", file.getvalue())


def freezing(code):
    program(code)
    Path("docs_scenes").mkdir()
    Path("docs_scenes/a.toml").write_text('freeze = true\nprogram.file = "a.py"')
    return ["pins", "accept", "a"]


def frozen(code):
    subprocess.run([sys.executable, "-m", "samebits", *freezing(code)], check=True, stdout=2)
    shutil.rmtree(".samebits")
    return ["pins", "check"]


TABLE = "samebits.record(t={{f'c{{i}}': np.arange({}) / 7 for i in range(10)}})"
ARRAY = "samebits.record(a=np.arange({}, dtype=float))"
FIGURES = "for i in range({}):\n    plt.plot([0, i])\n    plt.show()"
FRAMES = """from matplotlib.animation import FuncAnimation
line, = plt.figure(figsize=(8, 8)).add_axes((0, 0, 1, 1)).plot([0, 1])
kept = FuncAnimation(plt.gcf(), lambda i: line.set_ydata([0, i / 128]), frames=128)"""
CONTENT_CASES = {
    "A program's 100 figures": lambda past: program(FIGURES.format(100 + past), "--png", "a.png"),
    "A table of 1,000,000 cells, as CSV": lambda past: program(
        TABLE.format(100_000 + past), "--csv", "a.csv", "--name", "t"
    ),
    "An array of 256 MiB": lambda past: program(ARRAY.format((1 << 25) + past)),
    "A text of 100,000 characters": lambda past: program(
        f"samebits.record(t='a' * {100_000 + past})"
    ),
    "An image of 64 MiB": noise_png,
    "An image of 1,000,000 elements": lambda past: svg(b'<path d="M0 0h1"/>' * (999_999 + past)),
    "A PDF of 2,097,152 cells": lambda past: scene(
        "--pdf", "a.pdf", tiling={"size": [2048, 1024 + past]}
    ),
    "An MP4 4,096 wide, of 8 frames": lambda past: animation("mp4", 4096 + past, frames=8),
}
"""The limits on programs, what they record, images, and exports for print and video."""
ONLY_AT = {
    "A program's animation of 536,870,912 pixels": lambda _: program(
        FRAMES, "--webp", "a.webp", figure={"width": 2048}
    ),
    "Freezing the table": lambda _: freezing(TABLE.format(100_000)),
    "Checking the frozen table": lambda _: frozen(TABLE.format(100_000)),
    "Freezing the array": lambda _: freezing(ARRAY.format(1 << 25)),
    "Checking the frozen array": lambda _: frozen(ARRAY.format(1 << 25)),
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
    return run(name)


class Usage(NamedTuple):
    status: int
    seconds: float
    processor_seconds: float
    peak_bytes: int


class Sampler(threading.Thread):
    """Sums over a process and its descendants, since `wait4` does not count the workers."""

    def __init__(self, pid):
        super().__init__()
        self.top, self.ended = psutil.Process(pid), threading.Event()
        self.seconds, self.peak = {}, 0

    def run(self):
        while not self.ended.wait(0.05):
            with suppress(psutil.Error):
                family = [self.top, *self.top.children(recursive=True)]
                self.seconds |= {each.pid: sum(each.cpu_times()[:2]) for each in family}
                self.peak = max(self.peak, sum(each.memory_info().rss for each in family))


def capped(arguments, more_bytes, seconds):
    """Run a command in a child. It, and each worker, may take so much more memory and time.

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
            main(arguments)
        except SystemExit as end:
            status = end.code
        except BaseException as error:
            print(repr(error))
        finally:
            os._exit(status)
    (sampler := Sampler(child)).start()
    _, status, usage = os.wait4(child, 0)
    sampler.ended.set()
    sampler.join()
    times = time.perf_counter() - began, sum(sampler.seconds.values())
    peak = max(usage.ru_maxrss << 10, sampler.peak)
    return Usage(os.waitstatus_to_exitcode(status), *times, peak)
