"""A small model with gaps, in which a test plants what it needs."""

MODEL = """\
import math, os, time
from pathlib import Path
import numpy as np
from samebits.models import Drawing
{top}
class Walker:
    version = 1
    {members}
    def __init__(self, streams, stride: float = 1.0, Name: str = "a"):
        self.moves, self.stride, self.x, self.time = streams["moves"], stride, 0.0, 0
        {start}
    def step(self, action=None):
        self.time += 1
        move = self.moves.normal() if action is None else action
        self.x += self.stride * move
        if self.time >= 3:
            {step}
        return move > 0
    def state(self):
        return {{"walker": {{"x": self.x}}, "time": self.time}}
    def measures(self):
        return {{"x": self.x, "time": self.time}}
    def picture(self):
        drawing = Drawing(20, 10)
        drawing.circle(10 + self.x, 5, 2)
        return {picture}
"""
SCENE = """\
seed = 7
[model]
name = "walker:Walker"
[[commands]]
step = 8
[figure]
alt = "A walker."
width = 40
"""


def source(top="", members="", start="", step="pass", picture="drawing"):
    return MODEL.format(top=top, members=members, start=start, step=step, picture=picture)


def scene(steps=8, seed=7, model=(), **keys):
    table = {"name": "walker:Walker", **dict(model)}
    return {"seed": seed, "model": table, "commands": [{"step": steps}], **keys}


class Folder:
    def __init__(self, root):
        self.root = root
        (root / "models").mkdir()
        (root / "scene.toml").write_text(SCENE)
        self.plant()

    def plant(self, **gaps):
        (self.root / "models" / "walker.py").write_text(source(**gaps))

    def line_of(self, text):
        lines = (self.root / "models" / "walker.py").read_text().splitlines()
        return f"models/walker.py:{next(i for i, line in enumerate(lines, 1) if text in line)}"
