import hashlib
import json
import os
import shutil
import struct
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import samebits
from samebits import InputError
from samebits.drawing.frames import Frame
from samebits.drawing.sketch_kernels import sketch_frames
from samebits.models import Streams
from samebits.scenes.tolerances import sketch_difference
from tests.models.walker import scene, source
from tests.support import ROOT, cli, run_json


def test_a_run_is_the_model_stepped_on_its_named_stream(folder):
    world, x = samebits.load(scene(model={"parameters": {"stride": 2}})), 0.0
    moves = Streams(7)["moves"].normal(size=8).tolist()
    for move in moves:
        x += 2 * move
    assert world.state == {"walker": {"x": x}, "time": 8}
    assert [entry["decision"] for entry in world.log()] == [move > 0 for move in moves]
    link = bytes(32)
    for entry in world.log():
        link = hashlib.sha256(link + b"null\n" + (b"T" if entry["decision"] else b"F")).digest()
        assert entry["log_hash"] == link.hex()
    assert (entry["hash"], entry["log_hash"]) == (world.hash, world.result["log_hash"])


def test_a_result_has_its_seeds_and_config_and_no_clock(folder):
    first = cli("run", "scene.toml", "--save", "a.json", "--log", "a.jsonl").stdout
    assert first == cli("run", "scene.toml", "--save", "b.json").stdout
    assert Path("a.json").read_bytes() == Path("b.json").read_bytes()
    assert len(Path("a.jsonl").read_text().splitlines()) == 8
    ours, other = run_json("scene.toml"), run_json("scene.toml", "--seed", 8)
    assert ours.keys() >= {"generation", "population", "hash", "cells_hash", "step_seconds"}
    assert (ours["seeds"], other["seeds"]) == ({"moves": 7}, {"moves": 8})
    assert all(ours[key] != other[key] for key in ("cells_hash", "config", "measures"))
    mixed = samebits.load(scene(model={"seeds": {"moves": 8}})).result
    assert (mixed["cells_hash"], mixed["seed"], mixed["seeds"]) == (
        other["cells_hash"],
        7,
        {"moves": 8},
    )


def test_cuts_pictures_and_failures_leave_a_run_as_it_was(folder):
    world, whole = samebits.load(scene(3)), samebits.load(scene(8))
    world.save("a.webp", animation={"frames": 20})
    with pytest.raises(InputError, match="in step 4: TypeError"):
        world.act("sideways")
    assert world.step(2).step(3).result == whole.result


def test_actions_from_other_threads_replay_and_seal_the_run(folder):
    world = samebits.load(scene(2))
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(world.act, np.linspace(-1, 1, 400)))
    world.step(3).save("run.json")
    again = samebits.load("run.json")
    assert again.result == world.result
    assert (again.generation, again.result["decisions"]) == (405, "sealed")
    assert sorted(e["action"] for e in list(again.log())[2:402]) == list(np.linspace(-1, 1, 400))
    saved = json.loads(Path("run.json").read_text())
    saved["record"]["outcome"]["decisions"] = "reproduced"
    Path("run.json").write_text(json.dumps(saved))
    assert "other decisions" in cli("verify", "run.json", status=1).output


@pytest.mark.sample(3, rest="slow")
@pytest.mark.parametrize("kind", ["json", "png", "svg", "webp", "gif", "apng"])
def test_each_file_verifies_until_the_model_changes(folder, kind):
    samebits.load("scene.toml").save(f"a.{kind}", animation={"frames": 3})
    cli("verify", f"a.{kind}")
    folder.plant(top="# a comment")
    cli("verify", f"a.{kind}")
    folder.plant(step="self.x += 1e-12")
    assert "files of walker:Walker have changed" in cli("verify", f"a.{kind}", status=1).output


@pytest.mark.parametrize("figure", [{}, {"plot": {"measures": ["x"]}, "width": 300}])
def test_tolerances_decide_what_verifies(folder, figure):
    folder.plant(members="tolerances = {}")
    samebits.load("scene.toml").save("a.png", **figure)
    for error, tolerances, status in [(1e-12, {}, 0), (1e-7, {}, 1), (1e-7, {"x": (0, 1e-6)}, 0)]:
        folder.plant(members=f"tolerances = {tolerances}", step=f"self.x += {error}")
        cli("verify", "a.png", status=status)


@pytest.mark.parametrize(
    ("tolerances", "value", "claimed", "status"),
    [
        ("{}", "1.0", "inf", 2),
        ("{}", "1.0", "nan", 2),
        ("{}", "1.0", "[-inf, inf]", 2),
        ("{}", "1.0", "[0, inf]", 0),
        ("{}", "9e-10", "1e-15", 1),
        ("{}", "2.9e-9", "2e-9", 1),
        ("{'x': 1e-6}", "9e-10", "1e-15", 1),
        ("{}", "1e-15 + 1e-27", "1e-15", 0),
        ("{}", "1e-17", "0", 0),
        ("{}", "0.1234567894", "0.123456789", 0),
        ("{'x': (0, 0.5)}", "3.4", "3", 0),
    ],
)
def test_no_claim_holds_for_anything(folder, tolerances, value, claimed, status):
    folder.plant(members=f"tolerances = {tolerances}", step=f"self.x = {value}")
    with Path("scene.toml").open("a") as file:
        file.write(f"[claims]\nmeasures = {{ x = {claimed} }}\n")
    assert ("claim" in cli("run", "scene.toml", status=status).output) == bool(status)


def test_claims_on_measures(folder):
    samebits.load(scene(claims={"measures": {"time": 8, "x": [-50, 50]}}))
    for claim, words in [
        ({"time": 9}, "it is 8"),
        ({"x": [50, 60]}, "from 50"),
        ({"tim": 8}, "'time'"),
    ]:
        with pytest.raises(samebits.MismatchError, match=words):
            samebits.load(scene(claims={"measures": claim}))


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"model": {"name": "walkr:Walker"}}, "Did you mean 'walker'"),
        ({"model": {"name": "walker:Walkr"}}, "Did you mean 'Walker'"),
        ({"model": {"name": "walker"}}, "no model 'walker' is installed"),
        ({"model": {"name": "../models/walker:Walker"}}, "never a path"),
        ({"model": {"name": "os:system"}}, "no models/os.py"),
        ({"model": {"name": "walker:Path"}}, "no method step"),
        ({"model": {"parameters": {"strid": 1}}}, "Did you mean 'stride'"),
        ({"model": {"parameters": {"stride": "far"}}}, "parameters.stride: expected a number"),
        ({"model": {"parameters": {"stride": float("nan")}}}, "finite"),
        ({"model": {"seeds": {"move": 1}}}, "Did you mean 'moves'"),
        ({"model": {"actions": [1] * 9}}, "step = 1"),
        ({"tiling": {}}, "tiling is for automata"),
        ({"figure": {"trail": 3}}, "figure.trail is for automata"),
        ({"claims": {"period": 2}}, "Valid: measures"),
        ({"commands": [{"remove": 0}]}, "unknown key 'remove'. Valid: step"),
    ],
)
def test_bad_scenes_are_refused_with_the_cause(folder, keys, words):
    with pytest.raises(InputError, match=words):
        samebits.load(scene(**keys))


def test_keys_that_say_nothing_are_ignored_whichever_source_has_them(folder):
    figure = {"crop": None, "outline": 0, "ants": False, "colour": "state"}
    idle = {"tiling": None, "automata": [], "reseed": [], "claims": {"population": None}}
    assert samebits.load(scene(figure=figure, **idle)).hash == samebits.load(scene()).hash
    life = {"tiling": {"size": [4, 4]}, "automata": [{"rule": "Life"}]}
    assert samebits.load(life | {"model": None}).hash == samebits.load(life).hash
    with pytest.raises(InputError, match="Did you mean 'model'"):
        samebits.load({"modle": {"name": "walker:Walker"}})


@pytest.mark.parametrize(
    ("gaps", "words"),
    [
        ({"step": "1 / 0"}, "walker.py:17: in step 3: ZeroDivisionError"),
        ({"step": "raise SystemExit"}, "walker.py:17: in step 3: SystemExit"),
        ({"top": "import nothing_at_all"}, "walker.py:5: on import"),
        ({"top": "def"}, "walker.py:5: invalid syntax"),
        ({"top": "\0"}, "walker.py: source code string cannot contain null bytes"),
        ({"members": "version = None"}, "version = 1"),
        ({"step": "self.x = math.nan"}, "x is nan"),
        ({"step": "return self.step"}, "a method cannot be hashed"),
        ({"picture": "[1]"}, "must give a Drawing"),
        ({"picture": "self.moves.uniform() and drawing"}, "it takes a draw"),
        ({"picture": "setattr(self, 'x', 9) or drawing"}, "it changes the state"),
        ({"step": "np.loadtxt('scene.toml')"}, "scene.toml, which the scene does not declare"),
        ({"members": "tolerances = {'tim': 1}"}, "Did you mean 'time'"),
    ],
)
def test_a_model_s_faults_are_located_without_a_traceback(folder, gaps, words):
    folder.plant(**gaps)
    assert words in cli("run", "scene.toml", "--png", "a.png", status=2).output


def test_a_stranger_s_file_never_runs_the_code_beside_it(folder):
    samebits.load("scene.toml").save("gift/docs_scenes/a.png")
    shutil.copy("scene.toml", "gift")
    shutil.move("models", "gift")
    for name in ("gift/docs_scenes/a.png", "gift/scene.toml"):
        assert "there is no models/walker.py" in cli("run", name, status=2).output
    cli("run", shutil.move("gift/scene.toml", "gift/docs_scenes"))


def test_an_edit_counts_whatever_its_time_and_line_ends_do_not(folder):
    path, before = Path("models/walker.py"), samebits.load("scene.toml").result
    path.write_bytes(b"\xef\xbb\xbf" + source().replace("\n", "\r\n").encode())
    assert samebits.load("scene.toml").result == before
    times = path.stat().st_atime_ns, path.stat().st_mtime_ns
    path.write_bytes(path.read_bytes().replace(b"= 1.0", b"= 2.0"))
    os.utime(path, ns=times)
    assert samebits.load("scene.toml").measures["x"] == 2 * before["measures"]["x"]


def test_a_package_has_its_own_modules_and_data(folder):
    Path("models/walker.py").unlink()
    Path("models/walker").mkdir()
    Path("models/walker/__init__.py").write_text("from .body import Walker")
    Path("models/walker/body.py").write_text(
        source(start="self.stride = float(Path(__file__).with_name('stride.txt').read_text())")
    )
    results = []
    for stride in "12":
        Path("models/walker/stride.txt").write_text(stride)
        results.append(samebits.load("scene.toml").result)
    assert results[1]["measures"]["x"] == 2 * results[0]["measures"]["x"]
    assert results[0]["models"] != results[1]["models"]


def test_data_beside_a_model_is_among_its_files_and_prints_spoil_no_result(folder):
    folder.plant(start="print(1); self.x = float(Path(__file__).with_name('x.csv').read_text())")
    results = [Path("models/x.csv").write_text(x) and run_json("scene.toml") for x in "12"]
    assert results[0]["models"] != results[1]["models"]


def test_numba_s_cache_and_annotations_for_checkers_alone(folder):
    Path("models/walker.py").unlink()
    Path("models/walker").mkdir()
    top = "import numba\nfrom .rate import RATE\n@numba.njit(cache=True)\ndef rate(): return RATE"
    text = source(top=top, step="self.x = rate()").replace("streams, ", "streams: Absent, ")
    Path("models/walker/__init__.py").write_text("from __future__ import annotations\n" + text)
    for rate in (1, 2):
        Path("models/walker/rate.py").write_text(f"RATE = {rate}")
        assert samebits.load(scene(model={"parameters": {"stride": 1}})).measures["x"] == rate


def test_an_installed_entry_point(folder, monkeypatch):
    Path("site/strolling-1.dist-info").mkdir(parents=True)
    Path("site/strolling-1.dist-info/METADATA").write_text("Name: strolling\nVersion: 1\n")
    points = "[samebits.models]\nstroller = strolling:Walker\n"
    Path("site/strolling-1.dist-info/entry_points.txt").write_text(points)
    Path("site/strolling.py").write_text(source())
    monkeypatch.syspath_prepend(folder.root / "site")
    assert samebits.load(scene(model={"name": "stroller"})).hash == samebits.load(scene()).hash


def test_a_drawing_covers_its_area_and_overlaps_of_a_line_are_painted_once(folder):
    shapes = "d = Drawing(20, 10); d.polygon([(1, 1), (1, 3), (5, 3), (5, 1)], '#000000')"
    shapes += (
        "; d.circle(10, 5, 3, '#000000'); d.line([(15, 2), (19, 2), (15, 2)], 2, '#000000', 0.5)"
    )
    folder.plant(top=shapes, picture="d")
    figure = {"width": 200, "palette": ["#ffffff", "#ff0000"]}
    ink = 1 - np.asarray(samebits.load("scene.toml").picture(**figure))[..., 0] / 255
    assert ink[:, :60].sum() == ink[10:30, 10:50].sum() == 800
    assert ink[:, 60:135].sum() == pytest.approx(np.pi * 900, rel=0.005)
    assert ink[:, 135:].max() == pytest.approx(0.5, abs=0.01)


def test_a_drawing_has_the_colour_that_it_names(folder):
    folder.plant(top="d = Drawing(20, 10); d.circle(10, 5, 30, '#12ab56')", picture="d")
    assert samebits.load("scene.toml").picture().getpixel((20, 10))[:3] == (0x12, 0xAB, 0x56)


def test_arrays_are_pictures_too(folder):
    folder.plant(picture="np.array([[0, 1], [2, 0]])")
    samebits.load("scene.toml").save("a.png", width=4, palette=["#000001", "#000002", "#000003"])
    blue = np.asarray(Image.open("a.png").convert("RGB"))[..., 2]
    assert blue.tolist() == [[1, 1, 2, 2], [1, 1, 2, 2], [3, 3, 1, 1], [3, 3, 1, 1]]
    folder.plant(picture="np.full((1, 2, 3), (1, 2, 3), np.uint8)")
    assert samebits.load("scene.toml").picture().tobytes()[:4] == struct.pack("4B", 1, 2, 3, 255)


@pytest.mark.parametrize("name", ["run.json", "run.png", "sweep.png", "loose.png"])
def test_what_format_1_stored_still_opens_whole(folder, name):
    folder.plant(members="tolerances = {}" * (name == "loose.png"))
    assert ": ok" in cli("verify", ROOT / "tests" / "stored" / "models" / f"format-1-{name}").stdout


def test_the_sketch_estimates_the_distance_between_pictures():
    random = np.random.default_rng(0)
    a = random.integers(0, 256, (60, 80, 4), np.uint8)
    for changed in (1, 30, 4000):
        b = a.copy()
        b.reshape(-1, 4)[random.choice(4800, changed, replace=False), :3] ^= 0x55
        true = np.sqrt(np.mean((a[..., :3] - b[..., :3].astype(float)) ** 2)) / 255
        sketches = [sketch_frames([Frame(pixels)]) for pixels in (a, b)]
        assert sketch_difference(*sketches, {"picture": (0, true * 0.7)})
        assert not sketch_difference(*sketches, {"picture": (0, true * 1.3)})


@pytest.mark.parametrize("kind", ["png", "svg", "gif"])
def test_a_picture_with_tolerances_verifies_only_while_it_looks_the_same(folder, kind):
    folder.plant(members="tolerances = {}")
    samebits.load("scene.toml").save(f"a.{kind}", animation={"frames": 2})
    cli("verify", f"a.{kind}")
    folder.plant(members="tolerances = {}", picture="Drawing(20, 10)")
    assert "the picture moved" in cli("verify", f"a.{kind}", status=1).output
