"""The Python-Markdown extension.

![](scene:a/b) is a figure, [](scene:a/b) refers to it, {scene:a/b population} quotes one of its
numbers, and ![](gallery:a/*) shows many. scene:a/b#name is a table, or a figure by its label.
"""

import html
import logging
import re
from pathlib import Path
from typing import Any
from urllib.parse import unquote
from xml.etree.ElementTree import Element

from markdown import Extension, Markdown
from markdown.inlinepatterns import InlineProcessor
from markdown.postprocessors import Postprocessor
from markdown.treeprocessors import Treeprocessor, UnescapeTreeprocessor
from markdown.util import HTML_PLACEHOLDER_RE, STX, AtomicString
from markupsafe import Markup

from samebits.base.errors import InputError
from samebits.book.book import Book
from samebits.book.pages.captions import Typesetter
from samebits.book.pages.figure_store import FigureStore
from samebits.book.pages.html import Pages, Use
from samebits.book.pages.variables import Quoted, as_html
from samebits.book.pages.words import Words
from samebits.scenes.placeholders import LATEX_ARGUMENT, QUOTE

_IN_HTML = r"""\{\s*scene:|(?:src|href)=["']scene:"""
_DRAWN_FENCE = r"""<\w+ [^<>]*?(?:class|type)="[^"]*?(arithmatex|math/tex|mermaid)"""
"""The start of a fenced block that is shown as maths or as a diagram, and not as code."""
_KINDS = {("img", "scene"): "exhibit", ("img", "gallery"): "gallery", ("a", "scene"): "reference"}


class FigureExtension(Extension):
    """Puts placeholders for figures into Markdown, and fills in quoted numbers.

    A caller that passes `pages` numbers the figures and finishes the pages. Otherwise the book is
    that around the current folder, and each document is numbered and finished by itself.
    """

    def __init__(self, pages: Pages | None = None, **settings: Any) -> None:
        self.config = {"base": ["/", "the address under which figures/ is served"]}
        super().__init__(**settings)
        self._pages = pages

    def extendMarkdown(self, md: Markdown) -> None:
        """Register the processors with a Markdown converter."""
        pages = self._pages
        if pages is None:
            store = FigureStore(Book.around(Path.cwd()), False, logging.getLogger("samebits").info)
            pages = Pages(store, Words())
            md.postprocessors.register(_Finisher(pages, self.getConfig("base")), "samebits", 0)
        # After code spans (190) and escapes (180), so that both can show the syntax.
        md.inlinePatterns.register(_QuoteProcessor(md, pages), "samebits", 175)
        md.inlinePatterns.register(_EscapedQuote(r"\\\{(?=\s*scene:)", md), "samebits-escape", 181)
        # After attribute lists (8), and before the table of contents (5).
        md.treeprocessors.register(_FigureProcessor(md, pages), "samebits", 7)


class _StashedQuote(str):
    """The HTML of a quote, which is kept from the rest of Markdown as raw HTML is."""

    typed: str


class _QuoteProcessor(InlineProcessor):
    def __init__(self, md: Markdown, pages: Pages) -> None:
        super().__init__(QUOTE, md)
        self._pages = pages

    def handleMatch(self, m: re.Match[str], data: str) -> tuple[str, int, int]:  # type: ignore[override]
        quoted = _evaluate(self._pages, m[1], m[2])
        if isinstance(quoted, Quoted) and quoted.is_plain:
            return quoted.text, m.start(), m.end()
        stashed = _StashedQuote(as_html(quoted.text) if isinstance(quoted, Quoted) else quoted)
        stashed.typed = m[0]
        return self.md.htmlStash.store(stashed), m.start(), m.end()


class _EscapedQuote(InlineProcessor):
    """Turns an escaped brace into an entity, which tells it from a quote left unresolved."""

    def handleMatch(self, m: re.Match[str], data: str) -> tuple[str, int, int]:  # type: ignore[override]
        return self.md.htmlStash.store("&#123;"), m.start(), m.end()


def _evaluate(pages: Pages, scene: str, expression: str) -> Quoted | str:
    """Return the value of a quote, or a placeholder for its error."""
    try:
        return pages.quote(scene, expression)
    except InputError:  # raised again when the page is finished, and its name is known
        return pages.placeholder(Use("number", scene, expression))


def _find_typesetter(md: Markdown) -> Typesetter | None:
    """Return what writes inline maths as pymdownx.arithmatex does, if that is in use."""
    found = (e for e in md.registeredExtensions if type(e).__module__ == "pymdownx.arithmatex")
    if (arithmatex := next(found, None)) is None:
        return None
    before, after = arithmatex.getConfig("tex_inline_wrap")
    if arithmatex.getConfig("generic"):
        return lambda latex: Markup('<span class="arithmatex">%s</span>') % (before + latex + after)
    script = Markup('<span class="arithmatex"><script type="math/tex">%s</script></span>')
    return lambda latex: script % Markup(latex.replace("<", r"\lt "))  # a script has no entities


class _FigureProcessor(Treeprocessor):
    def __init__(self, md: Markdown, pages: Pages) -> None:
        super().__init__(md)
        self._pages = pages

    def run(self, root: Element) -> None:
        self._pages.typesetter = _find_typesetter(self.md)
        raw = self.md.htmlStash.rawHtmlBlocks
        for i, block in enumerate(raw):
            if isinstance(block, str) and (fence := re.match(_DRAWN_FENCE, block)):
                raw[i] = self._fill_in_numbers(block, fence[1] != "mermaid", is_html=True)
            elif isinstance(block, str) and "<code" not in block and re.search(_IN_HTML, block):
                message = "scene: works in Markdown, not inside raw HTML"
                raw[i] = block + self._pages.placeholder(Use("error", "", message))
        for element in root.iter():
            if "arithmatex" in element.get("class", "") or "math/tex" in element.get("type", ""):
                for part in (part for part in element.iter() if part.text):
                    part.text = AtomicString(self._fill_in_numbers(part.text or ""))
        for parent in list(root.iter()):
            blocks = sum(self._replace(child, parent) for child in parent)
            if blocks and parent.tag == "p":  # HTML allows no figure inside a paragraph
                parent.tag = "div"
                layout = "samebits-row" if blocks > 1 else "samebits-one"
                parent.set("class", f"{layout} {parent.get('class', '')}".strip())

    def _fill_in_numbers(self, text: str, is_maths: bool = True, is_html: bool = False) -> str:
        """Resolve the quotes in maths or a diagram, which the inline patterns do not see."""

        def number(match: re.Match[str]) -> str:
            expression = html.unescape(match[2]) if is_html else match[2]
            if isinstance(quoted := _evaluate(self._pages, match[1], expression), str):
                return quoted if is_html else self.md.htmlStash.store(quoted)
            if not is_maths:
                return as_html(quoted.text)
            return quoted.as_latex(bool(LATEX_ARGUMENT.search(match.string, 0, match.start())))

        return re.sub(QUOTE, number, text)

    def _restore_quote(self, placeholder: re.Match[str]) -> str:
        """Put a quote back into an alt text, which is filled in as a whole."""
        stashed = self.md.htmlStash.rawHtmlBlocks[int(placeholder[1])]
        return stashed.typed if isinstance(stashed, _StashedQuote) else placeholder[0]

    def _replace(self, element: Element, parent: Element) -> bool:
        """Put a placeholder into a figure or a reference, and return whether it is a block."""
        unescape = UnescapeTreeprocessor().unescape
        scheme, _, rest = unescape(element.get("src") or element.get("href") or "").partition(":")
        kind, target = _KINDS.get((element.tag, scheme.lower())), unquote(rest).strip()
        if kind is None:
            return False
        if kind == "reference" and (len(element) or (element.text or "").strip()):
            element.set("href", self._pages.address(target))
            return False
        alt = HTML_PLACEHOLDER_RE.sub(self._restore_quote, unescape(element.get("alt", "")))
        use = Use(kind, target, alt)
        if re.fullmatch("h[1-6]", parent.tag):
            use = Use("error", target, f"a heading can refer to {target} only in its own words")
        elif STX in use.text:
            use = Use("error", target, f"the alt text of {target} has HTML in it")
        kept = {key: value for key, value in element.items() if key in ("id", "class", "style")}
        if width := element.get("width"):
            kept["style"] = f"max-width: {width}{'px' * width.isdigit()}; {kept.get('style', '')}"
        element.tag, element.attrib = "span" if kind == "reference" else "div", kept
        element.text = self.md.htmlStash.store(self._pages.placeholder(use))
        return kind != "reference"


class _Finisher(Postprocessor):
    def __init__(self, pages: Pages, base: str) -> None:
        super().__init__()
        self._pages, self._base = pages, base

    def run(self, text: str) -> str:
        self._pages.number_figures([("", text)])
        page = self._pages.finish(text, "this page", self._base)
        if self._pages.problems:
            raise InputError("\n".join(sorted(self._pages.problems)))
        return page
