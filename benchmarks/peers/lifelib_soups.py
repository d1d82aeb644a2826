"""Run by `searches` under another Python: soups that python-lifelib only runs and splits.

Reads JSON with soups as RLE and objects as (name, RLE). Prints the seconds for a soup.
"""

import json
import sys
import time
from pathlib import Path

import lifelib

soups, objects = json.loads(Path(sys.argv[1]).read_text())
tree = lifelib.load_rules("b3s23").lifetree(memory=1000, n_layers=1)
for name, rle in objects:
    assert tree.pattern(rle).apgcode == name, name
began = time.perf_counter()
for rle in soups:
    pattern, before = tree.pattern(rle), None
    for _ in range(400):
        pattern = pattern[120]
        if before == (before := pattern.population):
            break
    pattern.components()
print((time.perf_counter() - began) / len(soups))
