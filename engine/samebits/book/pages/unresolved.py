"""Finding quotes, figures and references that a page or a site still has in their raw form.

A quote is `{scene:ID NAME}`, which stands for one of a scene's numbers.
"""

import re
from collections.abc import Iterator
from html import unescape
from pathlib import Path

from samebits.base import layout

_QUOTE = r"\{\s*scene\s*:[^{}<\n]{0,80}\}?"
_WHOLE_QUOTE = re.compile(r"\{\s*scene:\s*[\w/.+-]+\s+\w[^{}]*\}")
_LINK = r"""<\w[^<>]*\s(?:src|href)=["'](?:scene|gallery):[^<>]*>"""
_RAW = re.compile(rf"{_QUOTE}|{_LINK}", re.IGNORECASE)
_SCENE = re.compile(r"scene\s*:")
_CODE = re.compile(r"<(code|pre|style|script(?![^<>]*math/tex))\b.*?</\1>|<!--.*?-->", re.DOTALL)


def _find_unresolved(html: str) -> list[str]:
    if not (_SCENE.search(lower := html.lower()) or "gallery:" in lower):  # far quicker than _RAW
        return []
    return _RAW.findall(_CODE.sub("", html))


def _message(found: str) -> str:
    advice = "Write {scene:ID NAME} in Markdown text or maths, or show it as code"
    return f"{found[:100]} was left unresolved. {advice}"


def in_page(html: str) -> Iterator[str]:
    """Yield an error message for each unresolved quote, figure or reference in a page's HTML."""
    return map(_message, _find_unresolved(html))


def _shown_in_headings(page: Path) -> Iterator[str]:
    html = page.read_text("utf-8", errors="replace")
    for heading in re.findall(r"<h[1-6]\b.*?</h[1-6]>", html, re.DOTALL):
        for code in re.findall(r"<code\b.*?</code>|&#123;[^<]*", heading, re.DOTALL):
            yield from re.findall(_QUOTE, unescape(code))


def in_site(folder: Path) -> list[str]:
    """Return an error message for each unresolved quote, figure or reference in a built site.

    Themes and plugins can add these after the pages were checked. A quote that a heading shows as
    code is allowed everywhere, since it loses its markup in titles and tables of contents.
    """
    found: dict[str, str] = {}
    paths = sorted(folder / name for name in layout.names_under(folder) if name.endswith(".html"))
    for path in paths:
        for raw in _find_unresolved(path.read_text("utf-8", errors="replace")):
            if raw.startswith("<") or _WHOLE_QUOTE.fullmatch(raw):  # not a script's {scene: 2}
                found.setdefault(raw, path.relative_to(folder).as_posix())
    shown = {quote for path in paths for quote in _shown_in_headings(path)} if found else set()
    return [f"{page}: {_message(raw)}" for raw, page in found.items() if raw not in shown]
