"""A book of one model, whose only measure is an expression that a test supplies."""

import json
import os
import re

from samebits.book import checking
from samebits.book.book import Book

MODEL = """\
import ctypes, importlib, os, shutil, sqlite3, subprocess, sys, tempfile, time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
import numpy as np
HERE = Path(__file__).parent
BOOK = HERE.parent
{top}
class Reader:
    version = 1
    def __init__(self, streams): self.x = int({expression})
    def step(self): pass
    def state(self): return self.x
    def measures(self): return {{"x": self.x}}
    def picture(self): return np.full((2, 2), abs(self.x))
"""
NATIVE_READER = """\
def natively(path):
    libc, text = ctypes.CDLL(None), ctypes.create_string_buffer(9)
    return text.value if libc.read(libc.open(os.fsencode(path), 0), text, 8) > 0 else -1"""


def scene_text(module="reader", **keys):
    lines = "".join(f"{key} = {json.dumps(value)}\n" for key, value in keys.items())
    return f'[model]\nname = "{module}:Reader"\n{lines}[figure]\nalt = "A square."\nwidth = 4\n'


class Project:
    def __init__(self, root):
        self.root, self.said = root, []

    def write(self, name, text):
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        (self.root / name).write_text(str(text), "utf-8")

    def plant(self, expression, top="", **keys):
        self.write("models/reader.py", MODEL.format(top=top, expression=expression))
        self.write("docs_scenes/x.toml", scene_text(**keys))

    def build(self):
        """The measure, or the error. `said` then has why the scene was rendered, if it was."""
        self.said.clear()
        [verdict] = checking.check_figures(Book(self.root), ["x"], self.said.append)
        self.said[:] = (line for line in self.said if " is still running " not in line)
        return verdict.broken or verdict.render.measures["x"]

    def is_reused(self):
        self.build()
        return not self.said

    def place_of(self, text):
        lines = (self.root / "models/reader.py").read_text().splitlines()
        return f"models/reader.py:{next(i for i, line in enumerate(lines, 1) if text in line)}: "

    def follow_advice(self, message):
        line = re.search(r"(inputs|environment) = \[.*\]", message)[0]
        path = self.root / "docs_scenes/x.toml"
        path.write_text(path.read_text().replace("[figure]", f"{line}\n[figure]"))


def rewrite(project, name, text):
    """Change a file, and leave its time and size as they were."""
    before = (project.root / name).stat()
    project.write(name, text)
    os.utime(project.root / name, ns=(before.st_atime_ns, before.st_mtime_ns))
