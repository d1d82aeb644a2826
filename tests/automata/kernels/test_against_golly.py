import random
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest

import samebits
from tests.support import program, soup, world

ALGORITHMS = ["QuickLife", "Generations"]


def golly(path, generations, algorithm="QuickLife"):
    """The pattern after so many generations, cropped to its live cells, read independently."""
    out = path.with_name("golly.rle")
    command = [program("bgolly"), "-q", "-q", "-a", algorithm, "-s", f"{path.parent}/"]
    command += ["-m", str(generations), "-o", out, path]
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


@pytest.mark.sample(3, rest="slow")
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
        assert live(ours.step(40)) == golly(tmp_path / "start.rle", 40, ALGORITHMS[states > 2]), (
            born,
            stay,
            size,
        )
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


def agrees(folder, automaton, algorithm, boundary="wrap", size=(40, 31), generations=9):
    """Gives whether the run was not trivial."""
    ours = world(automaton, size=size, boundary=boundary)
    ours.save(start := folder / "start.rle")
    assert "rule = " in start.read_text()
    first = ours.cells_hash
    assert live(ours.step(generations)) == golly(start, generations, algorithm), automaton
    return ours.population > 10 and ours.cells_hash != first


LETTERS = ["", "ce", "aceikn", "aceijknqry", "aceijknqrtwyz", "aceijknqry", "aceikn", "ce", ""]


def test_each_of_hensels_letters(tmp_path):
    for count, letters in enumerate(LETTERS):
        for letter in letters:
            start = soup(f"B{count}{letter}/S{count}-{letter}", count / 8)
            assert agrees(tmp_path, start, "QuickLife", generations=1)


@pytest.mark.parametrize("boundary", ["dead", "wrap"])
@pytest.mark.parametrize(
    "rule",
    [
        "Just Friends",
        "Snowflakes",
        "B2cek3inqy4ajrtw5-ky/S1e2-n3ajr4-iqz6ak/C5",
        "MAPWpYzzA",
        "MAP" + "FhdoaXzJlo8Wa3CmhPCCa" * 4 + "Zw",
        "MAPFhdoaXzJlo8Wa3CmhPCCaw/7",
    ],
)
def test_isotropic_and_map_rules(tmp_path, rule, boundary):
    assert agrees(tmp_path, soup(rule), ALGORITHMS["/C" in rule or "/7" in rule], boundary)


@pytest.mark.parametrize(
    "rule", ["MAPWpYzzA", "MAPFhdoaXzJlo8Wa3CmhPCCaw/3", "B2ceikn/S12", "B3/S23c4"]
)
def test_golly_reads_a_spelling_as_we_do(tmp_path, rule):
    path = tmp_path / "start.rle"
    path.write_text(
        f"x = 8, y = 5, rule = {rule}:T20,20\n2ob3obo$o2bob2o$b3o2b2o$2o2b3o$ob2obobo!\n"
    )
    assert live(samebits.load(path).step(4)) == golly(path, 4, ALGORITHMS[rule.endswith("/3")])


@pytest.mark.parametrize("boundary", ["dead", "wrap"])
@pytest.mark.parametrize(
    "rule",
    [
        "Bosco",
        "R3,C5,M0,S8..14,B9..13,NN",
        "R4,C0,M0,S22..40,B24..35,NC",
        "R20,C2,M1,S0..845,B830..900,NM",
    ],
)
def test_larger_than_life(tmp_path, rule, boundary):
    assert agrees(tmp_path, soup(rule, 0.5), "Larger than Life", boundary, (70, 61), 5)


ANY = {"random": 0.7, "state": "any"}


@pytest.mark.parametrize("boundary", ["dead", "wrap"])
def test_von_neumann(tmp_path, boundary):
    for generations in (1, 2, 20):
        assert agrees(
            tmp_path, {"rule": "JvN29", "start": ANY}, "JvN", boundary, (150, 120), generations
        )


def gollys_rules():
    folder = Path(program("bgolly")).resolve().parents[1] / "share" / "golly" / "Rules"
    return sorted(folder.glob("*.rule"))


def test_the_rule_files_that_come_with_golly(tmp_path):
    lively = 0
    for path in gollys_rules():
        (tmp_path / path.name).write_bytes(path.read_bytes())
        if "@TABLE" in (text := path.read_text(errors="replace")) or "@TREE" in text:
            lively += agrees(
                tmp_path, {"rule": str(path), "start": ANY}, "RuleLoader", generations=3
            )
    assert lively > 45
    assert agrees(tmp_path, {"rule": "WireWorld", "start": ANY}, "RuleLoader")


@pytest.mark.parametrize(
    ("around", "count", "symmetries"),
    [
        ("vonNeumann", 4, "none rotate4 rotate4reflect reflect_horizontal permute"),
        (
            "Moore",
            8,
            "none rotate4 rotate8 rotate4reflect rotate8reflect reflect_horizontal permute",
        ),
        ("hexagonal", 6, "none rotate2 rotate3 rotate6 rotate6reflect permute"),
        ("oneDimensional", 2, "none reflect permute"),
    ],
)
def test_random_tables_under_every_symmetry(tmp_path, around, count, symmetries):
    for symmetry in symmetries.split():
        rng, names = random.Random(around + symmetry), "abcdefgh"
        lines = [f"@RULE T\n@TABLE\nn_states:3\nneighborhood:{around}\nsymmetries:{symmetry}"]
        lines += ["var {}={{{},{}}}".format(name, *rng.sample(range(3), 2)) for name in names]
        for _ in range(3 * count):
            inputs = ["1", *rng.choices(["0", "1", "2", *names], k=count)]
            rng.shuffle(inputs)
            lines.append(",".join([*inputs, rng.choice(inputs)]))
        (tmp_path / "T.rule").write_text("\n".join(lines) + "\n")
        automaton = {"rule": str(tmp_path / "T.rule"), "start": ANY}
        assert agrees(tmp_path, automaton, "RuleLoader", generations=2)


def test_a_turmite_is_the_one_that_golly_emulates(tmp_path):
    """Golly's rule keeps the colour in states 0 and 1, and the turmite in the others."""
    name = "Turmite_181181121010"
    rule = next(path for path in gollys_rules() if path.stem == name)
    (tmp_path / rule.name).write_bytes(rule.read_bytes())
    (tmp_path / "start.rle").write_text(f"x = 1, y = 1, rule = {name}\nB!\n")
    theirs = golly(tmp_path / "start.rle", 3000, "RuleLoader")
    ours = live(world({"rule": "{{{1,8,1},{1,8,1}},{{1,2,1},{0,1,0}}}"}, size=(99, 99)).step(3000))
    assert len(ours) > 200
    assert len(ours.keys() ^ theirs.keys()) <= 1
