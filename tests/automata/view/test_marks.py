"""Marks, insets and legends are where the cells that they name are, and say what is so."""

from string import ascii_uppercase

import numpy as np
import pytest

import samebits
from samebits.drawing.canvas import Fill, Label, Placed
from samebits.drawing.legends import ColourBar, Swatch
from samebits.scenes.figures.figure_files import FigureFile
from tests.support import soup, world

RED = {"palette": ["#000000", "#ff0000"]}
BLACK_ON_BLACK = {"palette": ["#000000", "#000000"], "background": "#000000"}
PLACES = [
    ("square", "dead"),
    ("square", "open"),
    ("hex", "open"),
    ("3.6.3.6", "wrap"),
    ("3.3.3.3.6", "open"),
]


def pixels(ours, **figure):
    return np.asarray(ours.picture(**figure)).astype(int)[..., :3]


def renderer(ours, **figure):
    return FigureFile(ours._with_figure(figure), "png").renderer


def texts(ours, **figure):
    shapes = renderer(ours, **figure).canvas().shapes
    return [shape.text for shape in shapes if isinstance(shape, Label) and shape.text]


def with_cells(cells, family, boundary):
    return world({"rule": "Life", "start": {"cells": cells}}, family=family, boundary=boundary)


def middle_of(mask):
    return np.argwhere(mask).mean(axis=0)[::-1] + 0.5


@pytest.mark.parametrize(("family", "boundary"), PLACES)
def test_a_region_tints_the_cells_of_its_box_and_no_others(family, boundary):
    tiles = world(soup(), family=family).cells.size // 120
    cells = [[x, y, tile] for x in range(4, 7) for y in range(3, 5) for tile in range(tiles)]
    ours, view = with_cells(cells, family, boundary), {"crop": [1, 1, 9, 8], "width": 600}
    alive = pixels(ours, **view, **RED)[..., 0] > 127
    for region in ({"box": [4, 3, 3, 2]}, {"cells": cells}):
        marks = [region | {"colour": "#00ff00"}]
        green = pixels(ours, **view, **RED, marks=marks)[..., 1]
        assert (green[alive] > 30).all()
        assert ((green > 30) & ~alive).sum() < 0.08 * alive.sum()  # the outer half of the border
        assert (green[alive] < 80).mean() > 0.92  # and no border between its tiles


@pytest.mark.parametrize(("family", "boundary"), PLACES)
def test_an_arrow_points_at_the_middle_of_its_cell(family, boundary):
    cell = [7, 3, int(family.count(".") > 0)]
    ours, view = with_cells([cell], family, boundary), {"crop": [1, 1, 9, 8], "width": 600}
    marks = [{"at": [2, 7], "to": cell, "colour": "#00ff00"}]
    target = middle_of(pixels(ours, **view, **RED)[..., 0] > 127)
    arrow = np.argwhere(pixels(ours, **view, **RED, marks=marks)[..., 1] > 60)[:, ::-1] + 0.5
    tail = arrow[np.linalg.norm(arrow - target, axis=1).argmax()]
    assert np.linalg.norm(arrow[np.linalg.norm(arrow - tail, axis=1).argmax()] - target) < 3


def test_on_a_patch_marks_are_placed_by_length():
    ours = samebits.load({"tiling": {"family": "penrose-rhomb", "cells": 900}})
    marks = [{"box": [1, -3, 4, 2], "colour": "#00ff00"}]
    green = pixels(ours, crop=[-8, -8, 16, 16], zoom=20, marks=marks, **BLACK_ON_BLACK)[..., 1] > 30
    assert middle_of(green) == pytest.approx([220, 120], abs=10)
    assert green.sum() == pytest.approx(8 * 400, rel=0.3)


@pytest.mark.parametrize(("crop", "length"), [([0, 0, 40, 30], 10), ([0, 0, 8000, 6000], 2000)])
def test_a_scale_bar_has_its_length_also_where_blocks_stand_for_cells(crop, length):
    ours = with_cells([[1, 1]], "square", "open")
    marks = [{"scale": length, "colour": "#00ff00"}]
    green = pixels(ours, crop=crop, width=800, marks=marks, **RED)[..., 1] > 127
    assert green.sum(axis=1).max() == 200


@pytest.mark.parametrize("boundary", ["dead", "open"])
@pytest.mark.parametrize("corner", ["top-left", "bottom-right"])
def test_an_inset_is_the_crop_that_its_box_goes_round(boundary, corner):
    ours = world(soup(), size=(40, 40), boundary=boundary).step(5)
    box, style = [22, 4, 8, 6], {"outline": 1, "trail": 3}
    figure = {"crop": [0, 0, 40, 40], "zoom": 10, "inset": {"box": box, "corner": corner}, **style}
    whole, part = pixels(ours, **figure), pixels(ours, crop=box, zoom=20, **style)
    x, y = (10, 10) if corner == "top-left" else (230, 270)
    assert np.array_equal(whole[y : y + 120, x : x + 160], part)
    assert (whole[[39, 100], 222:298] == 0x22).all()
    assert (whole[42:98, [219, 300]] == 0x22).all()
    frames = list(FigureFile(ours._with_figure(figure), "apng").renderer.frames())
    assert np.array_equal(frames[4].pixels[..., :3], pixels(ours.step(4), **figure))


def test_nothing_at_another_scale_is_drawn_in_an_inset():
    ours, inset = world(soup(), size=(40, 40)), {"box": [22, 4, 8, 8], "corner": "bottom-left"}
    marks = [{"scale": 10, "colour": "#00ff00"}, {"box": [0, 20, 9, 9]}]
    plain, marked = (pixels(ours, zoom=10, inset=inset, marks=m, **RED) for m in ([], marks))
    assert np.array_equal(plain[230:390, 10:170], marked[230:390, 10:170])
    assert (marked[..., :2] == (0, 255)).all(axis=2).sum(axis=1).max() == 100


def test_the_texts_of_neighbouring_regions_do_not_cover_each_other():
    marks = [{"box": [x, 4, 1, 1], "text": "a long label", "tint": False} for x in (4, 5, 6)]
    [placed] = renderer(world(soup()), zoom=40, font="sans", marks=marks).canvas().shapes
    tops = sorted(shape.top for shape in placed.picture.shapes() if isinstance(shape, Label))
    assert np.diff(tops).min() >= 24


def test_grid_lines_have_their_colour_only_between_tiles():
    figure = {"zoom": 10, "outline": 2, "background": "#0000ff", "outline_colour": "#00FF00", **RED}
    got = pixels(ours := world(soup()), **figure)
    assert (got[[9, 10]] == (0, 255, 0)).all()
    assert np.array_equal(got[5::10, 5::10, 0], ours.cells * 255)
    assert tuple(pixels(world(soup(), family="hex"), **figure)[0, 0]) == (0, 0, 255)


@pytest.mark.parametrize(
    ("rule", "states", "names"),
    [
        ("Life", 2, ["dead", "alive"]),
        ("Brian's Brain", 3, ["dead", "alive", "dying"]),
        ("WireWorld", 4, ["empty", "head", "tail", "wire"]),
        ("Sandpile", 4, ["grains:", "0", "1", "2", "3", "4+"]),
        ("Cyclic 16/1", 16, ["state", "0", "8", "15"]),
    ],
)
def test_a_legend_gives_each_state_the_colour_of_its_cells(rule, states, names):
    row = "." + ascii_uppercase[: states - 1]
    ours = world({"rule": rule, "start": {"rle": f"{row}!", "at": [0, 0]}}, size=(16, 2))
    assert texts(ours, legend=True) == names
    entries = renderer(ours, legend=True)._legend()[0]
    colours = [e.colour for e in entries if isinstance(e, Swatch) and e.colour is not None]
    colours += [colour for e in entries if isinstance(e, ColourBar) for colour in e.colours]
    drawn = pixels(ours, zoom=1)[0, :states]
    assert [tuple(colour.to_bytes(3)) for colour in colours[:states]] == list(map(tuple, drawn))
    shown = set(map(tuple, pixels(ours, zoom=1, legend=True)[2:].reshape(-1, 3)))
    assert shown >= set(map(tuple, drawn))


def test_an_author_names_the_colours_and_leaves_some_out():
    ours = world(soup("Sandpile"))
    assert texts(ours, legend=["", "one", "two"]) == ["one", "two", "3", "4+"]
    with pytest.raises(samebits.InputError, match="3 names, for 2 colours"):
        world(soup()).picture(legend=["a", "b", "c"])


def test_panels_share_a_legend_only_if_it_is_true_of_them_all():
    def sheet(*rules):
        keys = {"key": "automata.0.rule", "values": list(rules), "labels": ["A", "B"]}
        return texts(world(soup()), legend=True, sheet=keys)

    assert sheet("Life", "HighLife") == ["A", "B", "dead", "alive"]
    expected = ["A", "dead", "alive", "B", "empty", "head", "tail", "wire"]
    assert sheet("Life", "WireWorld")[2:] == expected


def test_regular_tiles_are_named_once_for_a_sheet_of_tilings():
    sheet = {"key": "tiling.family", "values": ["3.6.3.6", "4.8.8"], "labels": ""}
    assert texts(world(), legend=True, sheet=sheet) == ["hexagon", "triangle", "square", "octagon"]


def test_panels_take_letters_labels_arrows_and_one_scale():
    sheet = {"key": "tiling.size", "values": [[8, 8], [32, 16], [4, 4]], "labels": "{} cells"}
    figure = {"sheet": sheet, "letters": True, "arrows": True, "same_scale": True, "columns": 2}
    ours = world(soup())
    assert texts(ours, **figure) == ["(a) [8, 8] cells", "(b) [32, 16] cells", "(c) [4, 4] cells"]
    shapes = renderer(ours, **figure).canvas().shapes
    first, second, third = (shape for shape in shapes if isinstance(shape, Placed))
    assert [each.picture.size for each in (first, second, third)] == [
        (112, 112),
        (448, 224),
        (56, 56),
    ]
    [arrow] = (shape.outlines[0][:, 0] for shape in shapes if isinstance(shape, Fill))
    assert first.corner[0] + 112 < arrow.min() < arrow.max() < second.corner[0]


@pytest.mark.parametrize(
    ("figure", "message"),
    [
        ({"marks": [{}]}, r"marks\[0\]: a mark needs"),
        ({"marks": [{"text": "a"}]}, "give `at`"),
        ({"marks": [{"at": [50, 2], "text": "a"}]}, r"at: \[50, 2\] is outside the picture"),
        ({"marks": [{"box": [40, 40, 2, 2]}]}, "its region is outside"),
        ({"marks": [{"box": [1, 1, 0, 2]}]}, "is not .x, y, width, height"),
        ({"marks": [{"cells": [[1.5, 2]]}]}, "whole coordinates"),
        ({"marks": [{"cells": [[12, 2]]}]}, "off the grid"),
        ({"marks": [{"at": [1, 1, 3], "text": "a"}]}, "the tile is from 0 to 0"),
        ({"marks": [{"scale": 13}]}, "a bar's length is from"),
        ({"marks": [{"at": [1, 1], "text": "a" * 200}]}, "does not fit"),
        ({"inset": {"box": [10, 0, 5, 5]}}, "figure.inset.box: .10, 0, 5, 5. is not"),
        ({"outline_colour": "#000000"}, "add outline = 1"),
        ({"legend": True, "width": 40}, "legend: it does not fit"),
        ({"sheet": {"key": "seed", "values": [1, 2], "labels": ["a"]}}, "there are 1, for 2"),
    ],
)
def test_a_mistake_is_named(figure, message):
    with pytest.raises(samebits.InputError, match=message):
        world(soup()).picture(**figure)
