import re
from xml.etree import ElementTree

import numpy as np
import pytest

import samebits
from samebits.drawing.encoders.raster import decode
from samebits.drawing.flashing_kernels import FlashMeter
from samebits.drawing.frames import Frame
from samebits.drawing.text import pixel_font
from samebits.scenes.figures.figure_files import FigureFile
from samebits.scenes.reading import scene_files
from tests.shapes import graph, polygons
from tests.support import TILINGS, cli, soup, world

GLIDER = {"start": {"rle": "bo$2bo$3o!"}}
RED = {"palette": ["#000000", "#ff0000"]}
SVG = "{http://www.w3.org/2000/svg}"


def pixels(ours, **figure):
    return np.asarray(ours.picture(**figure)).astype(int)[..., :3]


def holds(whole, part):
    """Whether one picture is somewhere in another, in its top row of panels."""
    top = whole[12 : 12 + part.shape[0]]
    return any(np.array_equal(top[:, x : x + part.shape[1]], part) for x in range(whole.shape[1]))


def test_a_crop_of_squares_is_those_cells():
    ours = world(soup(), size=(40, 30))
    got = pixels(ours, crop=[30, 3, 10, 7], zoom=3, **RED)[..., 0]
    assert np.array_equal(got, np.kron(ours.cells[3:10, 30:40], np.full((3, 3), 255)))


@pytest.mark.parametrize("family", TILINGS)
@pytest.mark.parametrize("top", [4, 5])
def test_a_crop_shows_each_cell_where_it_lies(family, top):
    ours = world(soup(), family=family, size=(12, 12))
    unit, got = (
        ours._simulation.state.grid.unit,
        pixels(ours, crop=[3, top, 4, 3], width=400, **RED),
    )
    seen = 0
    for shape, state in zip(polygons(family, 12, 12), ours.cells.ravel(), strict=True):
        x, y = (np.mean(shape, axis=0) - (3 * unit.width, top * unit.height)) * 100 / unit.width
        if 0 <= x < got.shape[1] and 0 <= y < got.shape[0]:
            assert got[int(y), int(x), 0] == 255 * state
            seen += 1
    assert seen >= 9


def test_a_deep_zoom_far_into_a_long_grid():
    ours = world({"rule": "Life", "start": {"cells": [[999_999, 0]]}}, size=(1_000_000, 1))
    assert np.all(pixels(ours, crop=[999_999, 0, 1, 1], zoom=4000, **RED)[..., 0] == 255)


def test_a_trail_is_where_cells_were_and_an_animation_keeps_it_up(tmp_path):
    ours, been = world(GLIDER, size=(20, 20)), []
    for _ in range(12):
        been.append(ours.cells)
        ours.step()
    got = pixels(ours, trail=7, zoom=1, **RED)[..., 0]
    assert np.array_equal(got == 255, ours.cells == 1)
    assert np.array_equal(got > 0, np.any([ours.cells, *been[-7:]], axis=0))
    ours.save(tmp_path / "a.apng", trail=7, zoom=1, animation={"frames": 3, "every": 5})
    *_, last = decode((tmp_path / "a.apng").read_bytes())
    assert np.array_equal(last.pixels[..., :3], pixels(ours.step(10), trail=7, zoom=1))


@pytest.mark.parametrize("heading", range(4))
def test_an_ant_points_the_way_it_faces(heading):
    ours = world({"rule": "Ant RL", "start": {"ants": [[0, 0, heading]]}}, size=(1, 1))
    arrow = np.rot90(pixels(ours, ants=True, width=100, **RED)[..., 0] > 100, heading)
    assert 0 < arrow[15].sum() < arrow[55].sum()
    assert np.abs(arrow.sum(0) - arrow.sum(0)[::-1]).max() <= 2


@pytest.mark.parametrize("family", ["square", "hex", "3.3.3.3.6"])
@pytest.mark.parametrize("kind", ["edge", "touch"])
def test_a_highlight_marks_a_cell_and_its_neighbours(family, kind):
    ours = world({"rule": "Life"}, family=family, size=(5, 3), boundary="wrap")
    got = pixels(ours, highlight=[{"cell": [0, 0], "neighbours": kind}], width=600, **RED)
    shapes = polygons(family, 5, 3)
    corners = np.concatenate(shapes)
    middles = [(np.mean(s, axis=0) - corners.min(0)) * 600 / np.ptp(corners[:, 0]) for s in shapes]
    marked = {i for i, (x, y) in enumerate(middles) if got[int(y), int(x)].any()}
    assert marked == {0, *(i for i, _ in getattr(graph(family, 5, 3), kind)[0])}


def test_filmstrips_sheets_and_panels_hold_the_pictures_of_their_scenes(here):
    look = {"zoom": 4, **RED}
    strip = pixels(world(GLIDER).step(1), filmstrip={"frames": 3, "every": 2}, **look)
    assert [holds(strip, pixels(world(GLIDER).step(n), **look)) for n in range(6)] == [0, 1] * 3
    sheet = {"key": "automata[0].rule", "range": [2, 4], "template": "B{}/S2"}
    later = world({"start": {"random": 0.4}}, figure={"sheet": sheet, **look}).step(2)
    for born in (2, 3, 4):
        assert holds(pixels(later), pixels(world(soup(f"B{born}/S2")).step(2), **look))
    world(soup(), figure=RED).step(3).save("other.json")
    panels = [{"scene": "other.json"}, {"scene": "other.json", "set": {"seed": 4}, "label": "x"}]
    both = samebits.load({"figure": {"panels": panels, "zoom": 4}})
    assert holds(pixels(both), pixels(world(soup(), seed=4).step(3), **look))
    assert both.hash == world(soup()).step(3).hash


@pytest.mark.parametrize("kind", ["png", "svg", "webp", "json"])
@pytest.mark.parametrize(
    "figure",
    [
        {"filmstrip": {"frames": 2}, "trail": 3, "highlight": [{"cell": [1, 1]}]},
        {"sheet": {"key": "seed", "values": [5, 6]}, "ants": True},
        {"panels": [{"label": "<a> & 'b'"}, {"set": {"tiling": {"family": "hex"}}}]},
    ],
)
def test_every_view_can_be_made_again_from_its_file(here, kind, figure):
    ours = world(soup(), {"rule": "Ant RL"}).step(4)
    ours.save(f"a.{kind}", width=300, animation={"frames": 3}, **figure)
    assert ": ok" in cli("verify", f"a.{kind}").stdout
    cli("run", f"a.{kind}", f"--{kind.replace('json', 'save')}", "b")
    assert (here / "b").read_bytes() == (here / f"a.{kind}").read_bytes()


def test_an_svg_has_each_cell_in_its_colour_and_labels_as_text(here):
    ours = world(soup(), size=(6, 5))
    ours.save("a.svg", zoom=10, panels=[{"label": "</text>&"}], **RED)
    root = ElementTree.parse("a.svg").getroot()
    assert root.find(f"{SVG}text").text == "</text>&"
    red = root.find(f".//{SVG}path[@fill='#ff0000']").get("d")
    squares = [[int(y), int(x)] for x, y in re.findall(r"M(\d+) (\d+)l1000 0 0 1000 -1000 0z", red)]
    assert squares == (np.argwhere(ours.cells) * 1000).tolist()
    text = (here / "a.svg").read_bytes()
    (here / "a.svg").write_bytes(text.replace(b"\n", b"\r\n"))
    assert ": ok" in cli("verify", "a.svg").stdout
    (here / "a.svg").write_bytes(text.replace(b'fill="#ff0000"', b'fill="#00ff00"'))
    cli("verify", "a.svg", status=1)


@pytest.mark.parametrize("kind", ["png", "svg"])
def test_a_plot_records_its_numbers(here, kind):
    panels = [{"label": "_$x^2$"}, {"set": {"seed": 1}}]
    ours = world(soup(), figure={"plot": {"every": 4}, "panels": panels, "width": 333}).step(10)
    lines = FigureFile(ours._simulation, "png").renderer.chart.lines
    assert lines[1].x == [0, 4, 8, 10]
    assert lines[1].y == [world(soup(), seed=1).step(n).population for n in (0, 4, 8, 10)]
    ours.save(f"a.{kind}")
    ours.save(f"b.{kind}")
    assert (here / f"a.{kind}").read_bytes() == (here / f"b.{kind}").read_bytes()
    assert scene_files.read(here / f"a.{kind}").record.data
    assert ": ok" in cli("verify", f"a.{kind}").stdout
    assert ours.picture().size == (333, 166)


@pytest.mark.parametrize(
    ("figure", "message"),
    [
        ({"crop": [5, 5, 8, 2]}, "within a grid of 12 by 10"),
        ({"width": 9, "zoom": 9}, "width or zoom"),
        ({"highlight": [{"cell": [12, 0]}]}, r"highlight\[0\].cell: \[12, 0\] is off the grid"),
        ({"panels": [{"label": "caf\u00e9"}]}, "printable ASCII"),
        ({"panels": [{"label": "x" * 200}]}, "does not fit"),
        ({"panels": [{"set": {"automata.1.rule": "W1"}}]}, "a number from 0 to 0 comes next"),
        ({"panels": [{"set": {"claims.population": 1}}]}, "claims belongs to the whole figure"),
        ({"sheet": {"key": "figure.zoom", "values": [4]}}, "figure.zoom belongs to the whole"),
        ({"sheet": {"key": "seed", "values": [4], "template": "x"}}, "where each value goes"),
        ({"panels": [{"label": "{populaton}"}]}, "Did you mean 'population'"),
        ({"plot": {}}, "needs a command"),
        ({"panels": [{"set": {"seed.x.y": 1, "title": ""}}]}, r"panels\[0\]: seed"),
        ({"panels": [{"set": {"figure": {"filmstrip": {"frames": 2}}}}]}, "cannot hold panels"),
        ({"panels": [{}], "filmstrip": {}}, "give one of panels and filmstrip"),
        ({"sheet": {"key": "tilling.size", "values": [1]}}, "Did you mean 'tiling'"),
        ({"sheet": {"key": "seed"}}, "either values or range"),
        ({"sheet": {"key": "seed", "range": [0, 10**9]}}, "at most 1024 values"),
        ({"plot": {}, "animation": {}}, "a plot cannot have an animation"),
    ],
)
def test_refusals(figure, message):
    with pytest.raises(samebits.InputError, match=message):
        world(soup(), seed=1, figure=figure).picture()


def test_panels_of_other_scenes_take_the_outer_look_and_refuse_what_they_would_ignore(here):
    world(soup()).save("other.json")
    figure = {"panels": [{"scene": "other.json"}], "zoom": 4, **RED}
    assert holds(pixels(samebits.load({"figure": figure})), pixels(world(soup()), zoom=4, **RED))
    with pytest.raises(samebits.InputError, match="has no seed or commands"):
        samebits.load({"figure": figure, "commands": [{"step": 5}]})
    world(soup()).save("seeds.json", sheet={"key": "seed", "range": [1, 2]})
    assert "seeds of their own" in cli("run", "seeds.json", "--seed", 2, status=2).stderr


def test_a_scene_that_names_itself_as_a_panel_is_refused(here):
    (here / "a.toml").write_text('[[figure.panels]]\nscene = "a.toml"')
    assert "cannot hold panels" in cli("run", "a.toml", status=2).stderr


def test_every_character_has_its_own_glyph():
    glyphs = {pixel_font.text_bitmap(chr(code), 1).tobytes() for code in range(32, 127)}
    assert len(glyphs) == 95
    assert pixel_font.text_bitmap("L", 1)[:7].tolist() == [[1, 0, 0, 0, 0]] * 6 + [[1] * 5]


@pytest.mark.parametrize(
    ("colours", "ms", "side", "flashes"),
    [
        ([0x000000, 0xFFFFFF], 100, 400, True),
        ([0x000000, 0xFFFFFF], 160, 400, True),
        ([0x000000, 0xFFFFFF], 170, 400, False),  # under three flashes a second
        ([0x000000, 0xFFFFFF], 100, 160, True),
        ([0x000000, 0xFFFFFF], 100, 140, False),  # under a quarter of 341 by 256
        ([0x808080, 0x888888], 100, 400, False),  # under a tenth of the luminance
        ([0xEEEEEE, 0xFFFFFF], 100, 400, False),  # both brighter than 0.8
        ([0xFF0000, 0x7F7F7F], 100, 400, True),  # alike in luminance, but saturated red
        ([0x010101 * level for level in range(0, 256, 8)], 20, 400, False),  # a fade
        ([0x000000, 0x505050, 0x707070, 0x505050], 30, 400, True),  # in small steps
    ],
)
def test_flashing(colours, ms, side, flashes):
    frames = np.zeros((len(colours), 400, 400, 4), np.uint8)
    for frame, colour in zip(frames, colours, strict=True):
        frame[:side, :side, :3] = tuple(colour.to_bytes(3))
    meter = FlashMeter()
    assert len(list(meter.watch(Frame(frame, ms) for frame in frames))) == len(colours)
    assert meter.flashes() == flashes
