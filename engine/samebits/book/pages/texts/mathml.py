"""Maths as MathML, which browsers typeset with no script, for a site with no other typesetter."""

import html
import re
from xml.etree.ElementTree import Element

from markupsafe import Markup
lazy from latex2mathml.converter import convert_to_element

from samebits.base.errors import InputError
from samebits.book.pages.variables import as_html

_CHARACTER_REFERENCE = re.compile(r"&#x[0-9A-Fa-f]+;")
"""How latex2mathml writes a symbol in an element's text."""
_DROPPED_ATTRIBUTES = ("href", "style", "class", "id", "xmlns")


def as_mathml(latex: str) -> Markup:
    """Return a <math> element for some LaTeX. Commands for links and styles have no effect."""
    unreadable = f"the maths ${latex[:80]}$ cannot be read"
    bare = re.sub(r"\\.", "", latex)
    if bare.count("{") != bare.count("}"):
        raise InputError(f"{unreadable}: its braces do not pair")
    try:
        root = convert_to_element(latex)
    except Exception as error:  # its errors have no common base
        raise InputError(f"{unreadable}: {error!r}") from None
    for name in (element.text or "" for element in root.iter("mi")):
        if name.startswith("\\"):
            raise InputError(f"{unreadable}: {name} is unknown. KaTeX or MathJax may have it")
    return _serialise(root)


def _serialise(element: Element) -> Markup:
    kept = ((key, value) for key, value in element.items() if key not in _DROPPED_ATTRIBUTES)
    attributes = Markup().join(Markup(' {}="{}"').format(*each) for each in kept)
    text = _CHARACTER_REFERENCE.sub(lambda found: html.unescape(found[0]), element.text or "")
    inside = as_html(text) + Markup().join(map(_serialise, element))
    return Markup("<{0}{1}>{2}</{0}>").format(element.tag, attributes, inside)
