import hashlib
import json
import struct

import imageio.v3 as iio
import numpy as np
import pytest
from PIL import Image, ImageSequence, PngImagePlugin

import samebits
from samebits.drawing.encoders import raster
from samebits.scenes.context import Context
from samebits.scenes.figures.verifying import verify
from samebits.scenes.reading import scene_files
from tests.support import ROOT, cli, soup, world

MOVING = ["webp", "gif", "apng"]
SHORT = {"width": 90, "animation": {"frames": 5, "every": 2, "ms": 70}}


def frames(path):
    return iio.imread(path, plugin="pillow", index=..., mode="RGB")


@pytest.mark.parametrize("kind", MOVING)
@pytest.mark.parametrize("rule", ["B24/S35", "B2/S23/C90"])
def test_animations_are_lossless_and_loop(tmp_path, kind, rule):
    ours = world(soup(rule), family="hex", figure=SHORT).step(20)
    ours.save(path := tmp_path / f"a.{kind}")
    assert ours.generation == 20
    assert len(frames(path)) == 5
    for frame in frames(path):
        assert np.array_equal(frame, np.asarray(ours.picture(smooth=kind != "gif"))[..., :3])
        ours.step(2)
    with Image.open(path) as image:
        image.load()
        assert (image.info["loop"], image.info["duration"]) == (0, 70)


def test_a_still_with_many_colours_is_lossless_and_its_hash_is_as_documented(tmp_path):
    ours = world(
        soup("Life"), family="kagome", size=(40, 40), figure={"colour": "age", "width": 200}
    )
    ours.step(40).save(path := tmp_path / "a.png")
    image = ours.picture()
    assert image.getcolors(256) is None
    assert np.array_equal(frames(path)[0], np.asarray(image)[..., :3])
    digest = hashlib.sha256(struct.pack("<II", *image.size) + image.tobytes()).hexdigest()
    assert scene_files.read(path).record.picture == digest


@pytest.mark.parametrize("kind", ["png", *MOVING])
@pytest.mark.parametrize(
    ("runs", "width"),
    [("bo$2bo$3o!", 48), ("2o$2o!", 48), ("2o$o!", 3), ("3o!", 4), ("o!", 1)],
    ids=["moving", "unchanging", "settling", "narrow", "one pixel"],
)
def test_a_file_is_all_that_verify_needs(here, kind, runs, width):
    (here / "p.rle").write_text(runs)
    ours = world({"start": {"pattern": "p.rle"}}, figure=SHORT | {"width": width})
    ours.save(f"a.{kind}")
    (here / "p.rle").unlink()
    assert ours.hash in cli("verify", f"a.{kind}").stdout
    assert samebits.load(f"a.{kind}").hash == ours.hash
    assert scene_files.read(here / f"a.{kind}").record.version == samebits.__version__


def test_the_three_animations_of_one_timeline_have_one_hash(tmp_path):
    ours = world({"start": {"rle": "2o$o!"}}, figure=SHORT | {"smooth": False})
    for kind in MOVING:
        ours.save(tmp_path / f"a.{kind}")
    ours.save(tmp_path / "slow.webp", animation={"frames": 5, "every": 2, "ms": 80})
    hashes = {path.name: scene_files.read(path).record.picture for path in tmp_path.iterdir()}
    assert hashes["a.webp"] == hashes["a.gif"] == hashes["a.apng"] != hashes["slow.webp"]


def resave(path, edit_text=str, edit_image=lambda image: image):
    with Image.open(path) as image:
        chunks = PngImagePlugin.PngInfo()
        chunks.add_text("samebits", edit_text(image.info["samebits"]))
        edited = edit_image(image.convert("RGBA"))
    edited.save(path, pnginfo=chunks)


@pytest.mark.parametrize(
    ("edit", "status", "message"),
    [
        ({}, 0, "ok"),
        ({"edit_image": lambda image: image.rotate(180)}, 1, "its pixels"),
        ({"edit_image": lambda image: image.putalpha(254) or image}, 1, "its pixels"),
        ({"edit_text": lambda text: text.replace("B3/", "B36/")}, 1, "recorded cells_hash"),
        ({"edit_text": lambda text: text.replace('"width":90', '"width":91')}, 1, "other pixels"),
        ({"edit_text": lambda text: "hello"}, 2, "carries no scene"),
        ({"edit_text": lambda text: text[:-9]}, 2, "not valid JSON"),
        ({"edit_text": lambda t: t.replace('"random":0.4', '"pattern":"p.rle"')}, 2, "name a file"),
    ],
)
def test_verify_notices_an_edited_picture(here, edit, status, message):
    world(soup(), figure=SHORT).step(5).save("a.png")
    resave("a.png", **edit)
    assert message in cli("verify", "a.png", status=status).output


@pytest.mark.parametrize("kind", ["png", *MOVING])
def test_a_file_cut_short_never_verifies(here, kind):
    world(soup(), figure=SHORT).save(path := here / f"a.{kind}")
    data = path.read_bytes()
    for size in range(0, len(data) - 40, len(data) // 23):
        path.write_bytes(data[:size])
        with pytest.raises((samebits.InputError, samebits.MismatchError)):
            verify(path, *scene_files.read(path), Context())


def test_a_large_scene_fits_in_every_kind_of_file(here):
    world(soup(), size=(1500, 1200)).save("soup.rle")
    assert (here / "soup.rle").stat().st_size > 1 << 20
    ours = samebits.load("soup.rle")
    for kind in ["png", *MOVING]:
        ours.save(f"a.{kind}", width=30, animation={"frames": 2})
        assert ours.hash in cli("verify", f"a.{kind}").stdout


def test_words_stay_out_of_the_picture(tmp_path):
    world(soup(), title="secret", figure={"alt": "secret", "caption": "secret"}).save(
        tmp_path / "a.png"
    )
    assert "secret" not in raster.extract_text((tmp_path / "a.png").read_bytes())


@pytest.mark.parametrize("kind", ["png", "webp"])
def test_an_encoder_that_alters_pixels_is_caught(tmp_path, monkeypatch, kind):
    save = Image.Image.save
    monkeypatch.setattr(Image.Image, "save", lambda im, *a, **k: save(im.rotate(180), *a, **k))
    with pytest.raises(samebits.MismatchError, match="did not keep the pixels"):
        world(soup(), figure=SHORT).save(tmp_path / f"a.{kind}")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("name", "animation", "message"),
    [
        ("a.gif", {"ms": 33}, "multiple of 10"),
        ("a.webp", {"frames": 5000}, "pixels in all"),
        ("a.webp", {"frames": 11, "ms": 60_000}, "600 s at most"),
        ("a.jpg", {}, "Valid: .png, .svg"),
    ],
)
def test_refusals(tmp_path, name, animation, message):
    with pytest.raises(samebits.InputError, match=message):
        world(soup()).save(tmp_path / name, animation=animation)


@pytest.mark.parametrize("path", sorted((ROOT / "tests/stored").glob("*.*")), ids=lambda p: p.name)
def test_what_format_1_stored_still_opens_whole(path):
    assert ": ok" in cli("verify", path).stdout
    assert json.loads(cli("run", path, "--json").stdout)["population"] > 0


@pytest.mark.parametrize("kind", ["apng", "gif", "webp"])
def test_a_hold_of_minutes_keeps_its_length(tmp_path, kind):
    fading = samebits.load({"tiling": {"size": [4, 4]}, "automata": [{"start": {"rle": "o!"}}]})
    fading.save(path := tmp_path / f"a.{kind}", width=8, animation={"frames": 8, "ms": 33_330})
    with Image.open(path) as image:
        frames = ImageSequence.Iterator(image)
        assert sum(frame.load() and frame.info["duration"] for frame in frames) == 8 * 33_330
    cli("verify", path)
