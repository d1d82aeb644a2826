"""`identify` and `census` against python-lifelib, in Life alone, so that it compiles once."""

from functools import cache

import numpy as np
import pytest

import samebits
from tests.support import lifelib

pytestmark = pytest.mark.slow

MOVING = [
    "xq4_153",
    "xp2_7",
    "xp2_7e",
    "xp2_318c",
    "xp2_rhewehr",
    "xp3_2524sws4252",
    "xq4_6frc",
    "xq4_27dee6",
    "xq4_27deee6",
    "xp15_4r4z4r4",
    "xp8_gk2gb3z11",
    "xp3_co9nas0san9oczgoldlo0oldlogz1047210127401",
    "xp30_w33z8kqrqk8zzzw33",
    "xp14_j9d0d9j",
    "xp5_idiidiz01w1",
    "xp4_37bkic",
]
TURNS = "identity", "rot90", "rot180", "rot270", "flip_x", "flip_y", "swap_xy", "swap_xy_flip"


@pytest.fixture(scope="module")
def tree():
    session = lifelib().load_rules("b3s23", optimisations=["-march=native", "-O0"], options=[])
    return session.lifetree(memory=200, n_layers=1)


def load(cells):
    automaton = {"rule": "Life", "start": {"cells": cells}}
    return samebits.load({"tiling": {"boundary": "open"}, "automata": [automaton]})


def ours(pattern):
    return load(pattern.coords())


def soup(seed):
    return np.random.default_rng(seed).random((16, 16)) < 0.5


def rle(rows):
    return "$".join("".join("bo"[cell] for cell in row) for row in rows) + "!"


def still_lifes(width=6, height=6):
    """Every still life in a box, found a row at a time. A row is a number with two 0s each side."""

    @cache
    def stays(above, row, below):
        for x in range(width + 2):
            total = sum((line >> x & 7).bit_count() for line in (above, row, below))
            if (alive := row >> x + 1 & 1) != (total == 3 or (alive and total == 4)):
                return False
        return True

    lines = range(0, 4 << width, 4)
    following = cache(lambda a, b: [c for c in lines if stays(a, b, c)])
    found = [(0, 0)]
    for _ in range(height):
        found = [(*rows, line) for rows in found for line in following(*rows[-2:])]
    whole = (rows for rows in found if rows[2] and stays(*rows[-2:], 0) and stays(rows[-1], 0, 0))
    return [rle([row >> x & 1 for x in range(width + 2)] for row in rows) for rows in whole]


def their_facts(pattern):
    period, shift = pattern.period, list(pattern.displacement)
    phases = [pattern[t] for t in range(period)]
    boxes = [p.bounding_box[2:] for p in (phases if any(shift) else [sum(phases[1:], phases[0])])]
    return {
        "kind": "ship" if any(shift) else "oscillator" if period > 1 else "still",
        "apgcode": pattern.apgcode,
        "period": period,
        "displacement": shift,
        "min_population": min(phase.population for phase in phases),
        "max_population": max(phase.population for phase in phases),
        "heat": sum((phase ^ phase[1]).population for phase in phases) / period,
        "bounding_box": np.max(boxes, axis=0).tolist(),
    }


def test_identify_agrees_on_hundreds_of_objects(tree):
    stills = {pattern.apgcode: pattern for pattern in map(tree.pattern, still_lifes()[::4])}
    moving, block = list(map(tree.pattern, MOVING)), tree.pattern("xs4_33")
    patterns = [*stills.values(), *moving]
    # Pairs that lie apart have the long gaps and the empty strips of the format.
    for i, one in enumerate(moving):
        other = one if any(one.displacement) else block
        patterns += [one + other[k](25 + i + 3 * k, 22 - 2 * i) for k in range(3)]
    seen = set()
    for i, pattern in enumerate(patterns):
        pattern = pattern[i % 7](TURNS[i % 8])(-i, 3 * i)
        expected, found = their_facts(pattern), ours(pattern).identify()
        assert {key: found[key] for key in expected} == expected
        seen.add(found.apgcode)
    assert len(seen) >= 200


@pytest.mark.parametrize("seed", range(20))
def test_a_census_accounts_for_the_ash(tree, seed):
    """lifelib splits by distance, so its parts may each hold several of our objects."""
    start = tree.pattern(rle(soup(seed).tolist()))
    found = ours(start).census()
    ash, expected = start[found.generation], {}
    envelope = sum((ash[t] for t in range(1, 6)), ash)
    parts = [part & ash for part in envelope.components("5o$5o$5o$5o$5o!")]
    for part in parts:
        split = ours(part).census().objects
        assert sum(split.values()) > 1 or list(split) == [part.apgcode]
        expected |= {name: expected.get(name, 0) + count for name, count in split.items()}
    assert (found.fate, found.objects) == ("settled", expected)
