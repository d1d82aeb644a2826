"""The processor that puts figures, tables, galleries and references into a page's tree."""

import re
from collections import Counter
from xml.etree.ElementTree import Element

from markdown import Markdown
from markdown.treeprocessors import Treeprocessor, UnescapeTreeprocessor
from markdown.util import STX
from markupsafe import Markup

from samebits.book.pages.exhibits import Exhibit
from samebits.book.pages.html import Pages
from samebits.book.pages.markup import blocks, quotes
from samebits.book.pages.markup.blocks import Block
from samebits.book.pages.markup.builder import Builder
from samebits.book.pages.texts.captions import Typesetter
from samebits.book.pages.uses import CAPTION_SLOT, PICTURE_EDGE, Page, Use

PRIORITY = 7.5
"""After attribute lists (8), and before abbreviations (7) and the table of contents (5)."""
_IN_HTML = re.compile(r"""\{\s*scene:|(?:src|href)=["']scene:""")
_OF_THE_FRAME = ("id", "class", "style", "width", "align")
"""The attributes that go to the element around a figure. The others go to its image."""
_UNPINNED = {"srcset", "sizes"}
"""Attributes with which an image would show another file than the checked one."""


def read_use(md: Markdown, block: Block) -> Use:
    """Return what an image asks for."""
    given = {key: quotes.as_typed(md, value) for key, value in block.element.items()}
    rest = {k: v for k, v in given.items() if k not in ("src", "alt", *_OF_THE_FRAME)}
    if height := rest.pop("height", ""):
        rest["style"] = f"width: auto; max-height: {_as_length(height)}; object-fit: contain;"
    parts = block.is_twin, block.link is not None, block.caption is not None
    return Use(block.kind, block.target, given.get("alt", ""), *parts, rest)


def _as_length(size: str) -> str:
    return size + "px" * size.isdigit()


def _find_fault(block: Block, use: Use) -> str:
    """Say why an image cannot be shown as it is written, if it cannot."""
    if block.in_heading:
        return _in_own_words(use.target)
    for name, text in (("alt text", use.text), *use.attributes.items()):
        if STX in text:
            return f"the {name} of {use.target} has HTML in it"
    if unpinned := _UNPINNED & use.attributes.keys():
        return f"{use.target} takes no {min(unpinned)}, as its scene gives its files. Remove that"
    if block.element.get("align", "left") not in ("left", "right", "center"):
        return f"{use.target} has align={block.element.get('align')}. Give left, right or center"
    if use.kind == "gallery" and use.is_linked:
        return f"the gallery {use.target} has links of its own, so take it out of this one"
    return ""


def _in_own_words(target: str) -> str:
    return f"a heading can refer to {target} only in its own words"


def _frame_attributes(block: Block) -> dict[str, str]:
    """Return the attributes of the element that stands in an image's place."""
    given = block.element.attrib
    classes, styles = [block.scheme and f"samebits-only-{block.scheme}"], []
    if (side := given.get("align")) in ("left", "right"):
        classes.append(f"samebits-{side}")
        styles.append(f"float: {side};")
    if width := given.get("width"):
        styles.append(f"max-width: {_as_length(width)};")
    attributes = {
        "id": given.get("id", ""),
        "class": " ".join([*classes, given.get("class", "")]).strip(),
        "style": " ".join([*styles, given.get("style", "")]).strip(),
    }
    return {key: value for key, value in attributes.items() if value}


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


class FigureProcessor(Treeprocessor):
    """Our HTML goes into Markdown's stash, so that a site builder does not resolve its URLs again.

    The page's own link and caption stay in the tree, between the stashed parts.
    """

    def __init__(self, md: Markdown, builder: Builder) -> None:
        super().__init__(md)
        self._builder = builder

    @property
    def _pages(self) -> Pages:
        return self._builder.pages

    def run(self, root: Element) -> None:
        """Fill in all that a page asks for, but the quotes in its text."""
        page = self._builder.current_page(self.md)
        self._pages.typesetter = _find_typesetter(self.md)
        self._refuse_raw_html(page)
        quotes.fill_maths_and_diagrams(self.md, root, lambda *q: self._pages.quote_in(page, *q))
        found = [(block, read_use(self.md, block)) for block in blocks.arrange(self.md, root)]
        self._builder.note_exhibits(page, [use for _, use in found if use.kind == "exhibit"])
        shown = Counter[tuple[str, Exhibit]]()
        for block, use in found:
            if fault := _find_fault(block, use):
                self._put_block(block, self._pages.report(page, fault, is_block=True))
            else:
                self._put_block(block, self._pages.block(page, use, shown))
        headings = (each for each in root.iter() if blocks.HEADING.fullmatch(each.tag))
        in_headings = {link for heading in headings for link in heading.iter("a")}
        for link in list(root.iter("a")):
            kind, target = blocks.read_address(link)
            if kind:
                self._put_reference(page, link, target, link in in_headings)

    def _refuse_raw_html(self, page: Page) -> None:
        raw = self.md.htmlStash.rawHtmlBlocks
        for i, block in enumerate(raw):
            is_plain = type(block) is str and "<code" not in block and not quotes.is_drawn(block)
            if is_plain and _IN_HTML.search(str(block)):
                message = "scene: works in Markdown, not inside raw HTML"
                raw[i] = f"{block}{self._pages.report(page, message)}"

    def _put_block(self, block: Block, html: str) -> None:
        frame, store = block.element, self.md.htmlStash.store
        frame.tag, frame.attrib = "div", _frame_attributes(block)
        before, has_slot, after = html.partition(CAPTION_SLOT)
        start, *picture_and_rest = before.split(PICTURE_EDGE)
        frame.text = store(start)
        if block.link is not None and picture_and_rest:
            block.link.text, block.link.tail = map(store, picture_and_rest)
            frame.append(block.link)
        if block.caption is not None and has_slot:
            block.caption.tail = store(after)
            frame.append(block.caption)

    def _put_reference(self, page: Page, link: Element, target: str, in_heading: bool) -> None:
        has_words = bool(len(link) or (link.text or "").strip())
        unescape, store = UnescapeTreeprocessor().unescape, self.md.htmlStash.store
        given = {key: unescape(value) for key, value in link.items() if key != "href"}
        if in_heading and not has_words:
            start, end = "", self._pages.report(page, _in_own_words(target))
        else:
            start, end = self._pages.reference(page, target, given, has_words)
        link.tag, link.attrib, link.text = "span", {}, store(start) + (link.text or "")
        if len(link):
            link[-1].tail = (link[-1].tail or "") + store(end)
        else:
            link.text += store(end)
