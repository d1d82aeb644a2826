"""The HTML of figures, references and galleries.

A figure's number depends on pages that may not have been read yet. So pages first get
placeholders, and `finish` replaces them. A *quote*, {scene:ID NAME}, cites one of a figure's
measures or hashes. A *verdict* is what the check found of a figure.
"""

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import jinja2
from markupsafe import Markup
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import TOMLLexer

from samebits.base import files
from samebits.base.errors import InputError, error_context, suggest, unknown_name
from samebits.base.layout import SCENES
from samebits.book import checking
from samebits.book.pages import unresolved, variables
from samebits.book.pages.figure_store import FigureStore
from samebits.scenes.placeholders import fill_in
from samebits.scenes.tolerances import describe

WEB = Path(__file__).with_name("web")
TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(WEB),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
TEMPLATES.filters["describe_tolerances"] = describe
QUOTE = r"\{\s*scene:\s*([^\s{}]+)\s*([^{}]*?)\s*\}"
_PLACEHOLDER = re.compile(r"<samebits-(\d+)>")
_ADDRESS = re.compile(r'(<a\b[^<>]* href=")samebits:(\d+)')
_FIRST_INDEX = 7_305_918_246
"""Placeholders count from here, so that one which an author types by chance stands for nothing."""


class Use(NamedTuple):
    """Something that a page asks for, about the figure `target`.

    `kind` is figure, gallery, reference (a link that reads "Figure 3"), address (only that link's
    URL), number (a quote) or error. `text` is an alt text, a quoted name, or an error's message.
    """

    kind: str
    target: str
    text: str = ""


class Place(NamedTuple):
    """Where a figure first appears: its number, the page's URL, and the index of that `Use`."""

    number: int
    url: str
    use: int


@lru_cache(maxsize=4096)
def _highlight_toml(scene: bytes) -> Markup:
    text = scene.decode("utf-8-sig", errors="replace")
    return Markup(highlight(text, TOMLLexer(), HtmlFormatter(nowrap=True)))


def _macro(name: str, *arguments: object) -> str:
    return str(getattr(TEMPLATES.get_template("macros.html").module, name)(*arguments)).strip()


class Pages:
    """The figures that a site's pages use. Errors gather in `problems`, each with its page."""

    def __init__(self, store: FigureStore) -> None:
        self.store = store
        self.problems: set[str] = set()
        self._uses: dict[int, Use] = {}
        self._places: dict[str, Place] = {}

    def _add_use(self, use: Use) -> int:
        self._uses[index := _FIRST_INDEX + len(self._uses)] = use
        return index

    def placeholder(self, use: Use) -> str:
        """Return a placeholder that will be replaced with the HTML of `use`."""
        return f"<samebits-{self._add_use(use)}>"

    def address(self, figure: str) -> str:
        """Return a placeholder for the URL of a figure, to stand in an `href`."""
        return f"samebits:{self._add_use(Use('address', figure))}"

    def quote(self, figure: str, name: str) -> str:
        """Return the text of a quote. Only one that fails needs a placeholder, for its error."""
        known = variables.numbers(self._find_verdict(Use("number", figure)))
        if name not in known:
            raise unknown_name(f"number of {figure}:", name, known)
        self._add_use(Use("number", figure))
        return known[name]

    def _fill_in_numbers(self, text: str, verdict: checking.Verdict) -> str:
        with error_context(verdict.id):
            assert verdict.figure is not None
            any_name = not verdict.figure.source.usual_measures
            text = fill_in(text, variables.numbers(verdict), any_name)
            return re.sub(QUOTE, lambda match: self.quote(match[1], match[2]), text)

    def number_figures(self, pages: Iterable[tuple[str, str]]) -> None:
        """Number the figures of some pages, given as (URL, HTML) in the order of reading."""
        for url, html in pages:
            for index in map(int, _PLACEHOLDER.findall(html)):
                if (use := self._uses.get(index)) and use.kind == "figure":
                    self._places.setdefault(use.target, Place(len(self._places) + 1, url, index))

    def unused(self) -> list[str]:
        """Return the ids of the scenes that no page shows or quotes, except in a gallery."""
        used = {use.target for use in self._uses.values()}
        return [figure for figure in self.store.verdicts if figure not in used]

    def finish(self, html: str, name: str, base: str) -> str:
        """Fill in the page called `name`, and check that nothing in it is left unresolved."""
        html = self.replace_placeholders(html, name, base)
        if not any(problem.startswith(f"{name}: ") for problem in self.problems):
            self.problems.update(f"{name}: {error}" for error in unresolved.in_page(html))
        return html

    def replace_placeholders(self, html: str, name: str, base: str) -> str:
        """Replace the placeholders in a page. `base` is the URL from it to the site's root."""

        def render(index: int) -> str:
            use = self._uses.get(index, Use("error", "", "link to scene:ID, not to samebits:"))
            try:
                return self._render(use, index, base)
            except InputError as error:
                self.problems.add(f"{name}: {error}")
                is_block = use.kind in ("figure", "gallery")
                return "#" if use.kind == "address" else _macro("trouble", str(error), is_block)

        html = _ADDRESS.sub(lambda match: match[1] + render(int(match[2])), html)
        return _PLACEHOLDER.sub(lambda match: render(int(match[1])), html)

    def _find_verdict(self, use: Use) -> checking.Verdict:
        verdict = self.store.verdicts.get(use.target)
        if verdict is None:
            near = suggest(use.target, self.store.verdicts)
            raise InputError(f"there is no scene {SCENES}/{use.target}.toml.{near}")
        if verdict.broken:
            is_only_report = use.kind == "figure" or use.target not in self._places
            raise InputError(verdict.broken if is_only_report else f"[{use.target} is broken]")
        return verdict

    def _alt(self, verdict: checking.Verdict, from_page: str = "") -> str:
        assert verdict.figure is not None
        if not (alt := (from_page or verdict.figure.scene.figure.alt).strip()):
            raise InputError(f"{verdict.id} has no alt text. Give `alt` in its [figure]")
        return self._fill_in_numbers(alt, verdict)

    def _render(self, use: Use, index: int, base: str) -> str:
        if use.kind == "error":
            raise InputError(use.text)
        if use.kind == "gallery":
            return self._gallery(use.target or "*", base)
        if use.kind == "number":
            return self.quote(use.target, use.text)
        verdict, place = self._find_verdict(use), self._places.get(use.target)
        if place is None:
            raise InputError(f"this refers to the figure {use.target}, which no page shows")
        if use.kind != "figure":
            return _macro(use.kind, verdict, place, base)
        assert verdict.figure is not None
        alt = self._alt(verdict, use.text)
        caption = self._fill_in_numbers(verdict.figure.scene.figure.caption, verdict)
        scene = _highlight_toml(files.read(self.store.book.scene_path(use.target)))
        draft = checking.explain(verdict, rejected=False) if verdict.errors else ""
        first = place.use == index
        return _macro("figure", verdict, place.number, first, base, alt, caption, scene, draft)

    def _gallery(self, pattern: str, base: str) -> str:
        last = Place(len(self._places) + 1, "", 0)
        shown = [v for v in self.store.verdicts.values() if fnmatchcase(v.id, pattern)]
        if not shown:
            raise InputError(f"the gallery is empty: no scene matches {pattern!r}")
        items = []
        for verdict in sorted(shown, key=lambda v: self._places.get(v.id, last)):
            if verdict.figure:
                place = self._places.get(verdict.id)
                alt = self._alt(verdict, self._uses[place.use].text if place else "")
                title = self._fill_in_numbers(verdict.figure.scene.title, verdict)
                items.append((verdict, place, alt, title))
        return _macro("gallery", items, base)
