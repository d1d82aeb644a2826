"""Making room for figures. Markdown puts an image in a line of text, where HTML allows no figure.

    <p>Words <a><img></a> <img> more.</p>

becomes a paragraph, a row of two blocks and another paragraph. The link, and any caption that the
page gives, are kept aside, to be put inside the figure.
"""

import re
from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass
from itertools import groupby, pairwise
from urllib.parse import unquote
from xml.etree.ElementTree import Element

from markdown import Markdown
from markdown.treeprocessors import UnescapeTreeprocessor
from markdown.util import HTML_PLACEHOLDER_RE

type Node = Element | str

HEADING = re.compile("h[1-6]")
_KINDS = {("img", "scene"): "exhibit", ("img", "gallery"): "gallery", ("a", "scene"): "reference"}
_COLOUR_SCHEME = re.compile(r"#(?:only-(light|dark)|gh-(light|dark)-mode-only)\Z")


@dataclass
class Block:
    """An image that stands for an exhibit or a gallery."""

    element: Element
    kind: str
    target: str
    scheme: str
    """The one colour scheme in which it is shown, "light" or "dark", or else empty."""
    in_heading: bool = False
    is_twin: bool = False
    link: Element | None = None
    caption: Element | None = None


def read_address(element: Element) -> tuple[str, str]:
    """Return what kind of thing an image or a link asks samebits for, if any, and its target."""
    address = element.get("src") or element.get("href") or ""
    scheme, _, rest = UnescapeTreeprocessor().unescape(address).partition(":")
    return _KINDS.get((element.tag, scheme.lower()), ""), unquote(rest).strip()


def arrange(md: Markdown, root: Element) -> list[Block]:
    """Move each of our images to where a figure can stand, and return them in order."""
    blocks = {block.element: block for block in _find_blocks(root)}
    if not blocks:
        return []
    for parent in reversed(list(root.iter())):  # children first, so that an image rises to the top
        if any(not md.is_block_level(child.tag) and _holds(child, blocks) for child in parent):
            _set_nodes(parent, [n for node in _nodes(parent) for n in _lift(md, node, blocks)])
    for parent in [parent for parent in root.iter() if _holds(parent, blocks)]:
        _mark_twins(parent, blocks)
        if HEADING.fullmatch(parent.tag):
            for child in filter(blocks.__contains__, parent):
                blocks[child].in_heading = True
        elif parent.tag == "p":
            _split_paragraph(parent, blocks)
    for figure in list(root.iter("figure")):
        _take_caption(figure, blocks)
    return list(blocks.values())


def _find_blocks(root: Element) -> Iterator[Block]:
    for image in root.iter("img"):
        kind, target = read_address(image)
        if kind and (only := _COLOUR_SCHEME.search(target)):
            yield Block(image, kind, target[: only.start()], only[1] or only[2])
        elif kind:
            yield Block(image, kind, target, "")


def _holds(parent: Element, blocks: dict[Element, Block]) -> bool:
    return any(child in blocks for child in parent)


def _nodes(parent: Element) -> list[Node]:
    """Return an element's texts and children in order."""
    pairs = ((child, child.tail or "") for child in parent)
    return [parent.text or "", *(node for pair in pairs for node in pair)]


def _set_nodes(parent: Element, nodes: list[Node]) -> Element:
    parent.text, parent[:] = "", []
    for node in nodes:
        if isinstance(node, Element):
            node.tail = ""
            parent.append(node)
        elif len(parent):
            parent[-1].tail = f"{parent[-1].tail}{node}"
        else:
            parent.text += node
    return parent


def _is_blank(node: Node) -> bool:
    return not node.strip() if isinstance(node, str) else node.tag == "br"


def _runs(parent: Element, blocks: dict[Element, Block]) -> list[tuple[bool, list[Node]]]:
    """Split an element into runs of words and runs of blocks. Each says whether it is of blocks."""
    runs: list[tuple[bool, list[Node]]] = []
    for are_blocks, group in groupby(_nodes(parent), blocks.__contains__):
        nodes = list(group)
        if are_blocks and runs and runs[-1][0]:
            runs[-1][1].extend(nodes)
        elif not all(map(_is_blank, nodes)):
            runs.append((are_blocks, nodes))
    return runs


def _lift(md: Markdown, node: Node, blocks: dict[Element, Block]) -> Iterator[Node]:
    """Yield a node, or if it is a link or emphasis around blocks, its words and blocks apart."""
    if isinstance(node, str) or md.is_block_level(node.tag) or not _holds(node, blocks):
        yield node
        return
    for are_blocks, nodes in _runs(node, blocks):
        if not are_blocks:
            yield _set_nodes(Element(node.tag, node.attrib), nodes)
            continue
        for image in (each for each in nodes if isinstance(each, Element)):
            if node.tag == "a":
                blocks[image].link = Element("a", node.attrib)
            yield image


def _mark_twins(parent: Element, blocks: dict[Element, Block]) -> None:
    for are_blocks, nodes in _runs(parent, blocks):
        row = [blocks[node] for node in nodes if are_blocks and isinstance(node, Element)]
        for before, block in pairwise(row):
            is_pair = {before.scheme, block.scheme} == {"light", "dark"}
            block.is_twin = is_pair and not before.is_twin


def _split_paragraph(paragraph: Element, blocks: dict[Element, Block]) -> None:
    parts = [
        _set_nodes(Element("div", {"class": f"samebits-{'row' if nodes[1:] else 'one'}"}), nodes)
        if are_blocks
        else _set_nodes(Element("p"), nodes)
        for are_blocks, nodes in _runs(paragraph, blocks)
    ]
    paragraph.tag = "div"
    if len(parts) == 1:
        paragraph.set("class", f"{parts[0].get('class')} {paragraph.get('class', '')}".strip())
    _set_nodes(paragraph, [*parts] if parts[1:] else _nodes(parts[0]))


def _words(element: Element) -> list[str]:
    return HTML_PLACEHOLDER_RE.sub("", "".join(element.itertext())).split()


def _take_caption(figure: Element, blocks: dict[Element, Block]) -> None:
    """Give the caption of a <figure> to the exhibit in it, if it holds nothing else."""
    images, caption = list(figure.iter("img")), figure.find("figcaption")
    inside = [blocks[image] for image in images if image in blocks]
    if caption is None or len(inside) < len(images):
        return
    if [block.kind for block in inside if not block.is_twin] != ["exhibit"]:
        return
    if _words(figure) != _words(caption):
        return
    for child in (caption, *figure.findall("br")):
        figure.remove(child)
    figure.tag = "div"
    for part in (caption, *caption.findall("p")):
        part.tag = "span"
    for block in inside:
        block.caption = deepcopy(caption)
