import json

import pytest

import samebits
from samebits.automata.rules.registry import families
from tests.support import cli, run_json, soup


def listed():
    return json.loads(cli("presets", "--json").stdout)


def test_presets_are_distinct_and_of_25_families_at_least():
    rows = listed()
    assert len({(row["rule"], row["tiling"]) for row in rows}) == len(rows) >= 364
    assert len({row["family"] for row in rows} & set(families())) >= 25


@pytest.mark.slow
def test_each_is_alive_and_has_a_run_of_its_own():
    hashes = set()
    for row in listed():
        ours = samebits.load({"preset": row["id"]})
        early = ours.step(10).cells_hash
        assert ours.step(38).population > 0, row["id"]
        assert ours.cells_hash != early, row["id"]
        assert ours.cells.min() < ours.cells.max(), row["id"]
        hashes.add((row["tiling"], ours.cells_hash))
    assert len(hashes) == len(listed())


def test_a_scene_starts_from_one(here):
    def spelt_out(**tiling):
        return samebits.load({"tiling": tiling, "automata": [soup("Life", 0.35), {"rule": "W30"}]})

    def preset(**keys):
        return samebits.load({"preset": " Life/Triangular", "automata": [{"rule": "W30"}], **keys})

    assert preset(tiling={"family": "square", "size": [9, 7]}).hash == spelt_out(size=[9, 7]).hash
    sized = samebits.load({"preset": "life/triangle", "tiling": {"size": [9, 7]}})
    assert sized.cells.shape == (126,)
    sized.save("a.json")
    assert "preset" not in (here / "a.json").read_text()
    assert run_json("preset:life/square")["hash"] == samebits.load({"preset": "life/square"}).hash


@pytest.mark.parametrize(
    ("name", "message"), [("life", "Valid: life/square"), ("demon/square", "mean 'demons/square'")]
)
def test_refusals(name, message):
    with pytest.raises(samebits.InputError, match=message):
        samebits.load({"preset": name})


def test_a_sheet_replaces_the_preset_or_changes_it():
    def drawn(base, key, value):
        figure = {"sheet": {"key": key, "values": [value]}}
        return samebits.load({"preset": base, "commands": [{"step": 9}], "figure": figure}).hash

    maze = samebits.load({"preset": "maze/square"}).step(9).hash
    assert drawn("life/triangle", "preset", "maze/square") == maze
    assert drawn("maze/square", "automata.0.rule", "Maze") == maze
