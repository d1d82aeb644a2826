"""SVG and PDF files show what the pixels show, by Chromium's and Poppler's reading of them."""

import base64
import io
import re
import subprocess
from xml.etree import ElementTree

import numpy as np
import pypdf
import pytest
from PIL import Image
from playwright.sync_api import sync_playwright

import samebits
from samebits.drawing.encoders.svg import picture_hash
from tests.support import cli, program, soup, world

TEXT = "Kok\u2019s <b> & (\u03bb) \\ 100%"
EVERYTHING = {
    "font": "sans",
    "outline": 2,
    "outline_colour": "#888888",
    "legend": True,
    "letters": True,
    "arrows": True,
    "inset": {"box": [1, 6, 2, 2]},
    "marks": [{"box": [1, 2, 3, 2], "text": "part"}, {"at": [9, 8], "to": [5, 5]}, {"scale": 4}],
    "filmstrip": {"frames": 2, "label": f"{TEXT}\n{{generation}}"},
}
SLICE = {"slice": {"generations": 9}, "font": "sans", "legend": True}
FIGURES = pytest.mark.parametrize("figure", [EVERYTHING, SLICE], ids=["everything", "slice"])


def saved(path, **figure):
    world(soup("Star Wars"), family="hex").step(2).save(path, **figure)
    return path


def assert_alike(image, png):
    """Compare blocks of 4 by 4 pixels, since each renderer smooths edges in its own way."""
    ours = Image.open(png).convert("RGB")
    theirs = image.convert("RGB").crop((0, 0, *ours.size))
    difference = np.abs(np.asarray(ours.reduce(4), int) - np.asarray(theirs.reduce(4), int))
    assert difference.mean() < 5
    assert difference.max() < 110


@FIGURES
def test_a_pdf_shows_what_the_png_does(tmp_path, figure):
    command = [program("pdftoppm"), "-r", "96", "-png", saved(tmp_path / "a.pdf", **figure)]
    done = subprocess.run(command, capture_output=True, check=True)
    assert not done.stderr
    assert_alike(Image.open(io.BytesIO(done.stdout)), saved(tmp_path / "a.png", **figure))


@pytest.mark.slow
@FIGURES
def test_an_svg_shows_what_the_png_does(tmp_path, figure):
    executable, svg = program("chromium"), saved(tmp_path / "a.svg", **figure)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=executable)
        page = browser.new_page(viewport={"width": 1000, "height": 1000})
        page.goto(svg.as_uri())
        page.evaluate("document.fonts.ready")
        shot = page.screenshot()
    assert_alike(Image.open(io.BytesIO(shot)), saved(tmp_path / "a.png", **figure))


def test_text_stays_text_at_its_size_in_points_on_a_page_of_the_printed_width(tmp_path):
    figure = {"font": "sans", "panels": [{"label": TEXT}], "print": {"width": "8.6 CM"}}
    [page], sizes = pypdf.PdfReader(saved(tmp_path / "a.pdf", **figure)).pages, set()
    text = page.extract_text(visitor_text=lambda t, m, _, __, size: t and sizes.add(size * m[0]))
    assert (text.strip(), page.images.keys()) == (TEXT, [])
    assert float(page.mediabox.width) == pytest.approx(8.6 / 2.54 * 72)
    assert max(sizes) == pytest.approx(9, abs=0.02)
    root = ElementTree.parse(saved(tmp_path / "a.svg", **figure)).getroot()
    assert root.get("width") == "3.38583in"
    assert [each.text for each in root.iter("{http://www.w3.org/2000/svg}text")] == [TEXT]
    assert Image.open(saved(tmp_path / "a.png", **figure)).width == 1016


@FIGURES
@pytest.mark.parametrize("kind", ["png", "svg"])
def test_a_marked_picture_verifies(tmp_path, figure, kind):
    assert cli("verify", saved(tmp_path / f"a.{kind}", **figure)).exit_code == 0


def test_an_svgs_hash_does_not_depend_on_how_libraries_encode_its_font_and_pixels(tmp_path):
    def with_image(text, change):
        def encode(match):
            change(Image.open(io.BytesIO(base64.b64decode(match[0])))).save(
                file := io.BytesIO(), "PNG", compress_level=0
            )
            return base64.b64encode(file.getvalue()).decode()

        return re.sub(r'(?<=image/png;base64,)[^"]+', encode, text).encode()

    text = saved(tmp_path / "a.svg", **SLICE).read_text()
    other_font = text.replace("font/ttf;base64,", "font/ttf;base64,AAAA")
    assert picture_hash(with_image(other_font, Image.Image.copy)) == picture_hash(text.encode())
    flipped = with_image(text, lambda image: image.transpose(Image.FLIP_LEFT_RIGHT))
    assert picture_hash(flipped) != picture_hash(text.encode())


def test_a_print_size_past_the_limit_is_refused():
    with pytest.raises(samebits.InputError, match="100cm at 600 dpi is 23,622 pixels"):
        world(soup()).picture(print={"width": "100cm", "dpi": 600})
