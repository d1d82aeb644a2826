import random
import re
import subprocess

import numpy as np
import pytest

import samebits
from tests.support import program, soup, world


def golly(path, generations, states=2):
    """The pattern after so many generations, cropped to its live cells, by a reader of our own."""
    out = path.with_name("golly.rle")
    algorithm = "QuickLife" if states == 2 else "Generations"
    command = [
        program("bgolly"),
        "-q",
        "-q",
        "-a",
        algorithm,
        "-m",
        str(generations),
        "-o",
        out,
        path,
    ]
    subprocess.run(command, check=True, capture_output=True)
    body = "".join(line for line in out.read_text().splitlines() if line[0] not in "#x")
    cells, x, y = {}, 0, 0
    for count, letter in re.findall(r"(\d*)([bo.$]|[p-y]?[A-X])", body):
        for _ in range(int(count or 1)):
            if letter == "o":
                cells[x, y] = 1
            elif letter[-1].isupper():
                cells[x, y] = ord(letter[-1]) - 64 + 24 * (len(letter) - 1) * (ord(letter[0]) - 111)
            x, y = (0, y + 1) if letter == "$" else (x + 1, y)
    return cropped(cells)


def cropped(cells):
    left, top = (min((point[axis] for point in cells), default=0) for axis in (0, 1))
    return {(x - left, y - top): state for (x, y), state in cells.items()}


def live(ours):
    return cropped({(x, y): ours.cells[y, x] for y, x in np.argwhere(ours.cells).tolist()})


@pytest.mark.parametrize("boundary", ["dead", "wrap"])
@pytest.mark.parametrize("states", [2, 3, 9, 60])
@pytest.mark.parametrize("suffix", ["", "V"])
def test_random_rules(tmp_path, boundary, states, suffix):
    rng, lively = random.Random(f"{boundary}{states}{suffix}"), 0
    for size in [(1, 1), (3, 2), (30, 21), (64, 64), (101, 37), (520, 9)]:
        counts = range(5 if suffix else 9)
        born = "".join(str(n) for n in counts[1:] if rng.random() < 0.45)
        stay = "".join(str(n) for n in counts if rng.random() < 0.45)
        ours = world(soup(f"B{born}/S{stay}/C{states}{suffix}"), size=size, boundary=boundary)
        ours.save(tmp_path / "start.rle")
        assert live(ours.step(40)) == golly(tmp_path / "start.rle", 40, states), (born, stay, size)
        lively += ours.population > 20
    assert lively


@pytest.mark.parametrize("grid", ["P9,8", "P10,7", "P8"])
@pytest.mark.parametrize(
    "start",
    [
        "x = 3, y = 3, rule = B3/S23:{}\nb2o$2o$bo!",
        "x = 4, y = 2, rule = B3/S23:{}\nob2o$3o!",
        "x = 7, y = 6, rule = B3/S23:{}\nb2o$2o$bo!",
        "#CXRLE Pos=-4,-2\nx = 3, y = 3, rule = B3/S23:{}\nb2o$2o$bo!",
        "x = 3, y = 3, rule = 23/3:{}\nb2x$2y$bo!",
    ],
)
def test_a_pattern_lands_where_golly_puts_it(tmp_path, grid, start):
    """Against a dead edge, a pattern one cell aside evolves differently."""
    path = tmp_path / "start.rle"
    path.write_text(start.format(grid) + "\n")
    for generations in (5, 9, 14):
        assert live(samebits.load(path).step(generations)) == golly(path, generations)
