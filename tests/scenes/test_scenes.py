import json

import jsonschema
import pytest

import samebits
from samebits.scenes.reading.scene_files import read_scene
from samebits.scenes.reading.schema import schema
from samebits.scenes.serialise import config_hash
from tests.support import ROOT, THREE_AUTOMATA, cli, soup, world

GLIDER = "#N glider\nx = 3, y = 3, rule = B3/S23\nbo$2bo$\n3o!\n"
SCENE = '[tiling]\nsize = [9, 9]\n[[automata]]\nstart = { pattern = "glider.rle" }\n'
LIFE = '[[automata]]\nrule = "Life"\n'


def config(folder, scene=SCENE, pattern=GLIDER):
    (folder / "glider.rle").write_bytes(pattern.encode())
    (folder / "scene.toml").write_bytes(scene.encode())
    return config_hash(read_scene(folder / "scene.toml"))


@pytest.mark.parametrize(
    "same",
    [
        {"scene": "\ufeff" + SCENE.replace("\n", "\r\n\r\n")},
        {"scene": SCENE.replace("tiling]", 'Tiling]\nFamily = "Square"\nboundary = " Dead"')},
        {"scene": f'title = "T"\nseed = 0\n{SCENE}[claims]\npopulation = 1\n[figure]\nalt = "a"'},
        {"scene": SCENE + 'rule = "life"\nsteps_per_gen = 1\nneighbours = "touch"\n'},
        {"scene": SCENE + '[figure]\ncaption = "c"\noutline = 0\npalette = "Paper"\n[[commands]]'},
        {"pattern": "\ufeff" + GLIDER.replace("\n", " \r\n\r\n")},
        {"pattern": "#C caf\u00e9\rX=3,Y=3,RULE=23/3\rbo $2bo$3o"},
        {"pattern": GLIDER + "Found by Richard Guy.\n"},
    ],
)
def test_the_config_hash_ignores(tmp_path, same):
    assert config(tmp_path, **same) == config(tmp_path)


@pytest.mark.parametrize(
    "other",
    [
        {"scene": "seed = 1\n" + SCENE},
        {"scene": SCENE + "[figure]\noutline = 0.5"},
        {"scene": SCENE + "[figure]\nanimation = {}"},
        {"scene": SCENE + "[[commands]]\nstep = 1"},
        {"pattern": GLIDER.replace("3o", "2o")},
        {"pattern": GLIDER.replace("B3", "B36")},
    ],
)
def test_the_config_hash_notices(tmp_path, other):
    assert config(tmp_path, **other) != config(tmp_path)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("titel = 'x'", "unknown key 'titel'. Did you mean 'title'? Valid: format, title"),
        (
            LIFE + "start = { randon = 0.3 }",
            "automata[0].start: unknown key 'randon'. Did you mean",
        ),
        (LIFE + "start = 'full'", "automata[0].start: unknown value 'full'. Valid: empty"),
        (LIFE + "start = { random = 30 }", "automata[0].start.random: expected a number <= 1"),
        (LIFE + "start = { random = nan }", "automata[0].start.random: expected a number"),
        (LIFE + "start = { random = 1, rle = 'o!' }", "give one of random and rle"),
        (LIFE + "start = { cells = [[1, 1]], at = [1, 1] }", "at goes with random or pattern"),
        (LIFE + "start = { cells = [[64, 0]] }", "[64, 0] is off the grid: x is from 0 to 63"),
        (LIFE + "start = { cells = [[-1, 0]] }", "off the grid"),
        (LIFE + "start = { cells = [[4096]] }", "or [index] below 4096"),
        (LIFE + "start = { ants = [[1, 1, 0]] }", "ants need a rule such as 'Ant RL'"),
        (LIFE + "start = { rle = '2B!' }", "there is no state 2: B3/S23 has states 0 to 1"),
        (LIFE + "start = { rle = '999999999999999999999o!' }", "does not fit a grid of 64 by 64"),
        (LIFE + "start = { pattern = 'none.rle' }", "start: none.rle: cannot be read"),
        (LIFE + "start = { random = 1, size = [65, 1] }", "the rectangle reaches from"),
        (LIFE + "field = 'a'\n[[automata]]\nrule = '/2/3'\nfield = 'a'", "a field of its own"),
        (LIFE + "name = 'a'\n" + LIFE + "name = 'a'", "two automata have the name 'a'"),
        ("[[automata]]", "automata[0]: there is no rule"),
        ("[automata]\nrule = 'Life'", "automata: expected a list, got a table"),
        ("[[automata]]\nrule = 'B3/S23:T9,9'", "Give its size and boundary in [tiling]"),
        ("[[automata]]\nrule = 'B2/S34H'", "needs the hex tiling, not square"),
        ("[[automata]]\nrule = 'B3/S2V'\nneighbours = 'touch'", "uses edge neighbours, not touch"),
        ("[[automata]]\nrule = 'Ant RL'\nstart.ants = [[1, 1, 4]]", "from 0 to 3"),
        ("family = 'hex'\n[[automata]]\nrule = 'W30'", "needs the square tiling, not hex"),
        ("family = 'hex'\n" + LIFE + "start.rle = 'o!'", "a pattern needs the square tiling"),
        ("family = 'triangle'\n[[automata]]\nrule = 'Ant RN'", "even number of sides"),
        (
            "boundary = 'torus'",
            "tiling.boundary: unknown value 'torus'. Valid: dead, live, open, wrap",
        ),
        ("size = [0, 4]", "tiling.size[0]: expected a whole number >= 1"),
        ("size = [100000, 100000]", "past the limits of 1,073,741,824 cells"),
        ("size = [4, 4]\ncells = 9", "give size or cells, not both"),
        ("size = [4, 4]\nSize = [4, 4]", "size is given twice"),
        ("[figure]\nanimation = { frames = 3, poster = 3 }", "a frame from 0 to 2"),
        ("[figure]\npalette = 'nigth'", "Did you mean 'night'? Valid: paper, night, print"),
        ("[figure]\nwidth = 16000", "past the limits of 16,383 a side"),
        ("size = [4,", "not valid TOML"),
        ("size = " + "[" * 5000, "not valid TOML"),
        ("format = 2", "has format 2, and this release reads up to 1: upgrade samebits"),
    ],
)
def test_bad_scenes_get_one_message_with_file_place_and_cause(here, text, message):
    heading = "" if text.startswith(("titel", "format")) else "[tiling]\n"
    (here / "bad.toml").write_text(heading + text)
    error = cli("run", "bad.toml", "--png", "out.png", status=2).stderr
    assert error.startswith("samebits: bad.toml: ")
    assert message in error
    assert error.count("\n") == 1
    assert [path.name for path in here.iterdir()] == ["bad.toml"]


def test_text_that_is_not_utf8_is_named(here):
    (here / "wide.toml").write_text("seed = 1", "utf-16")
    assert "save the file as UTF-8" in cli("run", "wide.toml", status=2).stderr


def test_cells_gives_about_that_many_in_about_a_square():
    grid = samebits.load(
        {"tiling": {"family": "3.3.3.4.4", "cells": 20_000}}
    )._simulation.state.grid
    left, top, right, bottom = grid.bounds
    assert grid.count == pytest.approx(20_000, rel=0.02)
    assert (right - left) / (bottom - top) == pytest.approx(1, rel=0.05)


def test_a_saved_scene_holds_the_log_and_replays_without_its_files(tmp_path):
    config(tmp_path)
    ours = samebits.load(tmp_path / "scene.toml").step(3).step(4)
    ours.save(tmp_path / "saved.json")
    (tmp_path / "glider.rle").unlink()
    saved = json.loads((tmp_path / "saved.json").read_text())
    assert (saved["format"], saved["commands"]) == (1, [{"step": 7}])
    jsonschema.validate(saved, schema())
    assert samebits.load(tmp_path / "saved.json").hash == ours.hash


def test_loading_checks_claims_and_records(tmp_path):
    with pytest.raises(samebits.MismatchError, match="claims a population of 1, and it is 0"):
        world(claims={"population": 1})
    world(soup()).save(path := tmp_path / "saved.json")
    path.write_text(path.read_text().replace("0.4", "0.5"))
    with pytest.raises(samebits.MismatchError, match="recorded cells_hash"):
        samebits.load(path)


def test_a_claim_is_not_saved_with_a_later_generation(tmp_path):
    samebits.load(THREE_AUTOMATA).step().save(tmp_path / "later.json")
    assert samebits.load(tmp_path / "later.json").generation == 101


def test_the_published_schema_is_the_models():
    published = ROOT / "engine" / "samebits" / "scene.schema.json"
    assert published.read_text() == cli("schema").stdout, "write it again with `samebits schema`"
