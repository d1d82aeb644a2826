"""Text in both fonts. FreeType, through Pillow, is the reference for the sans font."""

import font_source_sans_pro
import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

import samebits
from samebits.drawing import painting
from samebits.drawing.canvas import Label
from samebits.drawing.text.lettering import Lettering
from samebits.scenes.reading.labels import fill_label
from tests.support import soup, world

FONT_FILE = font_source_sans_pro.font_files_ttf["SourceSansPro"]


def ink(text, lettering, size=(300, 300), anchor="start"):
    label = Label(text, 100, 20, lettering, 0xFFFFFF, anchor)
    return painting.paint(painting.blank(size, 0), [label], smooth=True)[..., 0] / 255


@pytest.mark.parametrize("character", "aBg8%@ßéőЖλΩ→±\N{RIGHT SINGLE QUOTATION MARK}")
def test_a_character_covers_what_freetype_covers(character):
    lettering, finer = Lettering("sans", 100), 4
    font = ImageFont.truetype(FONT_FILE, 100 * finer, layout_engine=ImageFont.Layout.BASIC)
    theirs = Image.new("L", (300 * finer, 300 * finer))
    origin = 100 * finer, (20 + lettering.baseline) * finer
    ImageDraw.Draw(theirs).text(origin, character, 255, font, anchor="ls")
    expected, found = np.asarray(theirs.reduce(finer)) / 255, ink(character, lettering)
    assert np.abs(found - expected).sum() < 0.06 * expected.sum()
    assert lettering.width(character) == pytest.approx(font.getlength(character) / finer, abs=1)


@pytest.mark.parametrize("font", ["pixel", "sans"])
def test_lines_are_centred_one_under_another_within_their_measured_box(font):
    lettering, text = Lettering(font), "Hg\n\nHHHHH"
    y, x = np.nonzero(whole := ink(text, lettering, anchor="middle"))
    assert 20 <= y.min() < y.max() < 20 + lettering.height(text)
    assert np.ptp(x) <= lettering.width(text)
    assert abs(x.min() + x.max() - 200) <= 2
    last = np.roll(ink("HHHHH", lettering, anchor="middle"), 2 * lettering.line_spacing, axis=0)
    assert np.array_equal(whole, ink("Hg", lettering, anchor="middle") + last)


def test_text_is_the_same_however_its_accents_and_line_ends_were_saved():
    lettering = Lettering("sans")
    assert np.array_equal(ink("e\u0301\r\nx", lettering), ink("\u00e9\nx", lettering))


@pytest.mark.parametrize(
    ("font", "label", "message"),
    [
        ("pixel", "Kok\u2019s galaxy", 'Put font = "sans"'),
        ("pixel", "a\tb", "only printable ASCII"),
        ("sans", "\u751f", r"U\+751F\), which Source Sans Pro lacks"),
        ("sans", "a\x00", r"U\+0000"),
        ("sans", r"$\rho_0$ = 1", "has LaTeX maths"),
        ("sans", "W" * 200, "does not fit"),
        ("sans", "{populaton}", "Did you mean 'population'"),
        ("sans", "{scene:other g}", "for pages and captions"),
        ("sans", "{population:.2q}", "is not a format"),
    ],
)
def test_a_label_that_cannot_be_drawn_is_refused(font, label, message):
    with pytest.raises(samebits.InputError, match=message):
        world(soup()).picture(font=font, panels=[{"label": label}])


def test_a_label_quotes_numbers_with_formats():
    label = "{generation}: {density:.1%} of {cells}, {rule} {{cells}} {6,3}"
    values = {"density": 0.12345, "cells": 4096, "rule": "B3/S23"}
    assert fill_label(label, 1200, values) == "1,200: 12.3% of 4,096, B3/S23 {cells} {6,3}"
