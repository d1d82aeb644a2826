import base64
import io
import re

import numpy as np
import pytest
from matplotlib.figure import Figure

from samebits import InputError
from tests.reference.png import GREY, encode
from tests.support import cli


def embedded(level=6, first=0):
    data = encode(np.array([[first, 9], [80, 200]]), GREY, level=level)
    return f"data:image/png;base64,{base64.b64encode(data).decode()}"


SVG = f"""\
<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink"
     width="3in" viewBox="0 0 300 200">
<style>#r4nd .note {{ fill: #abc }}</style>
<defs><clipPath id="c1ip"><rect width="90" height="80"/></clipPath>
<path id="abc" d="M 0 0 L 10.25 20"/><path id="other" d="M 5 5 L 1 2"/></defs>
<g id="r4nd" clip-path="url(#c1ip)" transform="translate(250 150) scale(0.01)">
<use xlink:href="#abc" style="stroke: red; fill: none"/><use xlink:href="#other" x="3"/>
<text class="note">Hello <tspan>big</tspan> world</text></g>
<circle r="4" fill="blue"/><rect x="2" y="3" width="5" height="6"/>
<image width="20" height="20" xlink:href="{embedded()}"/>
</svg>
"""


def edited(old, new):
    assert old in SVG
    return SVG.replace(old, new)


def with_element(text):
    return edited("</svg>", f"{text}</svg>")


@pytest.mark.parametrize(
    "other",
    [
        "\ufeff" + SVG.replace("\n", "\r\n"),
        f'<?xml version="1.0"?>\n<!-- Made today -->\n{SVG}',
        with_element("<metadata><date>today</date></metadata><desc>Tool 2</desc>"),
        with_element('<e:view xmlns:e="urn:editor" zoom="2"/>'),
        edited("<circle", '<circle id="x1" xmlns:e="urn:editor" e:label="dot" data-n="7"'),
        edited('r="4" fill="blue"', "fill='blue'   r='4'"),
        edited("r4nd", "zz").replace("c1ip", "yy").replace('abc"', 'xx"'),
        edited("xlink:href", "href"),
        edited("stroke: red; fill: none", "stroke:red;fill:none;"),
        edited(embedded(), embedded(level=0)),
    ],
    ids=[
        "crlf",
        "comment",
        "metadata",
        "editor",
        "attributes",
        "order",
        "ids",
        "href",
        "style",
        "embedded",
    ],
)
def test_another_spelling_passes(difference, other):
    assert difference(SVG, other) is None


@pytest.mark.parametrize("tolerance", [0, 1e-4])
@pytest.mark.parametrize(
    ("old", "new", "named"),
    [
        ("10.25", "10.75", "shape of a <path>"),
        ("blue", "navy", "fill of a <circle>"),
        ("Hello", "Hullo", "text 1"),
        ("</tspan> world", "</tspan>world", "text 1"),
        ("fill: #abc", "fill: #abd", "style sheets"),
        ("scale(0.01)", "scale(0.011)", "transform of a <g>"),
        ('href="#other"', 'href="#abc"', "of a <"),
        ('<g id="r4nd"', "<g", "id of a <g>"),
        ('<circle r="4" fill="blue"/>', "", "number of elements"),
        ("3in", "3cm", "width of a <svg>"),
        (embedded(), embedded(first=1), "<image>"),
    ],
    ids=lambda text: text[:12],
)
def test_a_change_fails_and_is_named(difference, old, new, named, tolerance):
    assert named in difference(SVG, edited(old, new), tolerance=tolerance)


def test_only_a_tolerance_passes_other_last_digits(difference):
    other = edited("M 0 0 L 10.25", "M 0.000001 0 L 10.250001")
    assert difference(SVG, other)
    assert difference(SVG, other, tolerance=1e-6) is None


def test_matplotlibs_dates_and_random_ids_pass(difference):
    def plot(last):
        axes = (figure := Figure()).subplots()
        axes.plot([1, 3, last], "o-")
        axes.imshow(np.eye(3))
        figure.savefig(file := io.StringIO(), format="svg")
        return file.getvalue()

    assert (first := plot(2)) != (second := plot(2))
    assert difference(first, second) is None
    assert difference(first, plot(2.01))


def test_the_published_file_has_the_same_content_and_verifies(difference, load, here):
    world = load(with_element("<!-- secret --><metadata>secret</metadata>"))
    world.save("copy.svg")
    assert (published := (here / "copy.svg").read_text()) == world._repr_svg_()
    assert (world._repr_png_(), "secret" in published) == (None, False)
    assert ": ok" in cli("verify", "copy.svg").stdout
    assert difference(SVG, published) is None


HTML = '<foreignObject><div xmlns="http://www.w3.org/1999/xhtml">{}</div></foreignObject>'


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (with_element('<image href="photo.png"/>'), "links to photo.png"),
        (with_element('<use xlink:href="parts.svg#a"/>'), "links to parts.svg#a"),
        (with_element("<g fill=\"url( 'paints.svg#a' )\"/>"), "links to paints.svg#a"),
        (with_element("<style>@font-face { src: URL(a.woff) }</style>"), "links to a.woff"),
        (with_element("<style>@import 'a.css';</style>"), "a.css"),
        (f'<?xml-stylesheet href="a.css"?>{SVG}', "a.css"),
        (with_element("<script>draw()</script>"), "<script>"),
        (with_element('<g onload="draw()"/>'), "a script in onload"),
        (with_element('<animate attributeName="x"/>'), "<animate>"),
        (with_element(HTML.format('<img src="a.png"/>')), "<img>"),
        (SVG[:-9], "damaged"),
        ("<html/>", "no SVG"),
        ("<svg/>", "no size"),
        (with_element("<g>" * 300 + "</g>" * 300), "nested 200 deep"),
    ],
    ids=lambda text: text[-20:],
)
def test_what_a_pin_cannot_cover_is_refused(load, text, message):
    with pytest.raises(InputError, match=rf"a\.svg: .*{re.escape(message)}"):
        load(text)


def test_labels_in_html_are_kept(difference):
    old, new = (with_element(HTML.format(f"<b>{word}</b>")) for word in ("in", "out"))
    assert "text 2" in difference(old, new)
