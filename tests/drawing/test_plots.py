"""Plots, judged by what their SVG and PDF files hold."""

import base64
import hashlib
import io
import math
import re
from xml.etree import ElementTree

import matplotlib
import pypdf
import pytest
from fontTools.ttLib import TTFont
from matplotlib import font_manager
from msgspec.structs import replace

import samebits
from samebits.scenes import registry
from samebits.scenes.figures import charts
from samebits.scenes.reading import scene_files
from samebits.scenes.results import Result, Series
from tests.support import soup

SVG = "{http://www.w3.org/2000/svg}"
FIRST_INK = "stroke: #14284b"
DATA = {"m": [0, 10, 100, 1000], "m_err": [0, 5, 20, 0], "$a$_b": [-1, -2, -3, -4]}
COLUMN = {"width": "8.6cm"}


def scene_of(plot, **keys):
    automata = {"tiling": {"size": [8, 8]}, "automata": [soup()], "commands": [{"step": 3}]}
    whole = automata | {"sweep": keys.pop("sweep")} if "sweep" in keys else automata
    return scene_files.from_keys(whole | {"figure": {"plot": plot, **keys}}, None).scene


def plotted(figure=(), data=DATA, **plot):
    scene = scene_of({"measures": ["m"]} | plot, **dict(figure))
    series = [Series(name, 0, [0, 1, 2, 3], values) for name, values in data.items()]
    return charts.plot_over_time(scene, series, "Step")


def texts(svg):
    found = ElementTree.fromstring(svg).iter(f"{SVG}text")
    return ["".join(text.itertext()).replace("\xa0", " ") for text in found]


def paths(svg, style):
    """The points of each path with a style, outside the definitions of markers."""
    found = ElementTree.fromstring(svg).iterfind(f".//{SVG}g/{SVG}path")
    drawn = (path.get("d", "") for path in found if style in path.get("style", ""))
    return [[(float(x), float(y)) for x, y in re.findall(r"[ML] (\S+) (\S+)", d)] for d in drawn]


def test_labels_hold_maths_and_all_else_stays_text():
    figure = {"panels": [{"label": r"$\beta$ <b>"}]}
    labels = {"x_label": r"Erdős $5 or \$6, US$7", "y_label": r"$\langle m \rangle$"}
    shown = texts(plotted(figure, measures=["m", "$a$_b"], **labels).svg())
    assert {"⟨m⟩", "Erdős $5 or $6, US$7", "β <b>, m", "β <b>, $a$_b"} <= set(shown)


def test_a_sheets_values_stay_text():
    sheet = {"key": "automata.0.start", "values": [{"rle": "o$bo$o!"}]}
    assert '{"rle": "o$bo$o!"}' in texts(plotted({"sheet": sheet}).svg())


def test_a_sweep_shows_names_as_written_and_hashes_them_with_spaces():
    vary = [{"key": "seed", "values": [1, 2]}, {"key": "automata.0.start.random", "values": [0.5]}]
    scene = scene_of({"measures": ["m"]}, sweep={"vary": vary})
    sweep = scene.sweep
    renamed = type(sweep)((sweep.vary[0], type(sweep.vary[1])("J_x", (2,))), 1, sweep.arms)
    result = Result(None, {}, {}, series=[Series("m", 0, [1, 2], [3, 4])])
    drawn = registry.source_of(scene).draw(replace(scene, sweep=renamed), result)
    assert {"seed", "m", "J_x = 2"} <= set(texts(drawn.svg()))
    assert drawn.data_hash == hashlib.sha256(b'[["J x = 2",[1,2],[3,4]]]').hexdigest()


def test_a_log_axis_spaces_powers_evenly_and_says_what_it_leaves_out():
    svg = plotted(y_scale="log").svg()
    [[(_, ten), (_, hundred), (_, thousand)]] = paths(svg, FIRST_INK)
    assert ten - hundred == pytest.approx(hundred - thousand)
    assert "Not shown: 1 point ≤ 0" in texts(svg)
    assert (
        plotted(x_scale="log", y_scale="log", x_range=[1, 3], y_range=[1, 1e4]).chart.note() == ""
    )


def test_points_between_gaps_are_marked_and_huge_integers_are_drawn():
    root = ElementTree.fromstring(plotted(data={"m": [0, 5, 0, 10**30]}, y_scale="log").svg())
    assert sum(FIRST_INK in use.get("style") for use in root.iter(f"{SVG}use")) == 2


def test_ranges_are_the_ends_of_the_axes():
    svg = plotted(x_range=[1, 2], y_range=[10, 100]).svg()
    box = ElementTree.fromstring(svg).find(f".//{SVG}clipPath/{SVG}rect")
    x, y, width, height = (float(box.get(key)) for key in ("x", "y", "width", "height"))
    [line] = paths(svg, FIRST_INK)
    for corner in ((x, y + height), (x + width, y)):
        assert min(math.dist(corner, point) for point in line) < 0.01


def test_a_measure_gives_error_bars_which_the_pin_covers():
    drawn = plotted(errors={"m": "m_err"})
    *bars, line = paths(drawn.svg(), FIRST_INK)
    unit = (line[0][1] - line[3][1]) / 1000
    assert [(a[1] - b[1]) / unit for a, b in bars] == pytest.approx([0, 10, 40, 0], abs=0.01)
    other = plotted(data=DATA | {"m_err": [0, 5, 21, 0]}, errors={"m": "m_err"})
    assert other.data_hash != drawn.data_hash
    assert other.values() == {"m.line0": DATA["m"], "m_err.errors0": [0, 5, 21, 0]}
    assert len(paths(plotted(errors={"m": "m_err"}, error_style="band").svg(), FIRST_INK)) == 1


def test_print_has_its_width_its_text_size_and_truetype_fonts():
    figure = {"print": COLUMN | {"text_size": 8}, "font": "sans", "legend": [r"$r^2$ of χ"]}
    settings, fonts = matplotlib.rcParams.copy(), list(font_manager.fontManager.ttflist)
    drawn, points = plotted(figure), 8.6 / 2.54 * 72
    assert next(drawn.frames()).pixels.shape == (drawn.size[1], 1016, 4)
    pdf = drawn.pdf()
    assert pdf == plotted(figure).pdf()
    [page], sizes = pypdf.PdfReader(io.BytesIO(pdf)).pages, {}
    assert page.mediabox.width == pytest.approx(points, abs=1e-3)
    page.extract_text(visitor_text=lambda text, *rest: sizes.update({text.strip(): rest[-1]}))
    assert sizes["Step"] == 8
    for font in page["/Resources"]["/Font"].values():
        assert "SourceSansPro" in font["/BaseFont"]
        assert "/FontFile2" in font["/DescendantFonts"][0]["/FontDescriptor"]

    svg = drawn.svg()
    assert float(ElementTree.fromstring(svg).get("width")[:-2]) == pytest.approx(points, abs=1e-3)
    files = re.findall(r"font/woff;base64,([^)]+)", svg)
    glyphs = {chr(c) for f in files for c in TTFont(io.BytesIO(base64.b64decode(f))).getBestCmap()}
    assert set("".join(texts(svg))) <= glyphs | {" "}
    assert (settings, fonts) == (matplotlib.rcParams.copy(), font_manager.fontManager.ttflist)


def test_a_legend_in_one_column_takes_nothing_from_the_axes():
    def axes(figure):
        svg = plotted({"print": COLUMN, **figure}, measures=["m", "m_err"]).svg()
        box = ElementTree.fromstring(svg).find(f".//{SVG}clipPath/{SVG}rect")
        return float(box.get("width")), float(box.get("height"))

    long = ["The mean magnetisation of the lattice", "Its standard error, from twelve runs"]
    assert axes({"legend": long}) == pytest.approx(axes({"legend": ["", ""]}), rel=0.05)


def test_text_size_is_in_pixels():
    root = ElementTree.fromstring(plotted({"text_size": 30, "width": 600}).svg())
    size = re.search(r"font-size: ([\d.]+)px", root.find(f".//{SVG}text").get("style"))[1]
    assert float(size) / float(root.get("viewBox").split()[2]) == pytest.approx(30 / 600)


@pytest.mark.parametrize(
    ("figure", "plot", "message"),
    [
        ({}, {"x_label": r"$\lagnle m$"}, r"plot.x_label: the maths in .*Unknown symbol: \\lagnle"),
        ({"legend": ["$x^$"]}, {}, r"legend\[0\]: the maths in '\$x\^\$' cannot be read"),
        ({"legend": ["a", "b"]}, {}, "of which there are 1, not 2"),
        ({}, {"y_label": "時間"}, "y_label: the font of plots cannot draw '時'"),
        ({}, {"y_label": "時間 $t$"}, "cannot draw '時'"),
        ({}, {"y_label": "a\x00"}, r"cannot draw '\\x00'"),
        ({}, {"y_label": "a\n" * 4}, "at most 4 lines, not 5"),
        ({}, {"x_range": [2, 1]}, r"x_range: \[2, 1\] must rise"),
        ({}, {"y_range": [0, math.inf]}, "y_range"),
        ({}, {"y_range": [0, 1], "y_scale": "log"}, "must start above 0"),
        ({}, {"x_range": [7, 8]}, "x_range: it would show no point"),
        ({}, {"measures": ["$a$_b"], "y_scale": "log"}, "y_scale: it would show no point"),
        ({}, {"errors": {"m": "m_er"}}, "errors: unknown measure 'm_er'. Did you mean 'm_err'"),
        ({}, {"errors": {"m_err": "m"}}, "m_err is not plotted"),
        ({}, {"errors": {"m": "$a$_b"}}, "an error cannot be negative"),
        ({"letters": True}, {}, "a plot has no letters"),
        ({"marks": [{"text": "a", "at": [0, 0]}]}, {}, "a plot has no marks"),
        ({"text_size": 200}, {}, "text_size: a plot must be 12 times as wide"),
    ],
)
def test_refusals(figure, plot, message):
    with pytest.raises(samebits.InputError, match=message):
        plotted(figure, **plot)
