"""A world that is saved as TOML must load to the same hash."""

from pathlib import Path

import pytest
from PIL import Image

import samebits
from samebits import InputError
from samebits.base.toml_text import as_toml
from samebits.scenes.figures.saving import scene_text
from samebits.scenes.reading import parsing, scene_files
from tests.support import ROOT, cli, run_json, soup, world


def test_a_session_is_saved_as_a_person_would_write_it(here):
    edited = world(soup()).step(3).paint(cells=[[1, 2]]).step(2)
    edited.save("a.toml", alt='A "soup".')
    assert samebits.load("a.toml").hash == edited.hash
    assert Path("a.toml").read_text() == (
        '[tiling]\nsize = [12, 10]\n\n[[automata]]\nrule = "B3/S23"\nstart = { random = 0.4 }\n\n'
        "[[commands]]\nstep = 3\n\n[[commands]]\npaint = { cells = [[1, 2]] }\n\n"
        '[[commands]]\nstep = 2\n\n[figure]\nalt = "A \\"soup\\"."\n'
    )


@pytest.mark.parametrize("interval", ["t", "bootstrap"])
def test_a_sweep_is_saved_without_its_arms(here, interval):
    vary = [{"key": "automata.0.start.random", "values": [0.2, 0.4]}]
    sweep = world(soup(), sweep={"vary": vary, "replications": 2, "interval": interval})
    sweep.save("a.toml")
    assert "arms" not in Path("a.toml").read_text()
    assert samebits.load("a.toml").measures == sweep.measures


@pytest.mark.parametrize("table", ["image", "program"])
def test_the_command_saves_other_sources(here, table):
    Image.new("RGB", (2, 2)).save("image.png")
    Path("program.py").write_text("import samebits\nsamebits.record(n=1)")
    Path("a.toml").write_text(as_toml({table: {"file": next(here.glob(f"{table}.*")).name}}))
    assert run_json("a.toml", "--toml", "b.toml")["hash"] == run_json("b.toml")["hash"]
    assert "end its name in .toml" in cli("run", "a.toml", "--toml", "b.json", status=2).stderr


def test_none_is_refused_with_its_place():
    with pytest.raises(InputError, match=r"model: actions: .* as \.json"):
        as_toml({"model": {"actions": [1, None]}})


@pytest.mark.slow
def test_each_scene_of_the_book_reads_back_the_same():

    paths = sorted((ROOT / "docs_scenes").rglob("*.toml"))
    assert paths
    for scene in map(scene_files.read_scene, paths):
        keys = parsing.decoded(scene_text(scene).encode(), json=False)
        assert scene_files.from_keys(keys, None).scene == scene
