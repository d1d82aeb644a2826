import json
import subprocess
import sys

import numpy as np
import pytest
from click.testing import CliRunner

import samebits
from samebits.automata.runtime import simulation
from samebits.cli import main
from tests.shapes import graph, polygons
from tests.support import ROOT, THREE_AUTOMATA, TILINGS, cli, run_json, soup, world


def test_output_and_files(here):
    result = run_json(
        THREE_AUTOMATA, "--cpu", "--cells", "c", "--png", "a/b.png", "--save", "s.json"
    )
    assert (result["generation"], result["population"]) == (100, 2124)
    assert result["backend"] == "cpu"
    assert result["step_seconds"] > 0
    assert np.load("c").shape == (160, 240)
    assert np.load("c").sum() == 2124
    assert f"\nhash: {result['hash']}\n" in cli("run", "a/b.png").stdout
    assert run_json("s.json", "--gens", 5)["hash"] == run_json(THREE_AUTOMATA, "--gens", 5)["hash"]
    assert cli("verify", "s.json", "a/b.png").stdout.count(": ok") == 2


def test_a_name_that_the_output_cannot_encode_is_escaped(here):
    run_json(THREE_AUTOMATA, "--save", "łódź.json")
    result = CliRunner(charset="cp1252").invoke(main, ["verify", "łódź.json"])
    assert result.exit_code == 0
    assert result.stdout.startswith("\\u0142ód\\u017a.json: ok")


def test_exit_statuses(here):
    digest = run_json(THREE_AUTOMATA, "--save", "s.json")["hash"]
    cli("run", THREE_AUTOMATA, "--expect", digest.upper())
    assert (
        "not the expected" in cli("run", "s.json", "--gens", 1, "--expect", digest, status=1).stderr
    )
    (here / "false.toml").write_text(THREE_AUTOMATA.read_text().replace("= 2124", "= 7"))
    assert "claims a population of 7" in cli("run", "false.toml", status=1).stderr
    for arguments in (["--expect", "12"], ["--threads", 0], ["--gens", -1], ["--gens", 10**30]):
        assert cli("run", "s.json", *arguments, status=2).stderr
    assert "cannot be read" in cli("run", "absent.toml", status=2).stderr
    assert "Valid: .toml" in cli("run", "notes.txt", status=2).stderr
    assert "s.json" in cli("run", "s.json", "--png", "s.json/a.png", status=2).stderr
    assert "end its name in .json" in cli("run", "s.json", "--save", "false.toml", status=2).stderr
    mixed = cli("verify", THREE_AUTOMATA, "s.json", status=2)
    assert "records no hash" in mixed.stderr
    assert "s.json: ok" in mixed.stdout


def test_another_seed_is_saved_with_the_run(here):
    world(soup()).save("s.json")
    result = run_json("s.json", "--seed", 9, "--save", "t.json")
    assert result["hash"] == world(soup(), seed=9).hash == run_json("t.json")["hash"]


@pytest.mark.parametrize("family", TILINGS)
def test_geojson(here, family, monkeypatch):
    monkeypatch.setattr("samebits.automata.patterns.geojson._CELLS_AT_ONCE", 10)
    ours = world(soup(), family=family, size=(5, 3))
    ours.save("s.json")
    cli("run", "s.json", "--geojson", "g.json")
    features = json.loads((here / "g.json").read_text())["features"]
    rings = [feature["geometry"]["coordinates"] for feature in features]
    assert rings == [[[*shape, shape[0]]] for shape in polygons(family, 5, 3)]
    assert [feature["properties"]["state"] for feature in features] == ours.cells.ravel().tolist()
    for kind in ("edge", "touch"):
        wanted = [[i for i, inside in row if inside] for row in getattr(graph(family, 5, 3), kind)]
        assert [feature["properties"][kind] for feature in features] == wanted


def test_long_runs_report_progress_on_standard_error_alone(monkeypatch):
    assert cli("run", THREE_AUTOMATA).stderr == ""
    monkeypatch.setattr("samebits.base.progress._QUIET_SECONDS", 0)
    monkeypatch.setattr(simulation, "_STRETCH_COST", 1_000_000)
    result = cli("run", THREE_AUTOMATA, "--gens", 100, "--json")
    assert "of 200 generations" in result.stderr
    assert json.loads(result.stdout)["generation"] == 200


def test_listings():
    rows = json.loads(cli("tilings", "--json").stdout)
    assert [row["id"] for row in rows[:11]] == TILINGS
    assert sum("k" in row for row in rows) == sum("faces" in row for row in rows) == 2720
    assert {"3": 2, "6": 1} in [row["faces"] for row in rows if row.get("k") == 1]
    assert cli("tilings", "--vertices", "12.6.4, 4.6.4.3").stdout.startswith("k2-")
    assert "life-like" in [row["id"] for row in json.loads(cli("rules", "--json").stdout)]
    assert "kagome" in cli("tilings").stdout
    assert "HighLife" in cli("rules").stdout


def test_help_and_reading_a_book_load_no_numba():
    program = (
        "import sys, pathlib, samebits.cli; from samebits.book import book, checking;"
        f"found = book.Book.around(pathlib.Path({str(THREE_AUTOMATA)!r})).scenes();"
        "print(bool(found[0].render_key), sorted({'numba', 'numpy', 'PIL'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "True []\n"


def test_help_loads_no_slow_library():
    program = (
        "import sys; from samebits.cli import main; main(['--help'], standalone_mode=False);"
        "print(sorted({'numba', 'numpy', 'rich'} & set(sys.modules)))"
    )
    output = subprocess.check_output([sys.executable, "-c", program], text=True)
    assert "tilings" in output
    assert output.endswith("\n[]\n")


def test_a_world_shows_itself_and_keeps_its_cells_to_itself():
    ours = samebits.load(THREE_AUTOMATA)
    assert ours._repr_png_().startswith(b"\x89PNG")
    assert "population 2124" in repr(ours)
    cells = ours.cells
    with pytest.raises(ValueError, match="read-only"):
        cells[0, 0] = 1
    with pytest.raises(samebits.InputError, match="backwards"):
        ours.step(-1)
    start = {"cells": np.argwhere(np.eye(3))}
    assert world({"rule": "Life", "start": start}, seed=np.int64(1)).population == 3
    assert ours.step(np.int64(1)).population != cells.sum() == 2124


def test_a_plot_is_written(here):
    cli("run", ROOT / "docs_scenes" / "famous" / "acorn.toml", "--png", "a.png")
    assert "generation 5206" in cli("verify", "a.png").stdout
