"""The manual's examples, as they are written."""

import json
import re
import shlex
import shutil
from pathlib import Path

import pytest

import samebits
from tests.grading.test_grader import serving
from tests.support import ROOT, cli


def blocks(page, language):
    text = (ROOT / "docs" / "manual" / f"{page}.md").read_text()
    return re.findall(rf"```{language}\n(.*?)```", text, re.S)


@pytest.fixture(autouse=True)
def book(here):
    shutil.copytree(ROOT / "models", "models")
    shutil.copytree(ROOT / "docs_scenes" / "warehouse", "docs_scenes/warehouse")


def test_models():
    Path("models/walk.py").write_text(blocks("models", "python")[0])
    Path("docs_scenes/walk.toml").write_text(blocks("models", "toml")[0])
    cli("run", "docs_scenes/walk.toml", "--png", "walk.png")
    assert "generation 300" in cli("verify", "walk.png").stdout
    exec(blocks("models", "python")[-1], {"samebits": samebits})


def test_a_matplotlib_figure():
    text = blocks("models", "python")
    exec(text[0] + next(block for block in text if "pyplot" in block), names := {})
    world = samebits.load({"model": {"name": names["Walk"]}, "figure": {"width": 200}})
    assert world.step(20).picture().size == (200, 150)


@pytest.mark.thorough
def test_sweeps_and_grading(here):
    cli(*shlex.split(blocks("sweeps", "sh")[0].replace("\\\n", ""))[1:])
    assert len(Path("runs.csv").read_text().splitlines()) == 1 + 5 * 2 * 5
    start = Path("docs_scenes/warehouse/floor.toml").read_text().partition("[figure]")[0]
    Path("a.toml").write_text(start + blocks("sweeps", "toml")[0])
    cli("run", "a.toml", "--png", "a.png")
    serve, curl, _ = map(shlex.split, blocks("grading", "sh"))
    with serving(here, *serve[2:]) as post:
        assert post(json.loads(curl[-1]))[1]["verdict"] == "match"
