"""The Python-Markdown extension that turns ![](scene:a/b) into a checked figure."""

from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element

from markdown import Extension, Markdown
from markdown.treeprocessors import Treeprocessor

from samebits.book.book import Book
from samebits.book.shelf import Shelf

_SCHEME = "scene:"


class FigureExtension(Extension):
    """`base` is the address under which figures/ and docs_scenes/ are served."""

    def __init__(self, shelf: Shelf | None = None, **settings: Any) -> None:
        self.config = {"base": ["/", "the address of the site's root"]}
        super().__init__(**settings)
        self.shelf = shelf

    def extendMarkdown(self, md: Markdown) -> None:
        self.shelf = self.shelf or Shelf(Book.around(Path.cwd()))
        # After inline patterns (20), which make the images, and before they are laid out (10).
        md.treeprocessors.register(_Figures(md, self.shelf, self.getConfig("base")), "samebits", 15)


class _Figures(Treeprocessor):
    def __init__(self, md: Markdown, shelf: Shelf, base: str) -> None:
        super().__init__(md)
        self._shelf, self._base = shelf, base

    def run(self, root: Element) -> None:
        for parent in list(root.iter()):
            images = [e for e in parent if e.tag == "img" and e.get("src", "").startswith(_SCHEME)]
            if images and parent.tag == "p":  # which may hold no figure
                parent.tag = "div"
                parent.set("class", "samebits-row" if len(images) > 1 else "samebits-one")
            for image in images:
                name = image.attrib["src"].removeprefix(_SCHEME)
                html = self._shelf.html(name, self._base, image.get("alt", ""))
                image.tag, image.attrib = "div", {}
                image.text = self.md.htmlStash.store(html)
