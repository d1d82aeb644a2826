"""Sparing the search plugin galleries, and the listings under figures.

Material leaves them out of its index, but parses them first, and they have most of a page's tags.
So they are taken out of a page just before it reads that, and put back just after.
"""

import re
import uuid

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.pages import Page

_UNSEARCHED = re.compile(
    r'<(details class="samebits-origin"[^<]*+(?:<(?!/details>)[^<]*+)*+</details>'
    r'|section class="samebits-tiles"[^<]*+(?:<(?!/section>)[^<]*+)*+</section>'
    r'|span class="samebits-run-here".*?</span>)'
)
_GAP = f"<!--{uuid.uuid4().hex}-->"
_KNOWN_PLUGINS = ("material.plugins.", "samebits.")
"""The packages whose plugins keep no copy of a page's content at that point."""


def hide(page: Page, config: MkDocsConfig) -> list[str]:
    """Take those parts out of a page and return them, unless another plugin might miss them."""
    readers = (plugin for plugin in config.plugins.values() if hasattr(plugin, "on_page_context"))
    if not (page.content and all(type(p).__module__.startswith(_KNOWN_PLUGINS) for p in readers)):
        return []
    parts = _UNSEARCHED.split(page.content)
    page.content = _GAP.join(parts[::2])
    return [f"<{part}" for part in parts[1::2]]


def restore(page: Page, hidden: list[str]) -> None:
    """Put back what `hide` took."""
    if hidden and page.content:
        pairs = zip(page.content.split(_GAP), [*hidden, ""], strict=True)
        page.content = "".join(part for pair in pairs for part in pair)
