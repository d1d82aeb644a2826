r"""Captions, alt texts and titles as HTML.

In all of them $...$ and \(...\) hold LaTeX, whose own braces stay. A caption is also inline
Markdown, without raw HTML. Values and maths are taken out before Markdown reads it, and put back
afterwards, so nothing in a recorded text is markup.
"""

import re
from collections.abc import Callable, Collection, Iterator
from functools import cache
from typing import NamedTuple
from xml.etree.ElementTree import Element

from markdown import Markdown
from markdown.serializers import to_html_string
from markdown.treeprocessors import UnescapeTreeprocessor
from markupsafe import Markup, escape

from samebits.base.errors import InputError
from samebits.book.pages.texts.mathml import as_mathml
from samebits.book.pages.variables import Quoted, UnknownNameError, as_html
from samebits.scenes.placeholders import MATHS, QUOTE, Placeholder, find_placeholders

type Typesetter = Callable[[str], Markup]
"""Gives the HTML in which a site's MathJax or KaTeX finds some LaTeX."""
type Linker = Callable[[str], tuple[str, str]]
"""Given a link's address as it was typed, returns its URL, and its words if it has none."""

_CODE = re.compile(r"(?<![\\`])(`+)(?!`).+?(?<!`)\1(?!`)", re.S)
_MATHS = re.compile(rf"{MATHS.pattern}|\$\$(.+?)\$\$|\\[\\$]", re.S)
"""Groups 1 to 3 hold LaTeX. Escapes match too, so that no maths starts inside them."""
_COMMAND = re.compile(r"\\[A-Za-z]+\Z")
_HELD = re.compile("\ue000(\\d+)\ue001")
"""A part that is kept from Markdown, by its index between two characters for private use."""
_NOT_MARKDOWN = re.compile("[&\ue000\ue001\x02\x03]")
_NOT_IN_CAPTIONS = "html entity image_link image_reference short_image_ref automail linebreak"


class _Filled(NamedTuple):
    """A value or some maths, as plain text in HTML and as it is best shown."""

    plain: Markup
    rich: Markup


@cache
def _inline_markdown() -> Markdown:
    md = Markdown()
    md.ESCAPED_CHARS = [*md.ESCAPED_CHARS, "$"]
    for name in _NOT_IN_CAPTIONS.split():
        md.inlinePatterns.deregister(name)
    return md


class CaptionWriter(NamedTuple):
    """Fills in the texts of the scene `id`. See `find_placeholders` for `names` and `any_name`."""

    id: str
    names: Collection[str]
    any_name: bool
    quote: Callable[[str, str], Quoted]
    """Evaluates an expression, given the id of its scene."""

    def as_text(self, text: str) -> Markup:
        """Fill in a text that can have no markup. Maths stays as typed, but for its numbers."""
        parts = self._split(text, None)
        return Markup().join(part if isinstance(part, str) else part.plain for part in parts)

    def as_markdown(self, text: str, typeset: Typesetter | None, link: Linker) -> Markup:
        """Fill in a caption. Without a typesetter, maths becomes MathML."""
        held: list[_Filled] = []

        def hold(part: _Filled) -> str:
            held.append(part)
            return f"\ue000{len(held) - 1}\ue001"

        def protect(text: str) -> str:
            return _NOT_MARKDOWN.sub(lambda m: hold(_Filled(as_html(m[0]), as_html(m[0]))), text)

        def as_plain(value: str) -> str:
            return _HELD.sub(lambda match: held[int(match[1])].plain.unescape(), value)

        root, paragraph = Element("div"), Element("p")
        root.append(paragraph)
        parts = self._split(text, typeset or as_mathml)
        paragraph.text = "".join(protect(p) if isinstance(p, str) else hold(p) for p in parts)
        _inline_markdown().treeprocessors["inline"].run(root)
        UnescapeTreeprocessor().run(root)
        for element in root.iter("a"):
            element.attrib = {key: as_plain(value) for key, value in element.items()}
            element.attrib["href"], words = link(element.attrib["href"])
            element.text = element.text if element.text or len(element) else protect(words)
        html = to_html_string(paragraph).removeprefix("<p>").removesuffix("</p>")
        return Markup(_HELD.sub(lambda match: held[int(match[1])].rich, html))

    def _split(self, text: str, typeset: Typesetter | None) -> Iterator[str | _Filled]:
        # A dollar sign between spaces neither starts nor ends maths, and no maths holds one.
        end, without_code = 0, _CODE.sub(lambda code: " $".ljust(len(code[0])), text)
        for match in _MATHS.finditer(without_code):
            if group := next((group for group in (1, 2, 3) if match[group]), None):
                yield from self._fill_text(text[end : match.start()])
                (start, stop), end = match.span(group), match.end()
                latex = self._fill_latex(text[start:stop])
                typed = escape(f"{text[match.start() : start]}{latex}{text[stop:end]}")
                yield _Filled(typed, typeset(latex) if typeset else typed)
        yield from self._fill_text(text[end:])

    def _fill_text(self, text: str) -> Iterator[str | _Filled]:
        before = ""
        for part in find_placeholders(text, self.names, self.any_name):
            if isinstance(part, str):
                yield (before := part)
                continue
            if (command := _COMMAND.search(before)) and part.expression in self.names:
                raise InputError(
                    f"{command[0]}{part.typed} is outside maths. Put it in $...$, with no space "
                    "inside the dollar signs, or give the value a format to quote it"
                )
            quoted = self._evaluate(part)
            html = as_html(quoted.text)
            html = Markup("{%s}") % html if part.is_argument and not quoted.is_plain else html
            yield _Filled(html, html)

    def _fill_latex(self, latex: str) -> str:
        return "".join(
            part if isinstance(part, str) else self._evaluate(part).as_latex(part.is_argument)
            for part in find_placeholders(latex, self.names, self.any_name, is_maths=True)
        )

    def _evaluate(self, part: Placeholder) -> Quoted:
        if quote := re.fullmatch(QUOTE, part.typed):
            return self.quote(quote[1], quote[2])
        try:
            return self.quote(self.id, part.expression)
        except UnknownNameError as error:
            raise InputError(f"{error}. As text, write {{{part.typed}}}") from None
