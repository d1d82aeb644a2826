import math

import pytest

import samebits
from tests.support import THREE_AUTOMATA, world


def test_the_three_automata_reach_jetcarps_published_cells(tmp_path):
    whole = samebits.load(THREE_AUTOMATA)
    assert (whole.population, whole.cells_hash) == (2124, "e2a685b0ad49178d")
    start = tmp_path / "start.toml"
    start.write_text(THREE_AUTOMATA.read_text().replace("step = 100", "step = 0"))
    for threads in (1, 2, 32):
        assert samebits.load(start, threads=threads, check=False).step(100).hash == whole.hash
        single = samebits.load(start, threads=threads, check=False)
        for _ in range(100):
            single.step()
        assert single.hash == whole.hash


@pytest.mark.parametrize(
    ("runs", "generation", "population", "side"),
    [("b2o$2o$bo!", 1103, 116, 640), ("bo$3bo$2o2b3o!", 5206, 633, 2800)],
    ids=["R-pentomino", "acorn"],
)
def test_methuselahs(runs, generation, population, side):
    life = world({"start": {"rle": runs}}, size=(side, side)).step(generation - 1)
    assert life.population != population
    assert life.step().population == life.step(100).population == population


def test_langtons_ant():
    ant = world({"rule": "Ant RL"}, size=(200, 200)).step(11_000)
    assert ant.population == 834
    assert ant.step(104).population == 834 + 12


def test_rule_90_is_pascals_triangle():
    row = world({"rule": "W90"}, size=(101, 51)).step(1000).cells[50]
    assert row[::2].tolist() == [math.comb(50, k) % 2 for k in range(51)]
