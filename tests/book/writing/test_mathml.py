"""Captions' maths on a site that has no typesetter."""

from xml.etree import ElementTree

import pytest

from samebits import InputError
from samebits.book.pages.texts.mathml import as_mathml
from samebits.book.pages.variables import Quoted


def test_maths_has_its_structure_and_symbols():
    root = ElementTree.fromstring(as_mathml(r"T^2 < \frac{\ell}{g}"))
    assert "".join(root.itertext()) == "T2<\N{SCRIPT SMALL L}g"
    assert [len(root.find(f".//{tag}")) for tag in ("msup", "mfrac")] == [2, 2]


def test_a_recorded_text_stays_text_and_nothing_links_or_styles():
    text = '<img/src="a">&#x41;{scene:a}'
    latex = Quoted(text, is_number=False).as_latex(False) + r"\href{javascript:a}{}\style{a:b}{}"
    root = ElementTree.fromstring(markup := as_mathml(latex))
    assert "".join(root.itertext()) == text
    assert not any(each in markup for each in ("<img", "href=", "style=", "{scene:"))


@pytest.mark.parametrize("latex", ["a^", r"\SI{3}{m}", r"\sqrt{n \frac{a}{2}"])
def test_maths_that_cannot_be_read_is_refused(latex):
    with pytest.raises(InputError, match="cannot be read"):
        as_mathml(latex)
