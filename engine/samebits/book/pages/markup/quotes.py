"""Quotes, {scene:ID NAME}, in text, maths and diagrams."""

import html
import re
from collections.abc import Callable
from xml.etree.ElementTree import Element

from markdown import Markdown
from markdown.inlinepatterns import InlineProcessor
from markdown.treeprocessors import UnescapeTreeprocessor
from markdown.util import HTML_PLACEHOLDER_RE, AtomicString

from samebits.book.pages.variables import Quoted, as_html
from samebits.scenes.placeholders import LATEX_ARGUMENT, QUOTE

type Evaluate = Callable[[str, str], Quoted | str]
"""Given a scene and an expression, returns the value or the HTML of an error."""

_DRAWN_FENCE = re.compile(r"""<\w+ [^<>]*?(?:class|type)="[^"]*?(arithmatex|math/tex|mermaid)""")
"""The start of a fenced block that is shown as maths or as a diagram, and not as code."""


def register(md: Markdown, evaluate: Evaluate) -> None:
    """Fill in the quotes in text. Code spans (190) and escapes (180) can still show the syntax."""
    md.inlinePatterns.register(_QuoteProcessor(md, evaluate), "samebits", 175)
    md.inlinePatterns.register(_EscapedQuote(r"\\\{(?=\s*scene:)", md), "samebits-escape", 181)


class _StashedQuote(str):
    """The HTML of a quote, which is kept from the rest of Markdown as raw HTML is."""

    typed: str


class _QuoteProcessor(InlineProcessor):
    def __init__(self, md: Markdown, evaluate: Evaluate) -> None:
        super().__init__(QUOTE, md)
        self._evaluate = evaluate

    def handleMatch(self, m: re.Match[str], data: str) -> tuple[str, int, int]:  # type: ignore[override]
        quoted = self._evaluate(m[1], m[2])
        if isinstance(quoted, Quoted) and quoted.is_plain:
            return quoted.text, m.start(), m.end()
        stashed = _StashedQuote(as_html(quoted.text) if isinstance(quoted, Quoted) else quoted)
        stashed.typed = m[0]
        return self.md.htmlStash.store(stashed), m.start(), m.end()


class _EscapedQuote(InlineProcessor):
    """Turns an escaped brace into an entity, which tells it from a quote left unresolved."""

    def handleMatch(self, m: re.Match[str], data: str) -> tuple[str, int, int]:  # type: ignore[override]
        return self.md.htmlStash.store("&#123;"), m.start(), m.end()


def as_typed(md: Markdown, value: str) -> str:
    """Return an attribute's text with its quotes put back, so that it is filled in as a whole."""

    def restore(placeholder: re.Match[str]) -> str:
        stashed = md.htmlStash.rawHtmlBlocks[int(placeholder[1])]
        return stashed.typed if isinstance(stashed, _StashedQuote) else placeholder[0]

    return HTML_PLACEHOLDER_RE.sub(restore, UnescapeTreeprocessor().unescape(value))


def is_drawn(block: str) -> bool:
    """Return whether a block of HTML is maths or a diagram."""
    return bool(_DRAWN_FENCE.match(block))


def fill_maths_and_diagrams(md: Markdown, root: Element, evaluate: Evaluate) -> None:
    """Fill in the quotes that the inline patterns do not see."""

    def fill(text: str, is_maths: bool, is_html: bool) -> str:
        def number(match: re.Match[str]) -> str:
            expression = html.unescape(match[2]) if is_html else match[2]
            if isinstance(quoted := evaluate(match[1], expression), str):
                return quoted if is_html else md.htmlStash.store(quoted)
            if not is_maths:
                return as_html(quoted.text)
            return quoted.as_latex(bool(LATEX_ARGUMENT.search(text, 0, match.start())))

        return re.sub(QUOTE, number, text)

    raw = md.htmlStash.rawHtmlBlocks
    for i, block in enumerate(raw):
        if isinstance(block, str) and (fence := _DRAWN_FENCE.match(block)):
            raw[i] = fill(block, fence[1] != "mermaid", is_html=True)
    for element in root.iter():
        if "arithmatex" in element.get("class", "") or "math/tex" in element.get("type", ""):
            for part in (part for part in element.iter() if part.text):
                part.text = AtomicString(fill(part.text or "", is_maths=True, is_html=False))
