"""No stale or wrong figure survives a build."""

import shutil
import uuid

import pytest

from samebits.drawing import palettes
from tests.book import faults
from tests.book.bench import SOUP, rendered
from tests.support import gpu

BOTH = ["ships/glider", "soup"]


def times(book):
    return {path: path.stat().st_mtime_ns for path in (book.root / "figures").rglob("*.*")}


def test_a_scene_edited_under_an_older_mtime(book):
    pins, old = book.contents("pins"), book.contents("figures")["figures/soup.png"]
    book.edit("docs_scenes/soup.toml", "step = 8", "step = 9")
    output = book.build(status=1)
    assert rendered(output) == ["soup"]
    assert "render soup: the scene changed" in output
    assert "soup: the scene has changed (commands[0].step from 8 to 9)" in output
    assert "samebits pins accept soup" in output
    assert "figures/soup.png" not in book.contents("figures")
    assert book.contents("pins") == pins
    rejected = (book.root / ".samebits/rejected/soup.png").read_bytes()
    assert rejected != old
    assert book.run("samebits", "pins", "accept", "soup") == "accepted soup\n"
    assert rendered(book.build()) == []
    assert book.contents("figures")["figures/soup.png"] == rejected
    assert not book.contents(".samebits/rejected")


@pytest.mark.slow
def test_an_edited_pattern_file_with_snakemakes_records_deleted(book):
    shutil.rmtree(book.root / ".snakemake")
    book.edit("docs_scenes/ships/glider.rle", "3o", "2o")
    assert rendered(book.build(status=1)) == ["ships/glider"]
    assert list(book.contents("figures")) == ["figures/soup.png"]


@pytest.mark.slow
def test_deleting_snakemakes_records_or_editing_words_renders_and_writes_nothing(book):
    before = times(book)
    shutil.rmtree(book.root / ".snakemake")
    book.edit("docs_scenes/soup.toml", "Some cells.", "Other words.")
    book.edit("docs_scenes/soup.toml", "A soup.", "A thin soup.")
    book.edit("docs_scenes/soup.toml", "[tiling]", 'title = "Soup"\r\n# a comment\n[tiling]')
    # A pass of the gate is remembered in the user's cache, so only new text makes it run again.
    book.copy_engine()
    table = "vendor/pins/geometry.txt"
    book.write(table, book.read(table) + f"# {uuid.uuid4()}\n")
    output = book.build()
    assert "gate: " in output
    assert rendered(output) == []
    assert times(book) == before


@pytest.mark.slow
def test_a_harmless_edit_to_the_engine_renders_again_and_touches_no_pin(book):
    before, pins = times(book), book.contents("pins")
    book.copy_engine()
    book.write("vendor/engine/samebits/automata/harmless.py", f"# {uuid.uuid4()}\n")
    output = book.build()
    assert "gate: " in output
    assert "render soup: the engine's source changed" in output
    assert rendered(output) == BOTH
    assert (times(book), book.contents("pins")) == (before, pins)


@pytest.mark.slow
def test_an_edit_to_the_engine_that_moves_pixels(book):
    book.inject(palettes, faults.shift_a_colour)
    assert "the scene is the same, but the pixels moved" in book.build(status=1)
    assert not book.contents("figures")


def test_figures_overwritten_or_deleted_by_hand(book):
    good = book.contents("figures")
    (book.root / "figures/soup.png").write_bytes(good["figures/ships/glider.png"])
    (book.root / "figures/ships/glider.gif").unlink()
    next((book.root / ".samebits/renders/ships").rglob("*.webp")).write_bytes(b"tampered")
    book.build_directly()
    assert book.contents("figures") == good


@pytest.mark.slow
def test_a_figure_without_a_pin_or_a_scene_is_not_published(book):
    book.write("docs_scenes/new.toml", SOUP)
    book.write("figures/logo.png", "someone's own file")
    (book.root / "docs_scenes/ships/glider.toml").unlink()
    assert "new: it has no pin" in book.run("snakemake", status=1)
    assert sorted(book.contents("figures")) == ["figures/logo.png", "figures/soup.png"]
    assert list(book.contents(".samebits/rejected")) == [".samebits/rejected/new.png"]
    assert not (book.root / "pins/figures/new.toml").exists()
    assert not (book.root / "site").exists()


def test_broken_scenes_are_all_reported_and_withdrawn(book):
    book.edit("docs_scenes/soup.toml", "step", "stpe")
    book.edit("docs_scenes/ships/glider.rle", "3o", "30o")
    output = book.build_directly(status=1)
    assert "docs_scenes/soup.toml: commands[0]: unknown key 'stpe'" in output
    assert "docs_scenes/ships/glider.toml: automata[0].start: the pattern reaches" in output
    assert not book.contents("figures")


def test_a_false_claim_fails_without_rendering_and_cannot_be_accepted(book):
    book.write("docs_scenes/soup.toml", SOUP + "[claims]\npopulation = 1\n")
    output = book.build_directly(status=1)
    assert rendered(output) == []
    assert "claims a population of 1" in output
    assert "cannot override" in book.run("samebits", "pins", "accept", "soup", status=1)


@pytest.mark.slow
def test_two_clean_builds_are_byte_identical(book):
    builds = []
    for cores in ("1", "2"):
        for folder in ("figures", "site", ".samebits", ".snakemake"):
            shutil.rmtree(book.root / folder, ignore_errors=True)
        book.environment["PYTHONHASHSEED"] = cores
        assert rendered(book.run("snakemake", "--cores", cores)) == BOTH
        builds.append(book.contents("figures") | book.contents("site"))
    assert builds[0] == builds[1]
    assert builds[0]["site/figures/ships/glider.webp"] == builds[0]["figures/ships/glider.webp"]
    pictures = [name for name in builds[0] if name.startswith(("figures/soup", "figures/ships"))]
    assert book.run("samebits", "verify", *pictures).count(": ok") == 5


@pytest.mark.slow
def test_the_gpu_renders_everything_again_against_the_same_pins(book):
    gpu()
    pins, figures = book.contents("pins"), book.contents("figures")
    on_gpu = ("snakemake", "figures", "--config", "backend=gpu")
    assert rendered(book.run(*on_gpu)) == ["ships/glider", "soup"]
    assert (book.contents("pins"), book.contents("figures")) == (pins, figures)
    assert rendered(book.build()) == []
    assert "Valid: auto, cpu, gpu" in book.run(*on_gpu[:3], "backend=cuda", status=1)
