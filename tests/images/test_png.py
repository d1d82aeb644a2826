import struct
import zlib

import numpy as np
import pytest

from samebits import InputError
from samebits.images.png_files import Png
from tests.reference.png import GREY, GREY_ALPHA, PALETTE, RGB, RGBA, chunk, encode
from tests.support import cli

CHANNELS = {GREY: 1, GREY_ALPHA: 2, RGB: 3, RGBA: 4}
FORMS = [(kind, depth) for kind in CHANNELS for depth in (8, 16)] + [(GREY, n) for n in (1, 2, 4)]
COLOURS = np.array([[255, 0, 0], [0, 90, 0], [3, 4, 5], [255, 255, 255]], np.uint8)
INDICES = np.random.default_rng(1).integers(0, 4, (12, 15))
PLAIN = encode(COLOURS[INDICES], RGB)


def noise(kind, depth):
    return np.random.default_rng(2).integers(0, 1 << depth, (11, 13, CHANNELS[kind]))


def profile(text):
    return b"name\0\0" + zlib.compress(bytes(128) + text)


@pytest.mark.parametrize("interlaced", [False, True])
@pytest.mark.parametrize(("kind", "depth"), FORMS)
def test_each_form_is_read_and_published_to_the_last_bit(load, here, kind, depth, interlaced):
    samples = noise(kind, depth)
    scaled = samples * 65535 // ((1 << depth) - 1)
    expected = scaled[..., [0, 0, 0] if kind in (GREY, GREY_ALPHA) else [0, 1, 2]]
    if kind in (GREY, RGB):
        key = {"tRNS": samples[0, 0].astype(">u2").tobytes()}
        alpha = 65535 * (samples != samples[0, 0]).any(axis=2)
    else:
        key, alpha = {}, scaled[..., -1]
    expected = np.dstack([expected, alpha]) * (alpha[..., None] > 0)
    (world := load(encode(samples, kind, depth, interlaced, **key))).save("out.png")
    assert np.array_equal(Png((here / "out.png").read_bytes()).pixels(), expected)
    assert np.array_equal(world.picture(), expected >> 8)


@pytest.mark.parametrize(
    "other",
    [
        encode(COLOURS[INDICES], RGB, level=0, interlaced=True),
        encode(COLOURS[INDICES].astype(int) * 257, RGB, 16),
        encode(np.dstack([COLOURS[INDICES], np.full_like(INDICES, 255)]), RGBA),
        encode(INDICES, PALETTE, 2, PLTE=COLOURS.tobytes()),
        encode(3 - INDICES, PALETTE, PLTE=COLOURS[::-1].tobytes()),
        encode(COLOURS[INDICES], RGB, tEXt=b"Date\0today", tIME=bytes(7), pHYs=bytes(9)),
        encode(COLOURS[INDICES], RGB, gAMA=struct.pack(">I", 45454)),
        encode(COLOURS[INDICES], RGB, iCCP=profile(b"sRGB IEC61966-2.1")),
    ],
    ids=["level", "deep", "alpha", "palette", "reordered", "metadata", "gamma", "profile"],
)
def test_another_encoding_passes(difference, other):
    assert difference(PLAIN, other) is None


def test_a_colour_under_full_transparency_does_not_count(difference):
    hidden = encode(INDICES, PALETTE, PLTE=COLOURS.tobytes(), tRNS=b"\0")
    other = encode(INDICES, PALETTE, PLTE=b"abc" + COLOURS[1:].tobytes(), tRNS=b"\0")
    assert difference(hidden, other) is None
    assert difference(hidden, PLAIN)


@pytest.mark.parametrize("channel", range(4))
def test_the_last_bit_of_one_pixel_fails_and_names_its_region(difference, channel):
    changed = (samples := noise(RGBA, 16)).copy()
    changed[1, -1, channel] ^= 1
    assert "top right" in difference(encode(samples, RGBA, 16), encode(changed, RGBA, 16))


@pytest.mark.parametrize("grey", [1, 128, 254])
def test_a_tolerance_passes_noise_and_not_a_new_mark(difference, grey):
    old, new = (grey + np.random.default_rng(seed).integers(0, 2, (90, 90)) for seed in (1, 2))
    assert difference(encode(old, GREY), encode(new, GREY), tolerance=0.002) is None
    new[40:50, 45] = grey ^ 128
    assert "centre" in difference(encode(old, GREY), encode(new, GREY), tolerance=0.002)


def test_size_and_colour_space_are_pinned(difference, load):
    assert "size" in difference(PLAIN, encode(COLOURS[INDICES.T], RGB))
    for keys in ({"gAMA": struct.pack(">I", 100_000)}, {"iCCP": profile(b"Display P3")}):
        assert "colour space" in difference(PLAIN, other := encode(COLOURS[INDICES], RGB, **keys))
        assert next(iter(keys.values())) in load(other)._repr_png_()


def test_nothing_unpinned_is_published(load):
    data = encode(COLOURS[INDICES], RGB, tEXt=b"Author\0secret", eXIf=b"secret") + b"secret"
    assert b"secret" not in load(data)._repr_png_()


def test_run_and_verify_from_a_folder_of_the_book(here, monkeypatch):
    (here / "docs_scenes").mkdir()
    (here / "docs_scenes/a.toml").write_text('[image]\nfile = "a.png"')
    (here / "a.png").write_bytes(encode(noise(RGBA, 16), RGBA, 16))
    monkeypatch.chdir("docs_scenes")
    cli("run", "a.toml", "--png", "copy.png")
    assert ": ok" in cli("verify", "copy.png").stdout
    assert "save it as .png" in cli("run", "a.toml", "--gif", "a.gif", status=2).stderr
    (here / "a.png").write_bytes(PLAIN)
    assert "not as recorded" in cli("verify", "copy.png", status=1).stderr


def with_header(width, height, depth=8):
    return (
        PLAIN[:8] + chunk(b"IHDR", struct.pack(">IIBBxxx", width, height, depth, RGB)) + PLAIN[33:]
    )


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "empty"),
        (PLAIN[:-20], "cut short"),
        (PLAIN[:60] + bytes([PLAIN[60] ^ 1]) + PLAIN[61:], "checksum"),
        (with_header(60_000, 60_000), "past the limits"),
        (with_header(15, 99), "pixels cannot be read"),
        (with_header(15, 12, depth=3), "header"),
        (encode(INDICES, PALETTE), "pixels cannot be read"),
        (encode(INDICES, PALETTE, PLTE=b"abc"), "pixels cannot be read"),
        (encode(INDICES, GREY, acTL=bytes(8)), "animated"),
        (b"\xff\xd8\xff\xe0", "a JPEG"),
        (b"version https://git-lfs.github.com/spec/v1", "git lfs pull"),
        (b"<svg/>", "something else"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused(load, data, message):
    with pytest.raises(InputError, match=rf"a\.png: .*{message}"):
        load(data)
