import itertools

import numpy as np
import pytest
from matplotlib.path import Path

from samebits.drawing import painting
from samebits.drawing.palettes import PALETTES
from tests.shapes import polygons
from tests.support import TILINGS, soup, world

PLAIN = {"palette": ["#000000", "#ff0000"], "background": "#0000ff"}


def pixels(ours, **figure):
    return np.asarray(ours.picture(**figure)).astype(int)[..., :3]


@pytest.mark.sample(3, rest="thorough")
@pytest.mark.parametrize("family", TILINGS)
@pytest.mark.parametrize("smooth", [True, False])
@pytest.mark.parametrize("width", [5, 97])
def test_pixels_are_the_mean_of_their_samples(family, smooth, width):
    """matplotlib decides which polygon holds each sample. Only those on a side may differ."""
    ours, shapes = world(soup(), family=family, size=(7, 6)), polygons(family, 7, 6)
    got, n = pixels(ours, width=width, smooth=smooth, **PLAIN), 4 if smooth else 1
    corners = np.concatenate(shapes)
    y, x = (np.mgrid[: got.shape[0] * n, : width * n] + 0.5) / n
    samples = np.stack([x, y], -1).reshape(-1, 2) * np.ptp(corners[:, 0]) / width + corners.min(0)
    near = np.ptp(corners[:, 0]) / width / 200
    bounds = []
    for margin in (-near, near):
        red = np.zeros(len(samples), bool)
        for shape in itertools.compress(shapes, ours.cells.ravel()):
            red |= Path([*shape, shape[0]], closed=True).contains_points(samples, radius=margin)
        bounds.append(np.floor(255 * red.reshape(-1, n, width, n).mean(axis=(1, 3)) + 0.5))
    assert np.all((bounds[0] <= got[..., 0]) & (got[..., 0] <= bounds[1]))
    assert np.mean(bounds[0] == bounds[1]) > 0.5


@pytest.mark.parametrize("family", TILINGS)
@pytest.mark.parametrize("width", [13, 160, 333])
def test_tiles_leave_no_seam_and_never_overlap(family, width):
    got = pixels(world(soup(chance=1), family=family, size=(30, 30)), width=width, **PLAIN)
    assert np.all(
        got[len(got) // 8 + 1 : -len(got) // 8, width // 8 + 1 : -width // 8] == (255, 0, 0)
    )


def test_a_sample_on_a_side_belongs_to_the_tile_on_its_right_and_below():
    ours = world({"rule": "Life", "start": {"cells": [[1, 1]]}}, size=(2, 2))
    assert pixels(ours, width=1, smooth=False, **PLAIN).tolist() == [[[255, 0, 0]]]


def test_squares_are_sharp_by_default():
    ours = world(soup(), size=(70, 33))
    assert np.array_equal(
        pixels(ours, **PLAIN)[..., 0], np.kron(ours.cells, np.full((13, 13), 255))
    )


@pytest.mark.parametrize("outline", [1, 2, 3])
def test_outlines_between_squares_are_whole_pixels(outline):
    got = pixels(world(soup(chance=1), size=(3, 3)), width=60, outline=outline, **PLAIN)
    assert sorted(got[30, 10:30, 2]) == [0] * (20 - outline) + [255] * outline


def test_runs_made_in_many_batches_draw_the_same(monkeypatch):
    ours = world(soup(), family="3.12.12")
    whole = pixels(ours, width=200)
    monkeypatch.setattr(painting, "_RUNS_AT_ONCE", 8)
    assert np.array_equal(pixels(ours, width=200), whole)


def test_colours_by_state_age_and_field():
    colours = ["#000000", "#010000", "#020000", "#030000"]
    flat = {"width": 12, "palette": colours}
    ant = world({"rule": "Ant RLLR"}).step(500)
    assert np.array_equal(pixels(ant, **flat)[..., 0], ant.cells)
    fading = world(soup("Star Wars")).step(3)
    assert np.array_equal(
        pixels(fading, width=12, palette=[*colours, "#ffffff"])[..., 0], fading.cells
    )
    assert len(np.unique(pixels(ant, width=12, palette=["#000000", "#ff0000"])[..., 0])) == 4
    two = world(soup(), soup(field="top"))
    assert np.array_equal(pixels(two, **flat)[..., 0], np.maximum(two.fields[0], 2 * two.fields[1]))
    life = world(soup(), size=(60, 60)).step(300)
    grey = pixels(life, width=60, colour="age", palette=["#000000", "#010101", "#ffffff"])[..., 0]
    by_age = grey.ravel()[np.argsort(life.ages.ravel())]
    assert np.all(np.diff(by_age) >= 0)
    assert (grey[life.ages == 1][0], grey[life.ages == 255][0]) == (1, 255)
    assert len(set(by_age)) > 8


def lightness(colour):
    channels = np.array([colour >> 16, colour >> 8 & 255, colour & 255]) / 255
    linear = np.where(channels < 0.04045, channels / 12.92, ((channels + 0.055) / 1.055) ** 2.4)
    return linear @ (0.2126, 0.7152, 0.0722)


@pytest.mark.parametrize("name", PALETTES)
def test_ramps_and_first_inks_need_no_colour_vision(name):
    palette = PALETTES[name]
    steps = np.diff([lightness(colour) for colour in (*palette.gradient(16), palette.empty)])
    assert np.all(steps > 0) or np.all(steps < 0)
    dark, light = sorted([lightness(palette.inks[0]), lightness(palette.empty)])
    assert (light + 0.05) / (dark + 0.05) > 7
