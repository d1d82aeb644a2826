"""The HTML of figures, tables, references and galleries.

A figure's number depends on pages that may not have been read yet. So pages first get
placeholders, and `finish` replaces them. A *quote*, {scene:ID NAME}, cites one of a scene's values.
A *verdict* is what the check found of a scene. An *exhibit* is one of its figures or tables.
"""

import re
import shlex
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import jinja2
from markupsafe import Markup

from samebits.base.errors import InputError, error_context, suggest
from samebits.base.layout import SCENES
from samebits.book import checking
from samebits.book.pages import exhibits, gallery, listings, tables, unresolved
from samebits.book.pages.attachments.store import Attachments
from samebits.book.pages.captions import CaptionWriter, Typesetter
from samebits.book.pages.exhibits import Exhibit, Place
from samebits.book.pages.figure_store import FigureStore
from samebits.book.pages.variables import Quoted, Variables, as_html
from samebits.book.pages.words import Words
from samebits.scenes.content.precision import Precision
from samebits.scenes.keys import Output
from samebits.scenes.tolerances import describe

WEB = Path(__file__).with_name("web")
TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(WEB),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
TEMPLATES.filters |= {
    "as_html": as_html,
    "describe_tolerances": describe,
    "scene_listing": listings.scene_listing,
    "shell_quote": shlex.quote,
    "script_listings": listings.script_listings,
}
_PLACEHOLDER = re.compile(r"<samebits-(\d+)>")
_ADDRESS = re.compile(r'(<a\b[^<>]* href=")samebits:(\d+)')
_HEADING = re.compile(r'<h1\b[^<>]*>(.*?)(?:<a class="headerlink"|</h1>)', re.DOTALL)
_FIRST_INDEX = 7_305_918_246
"""Placeholders count from here, so that one which an author types by chance stands for nothing."""


class Use(NamedTuple):
    """Something that a page asks for, about `target`, which is ID or ID#NAME.

    `kind` is exhibit, gallery, reference (a link that reads "Figure 3"), address (only that link's
    URL), number (a quote) or error. `text` is an alt text, what is quoted, or an error's message.
    """

    kind: str
    target: str
    text: str = ""

    @property
    def scene(self) -> str:
        """The id of the scene that it is about."""
        return self.target.partition("#")[0]


def _settings(verdict: checking.Verdict, exhibit: Exhibit) -> Output:
    assert verdict.figure is not None
    assert verdict.render is not None
    return exhibits.settings(verdict.figure.scene, verdict.render, exhibit)


class Pages:
    """The exhibits that a site's pages use. Errors gather in `problems`, each with its page."""

    def __init__(self, store: FigureStore, words: Words) -> None:
        self.store = store
        self.problems: set[str] = set()
        self.typesetter: Typesetter | None = None
        """Set if the site has maths."""
        self._uses: dict[int, Use] = {}
        self._places: dict[tuple[str, Exhibit], Place] = {}
        self._counts = Counter[str]()
        self._variables: dict[str, Variables] = {}
        self.attachments = Attachments(store.book.root)
        """The files that the finished pages link to, beside those of the store."""
        names = {"word": words, "attachments": self.attachments}
        self._macros = TEMPLATES.get_template("macros.html").make_module(names)

    def _macro(self, name: str, *arguments: object) -> str:
        return str(getattr(self._macros, name)(*arguments)).strip()

    def _add_use(self, use: Use) -> int:
        self._uses[index := _FIRST_INDEX + len(self._uses)] = use
        return index

    def placeholder(self, use: Use) -> str:
        """Return a placeholder that will be replaced with the HTML of `use`."""
        return f"<samebits-{self._add_use(use)}>"

    def address(self, target: str) -> str:
        """Return a placeholder for the URL of an exhibit, to stand in an `href`."""
        return f"samebits:{self._add_use(Use('address', target))}"

    def quote(self, scene: str, expression: str) -> Quoted:
        """Evaluate a quote. Only one that fails needs a placeholder, for its error."""
        quoted = self._variables_of(scene).quote(expression)
        self._add_use(Use("number", scene))
        return quoted

    def _variables_of(self, scene: str) -> Variables:
        if scene not in self._variables:
            self._variables[scene] = Variables(self._find_verdict(scene))
        return self._variables[scene]

    def number_figures(self, pages: Iterable[tuple[str, str]]) -> None:
        """Number the exhibits of some pages, given as (URL, HTML) in the order of reading."""
        for url, html in pages:
            heading = _HEADING.search(html)
            title = Markup(heading[1]).striptags() if heading else ""
            for index in map(int, _PLACEHOLDER.findall(html)):
                if (use := self._uses.get(index)) and use.kind == "exhibit":
                    self._place(use, url, index, title)

    def _place(self, use: Use, url: str, index: int, title: str) -> None:
        try:
            exhibit = self._find_exhibit(use)[1]
        except InputError:  # which `finish` reports. A preview keeps a number for it
            exhibit = Exhibit(name=use.target)
        if (use.scene, exhibit) not in self._places:
            self._counts[exhibit.kind] += 1
            self._places[use.scene, exhibit] = Place(self._counts[exhibit.kind], url, index, title)

    def unused(self) -> list[str]:
        """Return the ids of the scenes that no page shows or quotes, except in a gallery.

        A scene counts as used if one that is used takes its result.
        """
        used = {use.scene for use in self._uses.values() if use.kind != "gallery"}
        figures = (v.figure for v in self.store.verdicts.values() if v.id in used and v.figure)
        used |= {upstream.id for figure in figures for upstream in figure.ancestry}
        return [scene for scene in self.store.verdicts if scene not in used]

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
                return self._render(use, index, base, name)
            except InputError as error:
                self.problems.add(f"{name}: {error}")
                is_block = use.kind in ("exhibit", "gallery")
                return (
                    "#" if use.kind == "address" else self._macro("trouble", str(error), is_block)
                )

        html = _ADDRESS.sub(lambda match: match[1] + render(int(match[2])), html)
        return _PLACEHOLDER.sub(lambda match: render(int(match[1])), html)

    def _find_verdict(self, scene: str, is_shown: bool = False) -> checking.Verdict:
        """Return a scene's verdict. If it is broken, say why only where it would be shown."""
        verdict = self.store.verdicts.get(scene)
        if verdict is None:
            near = suggest(scene, self.store.verdicts)
            raise InputError(f"there is no scene {SCENES}/{scene}.toml.{near}")
        if verdict.broken:
            is_only_report = is_shown or all(scene != placed for placed, _ in self._places)
            raise InputError(verdict.broken if is_only_report else f"[{scene} is broken]")
        return verdict

    def _find_exhibit(self, use: Use) -> tuple[checking.Verdict, Exhibit]:
        verdict = self._find_verdict(use.scene, is_shown=use.kind == "exhibit")
        assert verdict.render is not None
        with error_context(use.scene):
            return verdict, exhibits.find(verdict.render, use.target.partition("#")[2])

    def _writer(self, verdict: checking.Verdict) -> CaptionWriter:
        assert verdict.figure is not None
        names = self._variables_of(verdict.id).names

        def quote(scene: str, expression: str) -> Quoted:
            if scene == verdict.id:  # which is no use of it
                return self._variables_of(scene).quote(expression)
            return self.quote(scene, expression)

        return CaptionWriter(verdict.id, names, not verdict.figure.source.usual_measures, quote)

    def _alt(self, verdict: checking.Verdict, exhibit: Exhibit, from_page: str) -> Markup:
        if not (alt := (from_page or _settings(verdict, exhibit).alt).strip()):
            name, table = verdict.id, "figure"
            if not exhibit.is_first:
                name, table = f"{name}#{exhibit.name}", f"outputs.{exhibit.name}"
            raise InputError(f"{name} has no alt text. Give `alt` in its [{table}]")
        with error_context(verdict.id):
            return self._writer(verdict).as_text(alt)

    def _title(self, verdict: checking.Verdict, exhibit: Exhibit) -> Markup:
        assert verdict.figure is not None
        assert verdict.render is not None
        title = exhibits.title_of(verdict.figure.scene, verdict.render, exhibit)
        with error_context(verdict.id):
            return self._writer(verdict).as_text(title)

    def _caption(self, verdict: checking.Verdict, exhibit: Exhibit, text: str) -> Markup:
        """Fill in a caption or a column's heading. That of a figure that we draw has no maths."""
        assert verdict.render is not None
        with error_context(verdict.id if exhibit.is_first else f"{verdict.id}#{exhibit.name}"):
            if exhibit.is_first and verdict.render.pin.kind != "content":
                return self._writer(verdict).as_text(text)
            return self._writer(verdict).with_maths(text, self.typesetter)

    def _render(self, use: Use, index: int, base: str, page: str) -> str:
        if use.kind == "error":
            raise InputError(use.text)
        if use.kind == "gallery":
            verdicts = self.store.verdicts.values()
            tiles = gallery.tiles(use.target or "*", verdicts, self._places, self._describe_tile)
            self.problems.update(f"{page}: {tile.error}" for tile in tiles if tile.error)
            return self._macro("gallery", gallery.by_page(tiles), base)
        if use.kind == "number":
            return as_html(self.quote(use.target, use.text).text)
        verdict, exhibit = self._find_exhibit(use)
        if (place := self._places.get((verdict.id, exhibit))) is None:
            raise InputError(f"this refers to the {exhibit.kind} {use.target}, which no page shows")
        if use.kind != "exhibit":
            return self._macro(use.kind, verdict, exhibit, place, base)
        draft = checking.explain(verdict, rejected=False) if verdict.errors else ""
        key, title = index - _FIRST_INDEX, self._title(verdict, exhibit)
        common = verdict, exhibit, place.number, place.use == index, base, draft, key, title
        caption = _settings(verdict, exhibit).caption
        if exhibit.kind == "table":
            caption = self._caption(verdict, exhibit, use.text or caption)
            return self._macro("table", *common, caption, *self._table(verdict, exhibit))
        alt = self._alt(verdict, exhibit, use.text)
        return self._macro("figure", *common, self._caption(verdict, exhibit, caption), alt)

    def _table(
        self, verdict: checking.Verdict, exhibit: Exhibit
    ) -> tuple[list[tables.Column], list[Markup], str]:
        """Return a table's columns, their headings, and a sentence on what is left out."""
        assert verdict.render is not None
        table, settings = verdict.render.recorded.tables[exhibit.name], _settings(verdict, exhibit)
        precision, given = Precision(verdict.render.pin.content), settings.headers or {}
        columns = tables.format_table(table, settings.formats or {}, exhibit.name, precision)
        headings = [
            self._caption(verdict, exhibit, given[name]) if name in given else as_html(name)
            for name, _, _ in columns
        ]
        return columns, headings, tables.describe_limits(table)

    def _describe_tile(self, verdict: checking.Verdict, exhibit: Exhibit) -> tuple[Markup, Markup]:
        """Return the alt text and the title of a figure in a gallery."""
        assert verdict.figure is not None
        place = self._places.get((verdict.id, exhibit))
        alt = self._alt(verdict, exhibit, self._uses[place.use].text if place else "")
        with error_context(verdict.id):
            return alt, self._writer(verdict).as_text(verdict.figure.scene.title)
