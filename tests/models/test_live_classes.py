"""Models that are given as a class, as from a notebook's cell."""

from pathlib import Path

import pytest

import samebits
from samebits import InputError
from samebits.models import live_classes
from tests.models.test_manual import blocks

CELL = blocks("models", "python")[0]
SWEEP = {"vary": [{"key": "stride", "values": [1, 2]}], "replications": 2}


def run_cell(text=CELL):
    exec(compile(text, "<cell 3>", "exec"), names := {"__name__": "__main__"})
    return names["Walk"]


def load(name, threads=None, **keys):
    model = {"name": name, "parameters": {"stride": 2}}
    return samebits.load({"model": model, "commands": [{"step": 5}], **keys}, threads=threads)


def test_a_class_gives_what_its_file_gives_and_that_can_be_saved(here):
    (here / "models").mkdir()
    Path("models/walk.py").write_text(CELL)
    live, filed = load(run_cell()), load("walk:Walk")
    assert (live.hash, live.picture()) == (filed.hash, filed.picture())
    filed.step(2).save("walk.toml")
    assert samebits.load("walk.toml").hash == live.step(2).hash


def test_the_manuals_cell(here):
    exec(blocks("models", "python")[1], names := {"samebits": samebits, "Walk": run_cell()})
    assert names["world"].generation == 100


def test_a_cell_that_is_run_again_changes_only_new_worlds(here):
    old, new = load(run_cell()), load(run_cell(CELL.replace("[0] - 50}", "[0] - 40}")))
    assert new.step().measures["east"] == pytest.approx(old.step().measures["east"] + 10)


def test_errors_name_the_cells_line_or_the_class(here):
    with pytest.raises(InputError, match="<cell 3>:11: in step 1: AttributeError"):
        load(run_cell(CELL.replace("x, y = self.path", "x, y = self.route")))
    with pytest.raises(InputError, match="model Walk: it needs a whole number"):
        load(run_cell(CELL.replace("version", "edition")))


def test_a_sweep_stays_in_this_process(here):
    assert load(run_cell(), sweep=SWEEP).measures
    with pytest.raises(InputError, match=r"several processes needs a file: .* models/walk\.py"):
        load(run_cell(), threads=2, sweep=SWEEP)


@pytest.mark.parametrize("name", ["a.toml", "a.json"])
def test_saving_the_scene_needs_a_file(here, name):
    with pytest.raises(InputError, match='name it "walk:Walk"'):
        load(run_cell()).save(name)
    assert not Path(name).exists()


def test_its_picture_says_why_another_process_cannot_replay_it(here, monkeypatch):
    (world := load(run_cell())).save("a.png")
    assert samebits.load("a.png").hash == world.hash
    monkeypatch.setattr(live_classes, "_CLASSES", {})
    with pytest.raises(InputError, match="another process needs a file"):
        samebits.load("a.png")
