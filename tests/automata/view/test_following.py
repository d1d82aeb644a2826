"""Views that follow, slices through time, and neighbourhoods of any range."""

import numpy as np
import pytest

import samebits
from samebits.scenes.figures.figure_files import FigureFile
from tests.support import soup, world

GLIDER = {"rule": "Life", "start": {"rle": "bo$2bo$3o!"}}
RED = {"palette": ["#000000", "#ff0000"], "background": "#000000"}


def red(ours, **figure):
    return np.asarray(ours.picture(**RED, **figure))[..., 0] // 255


def frames(ours, **figure):
    drawn = FigureFile(ours._with_figure(RED | figure), "apng").renderer.frames()
    return [frame.pixels for frame in drawn]


def assert_centred(mask, slack):
    for places, side in zip(np.nonzero(mask), mask.shape, strict=True):
        assert abs((places.min() + places.max() + 1) / 2 - side / 2) <= slack


@pytest.mark.parametrize(
    ("boundary", "size", "window"),
    [
        ("open", 8, [9, 9]),
        ("open", 8, None),
        ("wrap", 10, None),
        ("wrap", 14, [8, 8]),
        ("dead", 90, [8, 8]),
    ],
)
def test_a_followed_glider_stays_in_the_middle(boundary, size, window):
    ours = world(GLIDER, size=(size, size), boundary=boundary)
    figure = {"follow": True, "zoom": 1, "animation": {"frames": 40, "every": 3}}
    shown = frames(ours, **figure, **({"window": window} if window else {}))
    for pixels in shown:
        assert (pixels[..., 0] == 255).sum() == 5
        assert_centred(pixels[..., 0], 1)
    assert np.array_equal(shown[1], shown[5])


def test_a_ship_is_followed_past_any_machine_integer():
    ours = world(GLIDER, boundary="open")
    assert np.array_equal(
        red(ours, follow=True, zoom=1), red(ours.step(4 * 10**14), follow=True, zoom=1)
    )


@pytest.mark.parametrize("boundary", ["wrap", "open", "dead"])
@pytest.mark.parametrize("family", ["hex", "3.3.3.3.6"])
def test_following_keeps_a_shape_whole_on_a_leaning_lattice(family, boundary):
    """The cells of a neighbourhood, which on a torus of odd height lies across both seams."""
    keys = {"family": family, "size": (12, 13), "boundary": boundary}
    figure = {"follow": True, "window": [16, 16], "zoom": 12}

    def disc(at):
        grown = world({"rule": "B123456/S0123456", "start": {"cells": [at]}}, **keys).step(1)
        mask = red(grown, **figure)
        assert_centred(mask, 2.7 * 12)
        return [mask.sum(), *(np.ptp(places) for places in np.nonzero(mask))]

    assert disc([0, 0] if boundary != "dead" else [2, 3]) == pytest.approx(disc([6, 6]), rel=0.05)


def test_following_on_a_patch():
    start = {"rule": "Life", "start": {"cells": [[7, -5]]}}
    ours = samebits.load({"tiling": {"family": "hat", "cells": 900}, "automata": [start]})
    assert_centred(red(ours, follow=True, window=[12, 12], zoom=10), 10)


@pytest.mark.parametrize(("boundary", "size"), [("open", 8), ("wrap", 30), ("dead", 60)])
def test_a_mark_stays_with_its_cells_and_leaves_a_view_that_follows(boundary, size):
    ours = world(GLIDER, size=(size, size), boundary=boundary)
    marks = [{"box": [size // 2 - 1, size // 2 - 1, 3, 3], "colour": "#00ff00", "text": "a"}]
    figure = {"follow": True, "window": [10, 10], "zoom": 10, "marks": marks}
    green = [p[..., 1] > 30 for p in frames(ours, **figure, animation={"frames": 12, "every": 4})]
    assert np.array_equal(green[1][30:-10, :-10], green[0][40:, 10:])
    assert [each[2:, 2:].any() for each in green] == [True] * 7 + [False] * 5


@pytest.mark.parametrize("family", ["square", "3.6.3.6"])
@pytest.mark.parametrize(
    ("line", "index"), [({"row": 3}, (3,)), ({"column": 7}, (..., 7)), ({}, (5,))]
)
def test_a_slice_is_that_line_of_cells_in_each_generation(family, line, index):
    ours = world(soup(), family=family, boundary="wrap").step(2)
    got = red(ours, slice=line | {"generations": 6, "every": 2}, zoom=1)
    for row in got:
        cells = ours._running.state.fields[0].cells.reshape(10, -1, 12)[index]
        assert np.array_equal(row, (cells if "column" in line else cells.T).ravel())
        ours.step(2)


@pytest.mark.parametrize("family", ["square", "hex"])
@pytest.mark.parametrize("line", [{"row": 21}, {"column": 19}])
def test_a_slice_of_the_open_plane_is_that_of_a_grid_large_enough(family, line):
    cells = [[x, y] for x in range(17, 23) for y in range(18, 24) if (x * x + y) % 3]
    automaton, figure = (
        {"rule": "B2/S34", "start": {"cells": cells}},
        {"crop": [9, 11, 22, 21], "zoom": 1},
    )
    plane, grid = (
        red(
            world(automaton, family=family, size=(40, 40), boundary=each),
            slice=line | {"generations": 8},
            **figure,
        )
        for each in ("open", "dead")
    )
    assert plane.any()
    assert np.array_equal(plane, grid)


@pytest.mark.parametrize(
    ("family", "keys", "count"),
    [
        ("square", {"neighbours": "touch"}, 11**2),
        ("square", {"neighbours": "edge"}, 61),  # the centred square number
        ("square", {"neighbours": "touch", "circular": True}, 97),  # points within 5.5 of one
        ("hex", {"neighbours": "edge"}, 91),  # the centred hexagonal number
    ],
)
@pytest.mark.parametrize(("boundary", "cell"), [("dead", [10, 10]), ("wrap", [1, 19])])
def test_a_neighbourhood_has_the_cells_within_its_range(family, keys, count, boundary, cell):
    ours = world(soup(chance=0), family=family, size=(20, 20), boundary=boundary)

    def area(**highlight):
        picture = ours.picture(
            highlight=[{"cell": cell, **highlight}], width=800, smooth=False, **RED
        )
        return (np.asarray(picture)[..., 0] > 0).sum()

    assert area(range=5, **keys) / area() == pytest.approx(count, rel=0.01)


@pytest.mark.parametrize(
    ("boundary", "figure", "message"),
    [
        ("dead", {"follow": True}, "needs a `window`"),
        ("wrap", {"follow": True, "crop": [0, 0, 4, 4]}, "in place of `crop`"),
        ("open", {"follow": True, "trail": 4}, "follow or trail"),
        ("dead", {"slice": {"row": 10}}, "figure.slice reaches"),
        ("dead", {"slice": {"row": 1, "column": 1}}, "row or column"),
        ("dead", {"slice": {}, "trail": 2}, "cannot have `trail`"),
        ("open", {"slice": {}, "crop": [0, 0, 10**9, 1]}, "past the limit"),
        ("dead", {"highlight": [{"cell": [1, 1], "range": 2}]}, "give `neighbours` too"),
    ],
)
def test_a_view_that_cannot_be_drawn_is_refused(boundary, figure, message):
    with pytest.raises(samebits.InputError, match=message):
        world(GLIDER, boundary=boundary).picture(**figure)
