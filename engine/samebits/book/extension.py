"""The Python-Markdown extension.

![](scene:a/b) is a figure, [](scene:a/b) refers to it, {scene:a/b population} quotes one of its
numbers, and ![](gallery:a/*) shows many.
"""

import logging
import re
from pathlib import Path
from typing import Any
from urllib.parse import unquote
from xml.etree.ElementTree import Element

from markdown import Extension, Markdown
from markdown.extensions.toc import render_inner_html, strip_tags
from markdown.inlinepatterns import InlineProcessor
from markdown.postprocessors import Postprocessor
from markdown.treeprocessors import Treeprocessor, UnescapeTreeprocessor

from samebits.book.book import Book
from samebits.book.pages import Pages, Use
from samebits.book.shelf import Shelf
from samebits.errors import InputError

_KINDS = {("img", "scene"): "figure", ("img", "gallery"): "gallery", ("a", "scene"): "reference"}


class FigureExtension(Extension):
    """Given `pages`, its owner finishes them. Otherwise each document is numbered by itself."""

    def __init__(self, pages: Pages | None = None, **settings: Any) -> None:
        self.config = {"base": ["/", "the address under which figures/ is served"]}
        super().__init__(**settings)
        self._pages = pages

    def extendMarkdown(self, md: Markdown) -> None:
        pages = self._pages
        if pages is None:
            pages = Pages(Shelf(Book.around(Path.cwd()), False, logging.getLogger("samebits").info))
            md.postprocessors.register(_Finish(pages, self.getConfig("base")), "samebits", 0)
        # After code spans (190) and escapes (180), so that both can show the syntax.
        md.inlinePatterns.register(_Numbers(md, pages), "samebits", 175)
        # After inline patterns (20), which make images and links.
        md.treeprocessors.register(_Figures(md, pages), "samebits", 15)


class _Numbers(InlineProcessor):
    def __init__(self, md: Markdown, pages: Pages) -> None:
        super().__init__(r"\{\s*scene:\s*([^\s{}]+)\s*([^{}]*?)\s*\}", md)
        self._pages = pages

    def handleMatch(self, m: re.Match[str], data: str) -> tuple[str, int, int]:  # type: ignore[override]
        placeholder = self._pages.placeholder(Use("number", m[1], m[2]))
        return self.md.htmlStash.store(placeholder), m.start(), m.end()


class _Figures(Treeprocessor):
    def __init__(self, md: Markdown, pages: Pages) -> None:
        super().__init__(md)
        self._pages = pages

    def run(self, root: Element) -> None:
        for parent in list(root.iter()):
            blocks = sum(self._replace(child) for child in parent)
            if blocks and parent.tag == "p":  # which may hold no figure
                parent.tag = "div"
                parent.set("class", "samebits-row" if blocks > 1 else "samebits-one")

    def _replace(self, element: Element) -> bool:
        """Put a placeholder in a figure or a reference. Gives whether that is a block."""
        address = UnescapeTreeprocessor().unescape(element.get("src") or element.get("href") or "")
        scheme, _, target = address.partition(":")
        kind = _KINDS.get((element.tag, scheme.lower()))
        if kind is None:
            return False
        words = UnescapeTreeprocessor().unescape(element.get("alt", ""))
        if kind == "reference":
            words = strip_tags(render_inner_html(element, self.md))
        placeholder = self._pages.placeholder(Use(kind, unquote(target).strip(), words))
        element.tag, element.attrib, element[:] = "span" if kind == "reference" else "div", {}, []
        element.text = self.md.htmlStash.store(placeholder)
        return kind != "reference"


class _Finish(Postprocessor):
    def __init__(self, pages: Pages, base: str) -> None:
        super().__init__()
        self._pages, self._base = pages, base

    def run(self, text: str) -> str:
        self._pages.number([("", text)])
        html = self._pages.finish(text, "this page", self._base)
        if self._pages.problems:
            raise InputError("\n".join(sorted(self._pages.problems)))
        return html
