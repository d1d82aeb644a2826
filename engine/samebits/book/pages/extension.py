"""The Python-Markdown extension, which gives finished pages.

![](scene:a/b) is a figure, [](scene:a/b) refers to it, {scene:a/b population} quotes one of its
numbers, and ![](gallery:a/*) shows many. scene:a/b#name is a table, or a figure by its label.
"""

import logging
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element

from markdown import Extension, Markdown
from markdown.postprocessors import Postprocessor
from markdown.treeprocessors import Treeprocessor

from samebits.book.book import Book
from samebits.book.pages.figure_store import FigureStore
from samebits.book.pages.html import Pages
from samebits.book.pages.markup import figures, quotes
from samebits.book.pages.markup.builder import Builder, SingleDocument
from samebits.book.pages.words import Words
lazy from samebits.book.pages.builders.under_zensical import ZensicalBuilder


class FigureExtension(Extension):
    """Fills in figures, tables, references and quotes.

    The MkDocs plugin passes a `builder`. Outside MkDocs and Zensical, the book is that around the
    current folder, and each document is numbered by itself.
    """

    def __init__(self, builder: Builder | None = None, **settings: Any) -> None:
        self.config = {
            "words": [{}, "the site's own texts in place of samebits's, as in {Figure: Fig.}"],
            "build_id": ["", "under Zensical, a value that is new for each build"],
            "base": ["/", "without a site builder, the address under which figures/ is served"],
        }
        super().__init__(**settings)
        self.builder = builder

    def extendMarkdown(self, md: Markdown) -> None:
        """Register the processors with a Markdown converter."""
        builder = self.builder or self._find_builder(md)
        quotes.register(md, lambda *quote: builder.pages.quote_in(builder.current_page(md), *quote))
        md.treeprocessors.register(
            figures.FigureProcessor(md, builder), "samebits", figures.PRIORITY
        )
        md.treeprocessors.register(end := _EndOfTree(md), "samebits-end", -100)
        md.postprocessors.register(_Checker(md, builder, end), "samebits", 0)

    def _find_builder(self, md: Markdown) -> Builder:
        if "rendering_context" in md.preprocessors:  # which Zensical registers first
            return ZensicalBuilder.of(md, self.getConfigs())
        # MkDocs makes a converter just to validate its configuration, which must check no figure.
        return SingleDocument(self._open_pages, self.getConfig("base"))

    def _open_pages(self) -> Pages:
        store = FigureStore(Book.around(Path.cwd()), False, logging.getLogger("samebits").info)
        return Pages(store, Words(overrides=self.getConfig("words")))


class _EndOfTree(Treeprocessor):
    """Tells the whole page from headings, on which other processors run the postprocessors too."""

    is_reached = False

    def run(self, root: Element) -> None:
        self.is_reached = True


class _Checker(Postprocessor):
    """Looks for anything that is left unresolved in a page."""

    def __init__(self, md: Markdown, builder: Builder, end: _EndOfTree) -> None:
        super().__init__(md)
        self._builder, self._end = builder, end

    def run(self, text: str) -> str:
        if self._end.is_reached:
            self._end.is_reached = False
            self._builder.pages.check_page(self._builder.current_page(self.md), text)
            self._builder.after_page()
        return text
