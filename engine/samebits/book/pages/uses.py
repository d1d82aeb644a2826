"""What pages ask samebits for."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import NamedTuple

STYLE_SHEET, SCRIPT = "assets/samebits.css", "assets/samebits.js"
"""What every page loads, from the site's root."""
PICTURE_EDGE = "<!--samebits picture-->"
"""Stands before and after the picture of a figure that is inside a link."""
CAPTION_SLOT = "<!--samebits caption-->"
"""Stands for a caption that the page gives."""


class Use(NamedTuple):
    """An exhibit or a gallery in a page. `target` is ID, ID#NAME or a gallery's pattern."""

    kind: str
    target: str
    text: str = ""
    """The alt text that the page gives."""
    is_twin: bool = False
    """Whether it replaces the one before it in the other colour scheme, and so has its number."""
    is_linked: bool = False
    has_caption: bool = False
    attributes: Mapping[str, str] = MappingProxyType({})
    """Those that the page gives to the image, such as its title."""

    @property
    def scene(self) -> str:
        """The id of the scene that it is about."""
        return self.target.partition("#")[0]


class Page(NamedTuple):
    """A page that is being converted."""

    name: str
    """Its path in the docs folder."""
    base: str
    """What leads from it to the site's root, in a URL."""


class Outline(NamedTuple):
    """A page's URL from the site's root, and its exhibits in order."""

    url: str
    uses: list[Use]
    title: str = ""
    """Its first heading as plain text, with any quotes as they were typed."""

    def numbers_like(self, uses: list[Use]) -> bool:
        """Return whether the page would have the same numbers with these exhibits."""
        ours, theirs = ([(u.target, u.is_twin) for u in each] for each in (self.uses, uses))
        return ours == theirs
