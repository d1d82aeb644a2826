"""A failure says where it began. Each case edits a scene or injects a fault into the engine."""

import base64
import io
import re
import shutil
import subprocess

import numpy as np
import pytest
from PIL import Image

from samebits.automata import source
from samebits.automata.runtime import simulation
from samebits.drawing import palettes
from samebits.drawing.plots import painting
from samebits.scenes import stepping_world
from samebits.scenes.figures import world_renderer
from tests.book import faults
from tests.book.bench import SOUP
from tests.support import ROOT, program

CHECK, REVIEW = ("samebits", "pins", "check"), ("samebits", "pins", "review")


def test_scene(book):
    book.edit("docs_scenes/soup.toml", "width = 64", "width = 32\noutline = 1")
    book.edit("docs_scenes/ships/glider.rle", "3o", "2o")
    output = book.run(*CHECK, status=1)
    keys = "figure.width from 64 to 32; figure.outline from its default to 1.0"
    assert f"soup: the scene has changed ({keys}), and with it the pixels moved" in output
    assert "(the pattern of automata[0].start), and with it the state moved at the start" in output
    assert "samebits pins review" in output
    assert "CHANGELOG" not in output


@pytest.mark.slow
def test_geometry(book):
    book.inject(source, faults.change_geometry_digest)
    assert "soup: the scene is the same, but the geometry moved" in book.run(*CHECK, status=1)


@pytest.mark.slow
def test_state(book):
    book.inject(simulation, faults.flip_a_cell, 6)
    output = book.run(*CHECK, status=1)
    assert "soup: the scene is the same, but the state moved between generations 4 and 6" in output
    assert "CHANGELOG.md" in output


@pytest.mark.slow
def test_timing(book):
    book.inject(world_renderer, faults.slow_down_frames)
    output = book.run(*CHECK, status=1)
    assert "glider: the scene is the same, but the timing of the frames moved" in output
    assert "1 of 2 figures failed" in output


@pytest.mark.slow
def test_a_plots_numbers(book):
    book.write("docs_scenes/plot.toml", SOUP.replace("width = 64", "plot = {}"))
    book.run("samebits", "pins", "accept", "--new")
    assert 'kind = "data"' in book.read("pins/figures/plot.toml")
    book.inject(painting, faults.thicken_lines)
    book.run(*CHECK)
    assert len(list(book.root.glob(".samebits/renders/plot/*.png"))) == 2, "thin and thick"
    book.inject(stepping_world, faults.miscount_a_plotted_point)
    assert "the plot's numbers moved" in book.run(*CHECK, status=1)


def test_an_unreadable_pin_fails_and_can_be_accepted_again(book):
    good = book.read("pins/figures/soup.toml")
    book.write("pins/figures/soup.toml", "<<<<<<< ours\n" + good)
    assert "its pin cannot be read" in book.run(*CHECK, status=1)
    book.run("samebits", "pins", "accept", "soup")
    assert book.read("pins/figures/soup.toml") == good


def stills(book):
    found = re.findall(
        r'src="data:image/png;base64,(.*?)" alt="(.*?)"', book.read(".samebits/review.html")
    )
    return {
        n: np.asarray(Image.open(io.BytesIO(base64.b64decode(d))).convert("RGB")) for d, n in found
    }


def commit(book):
    book.write(".gitignore", (ROOT / ".gitignore").read_text())
    git = [program("git"), "-c", "user.name=Test", "-c", "user.email=test@example.com"]
    for command in (["init"], ["add", "."], ["commit", "-m", "A book"]):
        subprocess.run([*git, *command], cwd=book.root, check=True, capture_output=True)


@pytest.mark.slow
@pytest.mark.parametrize("change", ["scene", "engine", "accepted"])
def test_a_review_on_a_fresh_clone_has_old_new_and_difference(book, change):
    old = np.asarray(Image.open(book.root / "figures/soup.png").convert("RGB"))
    if change == "engine":
        book.copy_engine(".")
    if change != "scene":
        commit(book)
    if change == "engine":
        book.inject(palettes, faults.shift_a_colour)
    else:
        book.edit("docs_scenes/soup.toml", "= 8", "= 9")
    if change == "accepted":
        book.run("samebits", "pins", "accept", "soup")
    for folder in (".samebits", "figures"):
        shutil.rmtree(book.root / folder)
    book.run(*REVIEW, *["--against", "HEAD"] * (change == "accepted"))
    shown = stills(book)
    assert np.array_equal(shown["Old: soup"], old)
    differs = (shown["New: soup"] != old).any(axis=2)
    assert differs.any()
    assert np.array_equal((shown["Difference: soup"] == (0xD5, 0x5E, 0)).all(axis=2), differs)
    assert ("Old: ships/glider" in shown) == (change == "engine")


@pytest.mark.slow
def test_a_review_never_passes_off_another_picture_as_the_old_one(book):
    book.inject(palettes, faults.shift_a_colour)
    book.run(*REVIEW)
    assert "Old: soup" in stills(book)
    shutil.rmtree(book.root / ".samebits")
    book.run(*REVIEW)
    assert sorted(stills(book)) == ["New: ships/glider", "New: soup"]
    assert "this engine does not draw it" in book.read(".samebits/review.html")


@pytest.mark.slow
def test_prune_removes_only_what_nothing_needs(book):
    for step in ("9", "10"):
        book.write("docs_scenes/soup.toml", SOUP.replace("step = 8", f"step = {step}"))
        book.run(*CHECK, status=1)
    (book.root / "docs_scenes/ships/glider.toml").unlink()
    before = book.contents("pins")
    assert "pins/figures/ships/glider.toml" in book.run("samebits", "pins", "prune", "--dry-run")
    assert book.contents("pins") == before
    assert "Removed 10 files" in book.run("samebits", "pins", "prune")
    assert list(book.contents("pins/figures")) == ["pins/figures/soup.toml"]
    assert not (book.root / "pins/figures/ships").exists()
    assert len(book.contents(".samebits/renders")) == 6, "the pinned render and the present one"


def test_a_review_shows_a_moved_poster_and_a_removed_figure(book):
    commit(book)
    book.edit("docs_scenes/ships/glider.toml", "frames = 4", "frames = 4, poster = 2")
    (book.root / "docs_scenes/soup.toml").unlink()
    shutil.rmtree(book.root / ".samebits")
    book.run(*REVIEW, "--against", "HEAD")
    shown = stills(book)
    assert not np.array_equal(shown["Old: ships/glider"], shown["New: ships/glider"])
    assert [name for name in shown if "soup" in name] == ["Old: soup"]
