"""Finding quotes, figures and references that a page or a site still has in their raw form.

A quote is `{scene:ID NAME}`, which stands for one of a scene's numbers.
"""

import re
from collections.abc import Iterator
from html import unescape
from pathlib import Path

_QUOTE = r"\{\s*scene\s*:[^{}<\n]{0,80}\}?"
_WHOLE_QUOTE = re.compile(r"\{\s*scene:\s*[\w/.+-]+\s+\w[^{}]*\}")
_LINK = r"""<\w[^<>]*\s(?:src|href)=["'](?:scene|gallery):[^<>]*>"""
_RAW = re.compile(rf"{_QUOTE}|{_LINK}", re.IGNORECASE)
_CODE = re.compile(r"<(code|pre|style|script(?![^<>]*math/tex))\b.*?</\1>|<!--.*?-->", re.DOTALL)


def _find_unresolved(html: str) -> list[str]:
    if "scene" not in html.lower() and "gallery" not in html.lower():  # quicker than patterns
        return []
    return _RAW.findall(_CODE.sub("", html))


def _message(found: str) -> str:
    advice = "Write {scene:ID NAME} in Markdown text or maths, or show it as code"
    return f"{found[:100]} was left unresolved. {advice}"


def in_page(html: str) -> Iterator[str]:
    """Yield an error message for each unresolved quote, figure or reference in a page's HTML."""
    return map(_message, _find_unresolved(html))


def in_site(folder: Path) -> list[str]:
    """Return an error message for each unresolved quote, figure or reference in a built site.

    Themes and plugins can add these after the pages were checked. A quote that a heading shows as
    code is allowed everywhere, since it loses its markup in titles and tables of contents.
    """
    found: dict[str, str] = {}
    shown: set[str] = set()
    for path in sorted(folder.rglob("*.html")):
        html = path.read_text("utf-8", errors="replace")
        for raw in _find_unresolved(html):
            if raw.startswith("<") or _WHOLE_QUOTE.fullmatch(raw):  # not a script's {scene: 2}
                found.setdefault(raw, path.relative_to(folder).as_posix())
        for heading in re.findall(r"<h[1-6]\b.*?</h[1-6]>", html, re.DOTALL):
            for code in re.findall(r"<code\b.*?</code>|&#123;[^<]*", heading, re.DOTALL):
                shown.update(re.findall(_QUOTE, unescape(code)))
    return [f"{page}: {_message(raw)}" for raw, page in found.items() if raw not in shown]
