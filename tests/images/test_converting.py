"""Images on paper."""

import base64
import io
from xml.etree import ElementTree

import numpy as np
import pypdf
import pytest
from PIL import Image, ImageCms

from tests.support import cli

TWO_INCHES = {"print": {"width": "2in"}}


def png(pixels, **options):
    Image.fromarray(pixels).save(file := io.BytesIO(), "PNG", **options)
    return file.getvalue()


def bitmap(path):
    [image] = pypdf.PdfReader(path).pages[0]["/Resources"]["/XObject"].values()
    return image.get_object()


def test_a_png_keeps_every_pixel_at_the_width_of_the_paper(load):
    pixels = np.random.default_rng(1).integers(1, 256, (6, 8, 4), np.uint8)
    image = load(png(pixels))
    for name in ("b.png", "b.svg", "b.pdf"):
        image.save(name, **TWO_INCHES)
        cli("verify", name)
    page = pypdf.PdfReader("b.pdf").pages[0]
    assert list(page.mediabox) == [0, 0, 144, 108]
    root = ElementTree.parse("b.svg").getroot()
    assert (root.get("width"), root.get("height")) == ("144pt", "108pt")
    address = root.find("{*}image").get("{http://www.w3.org/1999/xlink}href")
    embedded = Image.open(io.BytesIO(base64.b64decode(address.partition(",")[2])))
    for each in (page.images[0].image, embedded, copy := Image.open("b.png")):
        assert np.array_equal(each, pixels)
    assert copy.info["dpi"] == pytest.approx((4, 4), abs=0.02)


def test_a_pdf_keeps_16_bits_and_a_profile(load):
    load(png(np.array([[1, 0x1234]], np.uint16))).save("b.pdf")
    assert bitmap("b.pdf").get_data() == b"\x00\x01" * 3 + b"\x12\x34" * 3
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("XYZ")).tobytes()
    load(png(np.zeros((1, 1, 3), np.uint8), icc_profile=profile)).save("b.pdf")
    assert bitmap("b.pdf")["/ColorSpace"][1].get_object().get_data() == profile


@pytest.mark.parametrize("size", ['width="40" height="30"', 'viewBox="0 0 40 30" width="100%"'])
def test_an_svg_is_scaled_as_a_whole(load, size):
    load(f'<svg {size} stroke-width="3"><rect width="5" height="5"/></svg>').save(
        "b.svg", **TWO_INCHES
    )
    root = ElementTree.parse("b.svg").getroot()
    expected = {"width": "144pt", "height": "108pt", "viewBox": "0 0 40 30", "stroke-width": "3"}
    assert (root.attrib, root.find("{*}rect").get("width")) == (expected, "5")
