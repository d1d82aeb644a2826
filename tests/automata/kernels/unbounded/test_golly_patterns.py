"""Every pattern that comes with Golly. GOLLY_PATTERNS=all runs them all, and not a sample."""

import os
import random

import numpy as np
import pytest

import samebits
from tests.automata.kernels.unbounded import golly

ENDINGS = (".rle", ".lif", ".mc", ".mcl", ".gz")
GENERATIONS, MOST_LISTED, PARTS = 37, 6_000_000, 8
ALWAYS = "Bounded-Grids p168 wolfram22 persian Nova clocks Bosco.mcl Butterfly JvN-loop Codd/clock"
REFUSED = ("Nobili32", "Hutton32")


def patterns(part):
    found = sorted(p for p in (golly.shared() / "Patterns").rglob("*") if p.suffix in ENDINGS)
    assert len(found) > 300
    if os.environ.get("GOLLY_PATTERNS") != "all":
        small = [path for path in found if path.stat().st_size < 20_000]
        found = [
            p
            for i, p in enumerate(small)
            if i % 9 == 0 or any(w in p.as_posix() for w in ALWAYS.split())
        ]
    return found[part::PARTS]


def difference(path, folder):
    try:
        ours = samebits.load(path).step(GENERATIONS)
    except samebits.InputError as error:
        by_name = any(name in str(error) for name in REFUSED)
        return None if by_name or golly.run(path, 0, folder / "out.rle") is None else str(error)
    if ours.population <= MOST_LISTED and max((ours.bounds or (0,))[-2:]) < 10**9:
        theirs = golly.run(path, GENERATIONS, folder / "out.rle")
        same = np.array_equal(golly.cells_in(theirs), golly.cells_of(ours))
    else:
        # Too many cells to list. Golly has the origin of both files in the same place.
        golly.run(path, GENERATIONS, folder / "out.mc")
        same = samebits.load(folder / "out.mc").cells_hash == ours.cells_hash
    return None if same else "other cells"


@pytest.mark.sample(2, rest="thorough")
@pytest.mark.slow
@pytest.mark.parametrize("part", range(PARTS))
def test_each_evolves_as_in_golly_or_is_refused_by_name(tmp_path, monkeypatch, part):
    monkeypatch.setenv("SAMEBITS_RULES", str(golly.shared() / "Rules"))
    found = {path.name: difference(path, tmp_path) for path in patterns(part)}
    assert {name: fault for name, fault in found.items() if fault} == {}


def soup(seed, width, height, letters="bo"):
    rng = random.Random(seed)
    return "$".join("".join(rng.choices(letters, k=width)) for _ in range(height))


def assert_as_in_golly(path, counts=(1, 2, 15)):
    for count in counts:
        theirs = golly.cells_in(golly.run(path, count, path.with_name("out.rle")))
        ours = samebits.load(path).step(count)
        assert np.array_equal(golly.cells_of(ours), theirs), (path.read_text(), count)
    return ours


GRIDS = "T10+3,8 T10,8-3 T10+13,8 "
GRIDS += "K10*,8 K10,8* K10,8 K10*+1,8 K12*+1,8 K10,10*+1 K10,8*+3 K11*+1,9 C10,8 C11,9 S10 "
GRIDS += "T0,8 T10,0 P0,8 P11,0 T0,0 t10,8"


@pytest.mark.sample(3, rest="slow")
@pytest.mark.parametrize("grid", GRIDS.split())
def test_golly_s_grids(tmp_path, grid):
    """The rule tells left from right and up from down, so a twist cannot hide."""
    path, rule = tmp_path / "a.rle", "MAP" + "FhdoaXzJlo8Wa3CmhPCCa" * 4 + "Zw"
    for seed in range(3):
        path.write_text(f"x = 10, y = 8, rule = {rule}:{grid}\n{soup(seed, 10, 8)}!\n")
        ours = assert_as_in_golly(path, (1, 9))
    assert ours.population > 10
    for name in ("b.rle", "b.mc"):
        ours.save(saved := tmp_path / name)
        assert samebits.load(saved).cells_hash == ours.cells_hash
        later = assert_as_in_golly(saved, (5,))
        assert later.cells_hash == ours.step(5).cells_hash
        ours.change(rule="B2-a/S12")


def test_a_map_is_neither_read_from_a_macrocell_file_nor_written_to_one(tmp_path):
    (tmp_path / "a.mc").write_text("[M2]\n#R MAPWpYzzA\n**$\n")
    with pytest.raises(samebits.InputError, match="MAP rule from a macrocell"):
        samebits.load(tmp_path / "a.mc")
    (tmp_path / "a.rle").write_text("x = 1, y = 1, rule = W22\no!")
    samebits.load(tmp_path / "a.rle").save(tmp_path / "a.mc")
    assert "Cells only" in (tmp_path / "a.mc").read_text()


RULES = "B245/S3H 12/24/4H W22 W110 B03/S23 B0123478/S01234678 B01/S2V B014/S04V B02/S3H "
RULES += "B0124-k/S1c25 B234"


@pytest.mark.slow
@pytest.mark.parametrize("grid", ["", ":T16,12", ":P16,12"])
@pytest.mark.parametrize(
    "rule",
    RULES.split(),
)
def test_rules_to_which_golly_gives_its_own_meaning(tmp_path, rule, grid):
    path = tmp_path / "a.rle"
    path.write_text(
        f"#CXRLE Pos=-5,-4 Gen=1\nx = 10, y = 8, rule = {rule}{grid}\n{soup(1, 10, 8)}!\n"
    )
    ours = assert_as_in_golly(path, (1, 2, 6))
    assert ours.population > 0
    ours.save(tmp_path / "b.rle")
    assert np.array_equal(
        golly.cells_of(assert_as_in_golly(tmp_path / "b.rle", (3,))), golly.cells_of(ours.step(3))
    )


@pytest.mark.parametrize(
    "text",
    [
        "x = 0, y = 0, rule = B3/S23:P8,8\nb2o$2o$bo!",
        "x = 9, y = 0, rule = B3/S23:P0,9\nb2o$2o$bo!",
        "x = 3, y = 3, rule = B3/S23,\nbo$2bo$3o!",
        "#r B2S\nx = 2, y = 1\n2o!",
        "#MCell 4\n#GAME Life\n#RULE 23/3\n#BOARD 10x10\n#WRAP 0\n#L $$..A$3.A$.3A",
        "#MCell 4\n#GAME Life\n#RULE 23/3\n#BOARD 9x7\n#WRAP 0\n#L $.4A$A..A",
        "#P 0 0\n.*\n..*\n#P 0 2\n***",
    ],
)
def test_odd_files(tmp_path, text):
    (tmp_path / "a.lif").write_text(text + "\n")
    assert_as_in_golly(tmp_path / "a.lif", (1, 2, 10, 16))
