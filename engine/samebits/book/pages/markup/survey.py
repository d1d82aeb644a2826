"""Listing a page's exhibits ahead of its conversion, since earlier pages need their numbers."""

from collections.abc import Iterable, Mapping
from typing import Any
from xml.etree.ElementTree import Element

from markdown import Extension, Markdown
from markdown.treeprocessors import Treeprocessor
from markupsafe import Markup

from samebits.book.pages.markup import blocks, figures, quotes
from samebits.book.pages.uses import Outline


class _Collector(Treeprocessor):
    def __init__(self, md: Markdown) -> None:
        super().__init__(md)
        self.outline = Outline("", [])

    def run(self, root: Element) -> None:
        exhibits = (block for block in blocks.arrange(self.md, root) if block.kind == "exhibit")
        uses = [figures.read_use(self.md, block) for block in exhibits]
        self.outline = Outline("", uses, next(map(self._as_text, root.iter("h1")), ""))
        root.clear()  # which spares the work of later processors

    def _as_text(self, heading: Element) -> str:
        typed = quotes.as_typed(self.md, "".join(heading.itertext()))
        return Markup(self.md.postprocessors["raw_html"].run(typed)).striptags()


def read_outline(
    text: str, extensions: Iterable[str | Extension], settings: Mapping[str, Any]
) -> Outline:
    """Return a page's outline, without a URL. `extensions` are the site's, but for ours."""
    md = Markdown(extensions=list(extensions), extension_configs=settings)
    quotes.register(md, lambda *_: "")
    md.treeprocessors.register(collector := _Collector(md), "samebits", figures.PRIORITY)
    md.convert(text)
    return collector.outline
