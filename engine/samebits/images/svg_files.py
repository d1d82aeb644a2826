"""Reading an SVG into one canonical form, which is both what is pinned and what is published.

That form has no comments, metadata or editors' attributes. Its attributes are sorted, and its ids
are numbered in the order of their use. A file whose look depends on anything else is refused.
"""

import base64
import re
from collections.abc import Iterator
from contextlib import suppress
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from samebits.base.errors import InputError
from samebits.drawing.encoders.svg import shown_size

HREF = "xlink:href"
_SVG, _XHTML = "http://www.w3.org/2000/svg", "http://www.w3.org/1999/xhtml"
_XLINK, _XML = "http://www.w3.org/1999/xlink", "http://www.w3.org/XML/1998/namespace"
_MATHML = "http://www.w3.org/1998/Math/MathML"
_RENAMED = {"href": HREF, f"{{{_XLINK}}}href": HREF}
_RENAMED |= {f"{{{_XML}}}{name}": f"xml:{name}" for name in ("space", "lang")}
_UNSHOWN_ELEMENTS = ("metadata", "title", "desc")
_UNSHOWN_ATTRIBUTES = re.compile(r"\{.*|version|baseProfile|role|content|(aria|data)-.*")
_WITH_TEXT = ("text", "style", "foreignObject")
_ANIMATIONS = re.compile("animate.*|set|discard")
_HTML_TEXT = re.compile(
    "a|b|body|br|code|div|em|font|h[1-6r]|i|li|[ou]l|p|pre|s|small|span|strong|su[bp]|u|style"
    "|t(able|body|head|[dhr])"
)
_HTML_ADDRESSES = ("src", "background", "ping")
_URL = re.compile(r"""url\(\s*["']?\s*([^"')]*?)\s*["']?\s*\)""", re.IGNORECASE)
_OTHER_LOADS = re.compile(r"@import|image-set\(|\bsrc\(|@[\w-]*\\|\\[\w -]*\(", re.IGNORECASE)
"""How else CSS can name a file, and escapes that could hide one."""
_SELECTORS = re.compile(r"(?:\A|(?<=[{}]))[^{}]*\{")
_MAX_DEPTH = 200
_MAX_ELEMENTS = 1_000_000


class _Builder(ElementTree.TreeBuilder):
    """Builds the tree, and stops early at one that is too large or has an outside style sheet."""

    _depth = _count = 0

    def start(self, tag: str, attributes: dict[str, str], /) -> Element:
        self._depth, self._count = self._depth + 1, self._count + 1
        if self._depth > _MAX_DEPTH or self._count > _MAX_ELEMENTS:
            limits = f"{_MAX_ELEMENTS:,} elements, nested {_MAX_DEPTH} deep"
            raise InputError(f"an SVG has at most {limits}. Make a PNG instead")
        return super().start(tag, attributes)

    def end(self, tag: str, /) -> Element:
        self._depth -= 1
        return super().end(tag)

    def pi(self, target: str, text: str | None = None, /) -> Element:
        if target == "xml-stylesheet":
            raise _outside(f"a style sheet, {text}")
        return super().pi(target, text)


def read_svg(data: bytes) -> Element:
    """The canonical tree of an SVG file. Its tags have no namespaces: `xmlns` is an attribute."""
    try:
        root = ElementTree.fromstring(data.lstrip(), ElementTree.XMLParser(target=_Builder()))
    except (ElementTree.ParseError, LookupError) as error:
        raise InputError(f"this SVG is damaged: {error}. Make it again") from None
    if root.tag not in ("svg", f"{{{_SVG}}}svg"):
        raise InputError(f"this is no SVG: its outermost element is <{_split(root.tag)[1][:40]}>")
    sheets = "".join(each.text or "" for each in root.iter() if _split(each.tag)[1] == "style")
    _clean(root, "", sheets, is_text=False, keeps_spaces="white-space" in sheets)
    if not re.search(r"\[\s*id\b", sheets):  # such a selector depends on how ids are spelt
        _number_ids(root)
    root.set("xmlns:xlink", _XLINK)
    for element in root.iter():
        element.attrib = dict(sorted(element.attrib.items()))
    return root


def _split(tag: str) -> tuple[str, str]:
    """The namespace and the local name of a tag."""
    namespace, _, name = tag.removeprefix("{").rpartition("}")
    return namespace or _SVG, name


def _outside(what: str) -> InputError:
    return InputError(
        f"this SVG links to {what[:120]}, which its pin could not cover. "
        "Have the tool embed that, or make a PNG"
    )


def _not_still(what: str) -> InputError:
    return InputError(
        f"this SVG has {what}, so its pin could not cover what it shows. "
        "Have the tool write a plain, still SVG, or a PNG"
    )


def _clean(element: Element, outer: str, sheets: str, is_text: bool, keeps_spaces: bool) -> None:
    """Normalise an element and those inside it. `outer` is the namespace of its parent."""
    namespace, element.tag = _split(element.tag)
    is_html = namespace == _XHTML and not _HTML_TEXT.fullmatch(element.tag)
    if is_html or element.tag == "script" or _ANIMATIONS.fullmatch(element.tag):
        raise _not_still(f"the element <{element.tag}>")
    element.attrib = dict(_clean_attributes(element, sheets))
    if namespace != outer:
        element.set("xmlns", namespace)
    is_text |= element.tag in _WITH_TEXT
    keeps_spaces |= "xml:space" in element.attrib or "white-space" in element.get("style", "")
    keeps_spaces |= element.tag == "pre"

    def clean_text(text: str | None) -> str:
        if not (text and is_text):
            return ""
        return text if keeps_spaces else re.sub("[ \t\n]+", " ", text)

    _remove_unshown_children(element)
    element.text = clean_text(element.text)
    if element.tag == "style":
        element.text = re.sub(r"(?s)/\*.*?(\*/|\Z)", "", element.text).strip()
        _check_css(element.text)
    for child in element:
        child.tail = clean_text(child.tail)
        _clean(child, namespace, sheets, is_text, keeps_spaces)


def _remove_unshown_children(element: Element) -> None:
    """Remove metadata and editors' elements, and keep the text that follows each."""
    kept: list[Element] = []
    for child in element:
        namespace, name = _split(child.tag)
        if namespace in (_SVG, _XHTML, _MATHML) and name not in _UNSHOWN_ELEMENTS:
            kept.append(child)
        elif kept:
            kept[-1].tail = (kept[-1].tail or "") + (child.tail or "")
        else:
            element.text = (element.text or "") + (child.tail or "")
    element[:] = kept


def _clean_attributes(element: Element, sheets: str) -> Iterator[tuple[str, str]]:
    """Yield the attributes that can change the look. `sheets` is all the file's CSS."""
    for written, text in element.attrib.items():
        name, value = _RENAMED.get(written, written), " ".join(text.split())
        if name.lower().startswith("on"):
            raise _not_still(f"a script in {name}")
        is_unshown = _UNSHOWN_ATTRIBUTES.fullmatch(name) and f"[{name}" not in sheets
        if is_unshown or (name == "class" and not sheets) or (name, element.tag) == (HREF, "a"):
            continue  # a page shows the file as an <img>, in which links cannot be followed
        if name == HREF or name in _HTML_ADDRESSES:
            _check_address(value)
        elif "(" in value:
            _check_css(value)
        yield name, re.sub(" ?([:;]) ?", r"\1", value).rstrip(";") if name == "style" else value


def _check_address(address: str) -> None:
    if address and not address.lower().startswith(("#", "data:")):
        raise _outside(address)


def _check_css(text: str) -> None:
    if found := _OTHER_LOADS.search(text):
        raise _outside(f"a file, in {text[found.start() :]}")
    for address in re.findall(r"""(?i)url\(\s*["']?\s*([^"')]*)""", text):
        _check_address(address)


def _number_ids(root: Element) -> None:
    """Name each id by the order of its first use, and remove those that nothing refers to."""
    names: dict[str, str] = {}

    def renamed(old: str) -> str:
        return "#" + names.setdefault(old, f"id{len(names) + 1}")

    def in_url(found: re.Match[str]) -> str:
        return f"url({renamed(found[1][1:])})" if found[1].startswith("#") else found[0]

    def in_selectors(found: re.Match[str]) -> str:
        pattern = r"\[[^\]]*\]|#((?:[\w-]|\\.)+)"  # a # in brackets is part of a value
        return re.sub(
            pattern, lambda m: renamed(m[1].replace("\\", "")) if m[1] else m[0], found[0]
        )

    for element in root.iter():
        for name, value in sorted(element.attrib.items()):
            is_link = name == HREF and value.startswith("#")
            element.set(name, renamed(value[1:]) if is_link else _URL.sub(in_url, value))
        if element.tag == "style":
            element.text = _URL.sub(in_url, _SELECTORS.sub(in_selectors, element.text or ""))
    for element in root.iter():
        if (old := element.attrib.pop("id", None)) in names:
            element.set("id", names[old])


def embedded_file(element: Element) -> bytes:
    """The file that an element such as <image> holds in Base64, or no bytes if it has none."""
    start, _, encoded = element.get(HREF, "").partition(",")
    with suppress(ValueError):
        return base64.b64decode(encoded) if start.endswith(";base64") else b""
    return b""


def size_of(root: Element) -> tuple[int, int]:
    """The width and the height in CSS pixels."""
    width, height = shown_size(root.attrib, root.get("viewBox", ""))
    return max(round(width), 1), max(round(height), 1)
