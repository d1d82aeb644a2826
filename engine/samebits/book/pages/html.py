"""The HTML of figures, tables, references and galleries.

A *quote*, {scene:ID NAME}, cites one of a scene's values. A *verdict* is what the check found of a
scene. An *exhibit* is one of its figures or tables. All exhibits are numbered before any page is
converted, so each page can be finished by itself.
"""

import re
import shlex
from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from urllib.parse import unquote

import jinja2
from markupsafe import Markup

from samebits.base.errors import InputError, error_context, suggest
from samebits.base.layout import SCENES
from samebits.book import checking
from samebits.book.pages import exhibits, gallery, listings, tables, unresolved
from samebits.book.pages.attachments.store import Attachments
from samebits.book.pages.exhibits import Exhibit
from samebits.book.pages.figure_store import FigureStore
from samebits.book.pages.markup_cache import MarkupCache
from samebits.book.pages.numbering import Numbering
from samebits.book.pages.texts.captions import Typesetter
from samebits.book.pages.texts.remarks import remarks_on
from samebits.book.pages.texts.scene_texts import SceneTexts, settings_of
from samebits.book.pages.uses import CAPTION_SLOT, PICTURE_EDGE, Outline, Page, Use
from samebits.book.pages.variables import Quoted, as_html
from samebits.book.pages.words import Words
from samebits.player import settings as player
from samebits.scenes.content.precision import Precision
from samebits.scenes.placeholders import QUOTE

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
    "remarks_on": remarks_on,
    "scene_listing": listings.scene_listing,
    "shell_quote": shlex.quote,
    "script_listings": listings.script_listings,
}
_LINK_SCHEMES = ("http", "https", "mailto")


class Pages:
    """The exhibits that a site's pages use. Errors gather in `problems`, each with its page.

    `extensions` identifies the other code that runs in the site's build.
    """

    def __init__(self, store: FigureStore, words: Words, extensions: str = "") -> None:
        self.store = store
        self.problems: set[str] = set()
        self.typesetter: Typesetter | None = None
        """Set if the site has maths."""
        self.attachments = Attachments(store.book.root)
        """The files that the finished pages link to, beside those of the store."""
        self.cache = MarkupCache(store, self.attachments, repr((words, extensions)))
        self._uncacheable = 0
        """Counts the links in captions and the errors in tiles. HTML that has any is not cached."""
        self.numbering = Numbering({}, self._identify)
        self._texts = SceneTexts(self._find_verdict)
        self._words = words
        names: dict[str, object] = {"word": words, "attachments": self.attachments}
        names["player_settings"] = partial(player.as_json, word=words)
        self._macros = TEMPLATES.get_template("macros.html").make_module(names)

    def _macro(self, name: str, *arguments: object) -> str:
        return str(getattr(self._macros, name)(*arguments)).strip()

    def number(self, outlines: Mapping[str, Outline]) -> None:
        """Number the exhibits of the site's pages, given by name in the order of reading."""

        def fill(quote: re.Match[str]) -> str:
            with suppress(InputError):  # which the page's conversion reports
                return self._texts.value(quote[1], quote[2]).text
            return quote[0]

        filled = {n: o._replace(title=re.sub(QUOTE, fill, o.title)) for n, o in outlines.items()}
        self.numbering = Numbering(filled, self._identify)

    def _identify(self, use: Use) -> Exhibit:
        try:
            return self._cached_exhibit(use)
        except InputError:  # which the page's conversion reports. A preview keeps a number for it
            return Exhibit(name=use.target)

    def check_exhibits(self) -> None:
        """Note each numbered exhibit that does not exist, ahead of its page's conversion."""
        for name, outline in self.numbering.outlines.items():
            for use in outline.uses:
                try:
                    self._cached_exhibit(use)
                except InputError as error:
                    self.problems.add(f"{name}: {error}")

    def unused(self) -> list[str]:
        """Return the ids of the scenes that no page shows or quotes, except in a gallery.

        A scene counts as used if one that is used takes its result.
        """
        shown = {scene for scene, _ in self.numbering.places}
        used = self.store.with_inputs(shown | self._texts.quoted)
        return [scene for scene in self.store if scene not in used]

    def report(self, page: Page, problem: object, is_block: bool = False, scene: str = "") -> str:
        """Note a problem, and return the HTML that shows it in a preview.

        It is no problem that the `scene` which was asked for is still being made.
        """
        if (verdict := self.store.get(scene)) and verdict.is_pending:
            return self._macro("pending", scene, is_block)
        self.problems.add(f"{page.name}: {problem}")
        return self._macro("trouble", str(problem), is_block, scene)

    def raise_problems(self) -> None:
        """Raise `InputError` if any problem has been found."""
        if self.problems:
            raise InputError("\n".join(sorted(self.problems)))

    def check_page(self, page: Page, html: str) -> None:
        """Note whatever is left unresolved in a page that has no other problem."""
        if not any(problem.startswith(f"{page.name}: ") for problem in self.problems):
            self.problems.update(f"{page.name}: {error}" for error in unresolved.in_page(html))

    def check_title(self, name: str, title: object) -> None:
        """Note a quote in the `title` of a page's front matter, which is not Markdown."""
        if "{scene:" in str(title):
            advice = "{scene:...} does not work in `title`, so quote in a heading"
            self.problems.add(f"{name}: {advice}")

    def quote_in(self, page: Page, scene: str, expression: str) -> Quoted | str:
        """Return the value of a quote, or the HTML of its error."""
        try:
            return self._texts.quote(scene, expression)
        except InputError as error:
            return self.report(page, error, scene=scene)

    def reference(
        self, page: Page, target: str, attributes: Mapping[str, str], has_words: bool
    ) -> tuple[str, str]:
        """Return the HTML that goes before and after the words of a link to an exhibit."""
        try:
            url, words = self._refer(page, target)
        except InputError as error:
            return "", " " * has_words + self.report(page, error, scene=target.partition("#")[0])
        start = self._macro("link_start", url, attributes)
        return start, f"{'' if has_words else as_html(words)}</a>"

    def block(self, page: Page, use: Use, shown: Counter[tuple[str, Exhibit]]) -> str:
        """Return an exhibit or a gallery. `shown` counts the exhibits of the page so far."""
        try:
            if use.kind == "gallery":
                return self._gallery(page, use.target or "*")
            return self._exhibit(page, use, shown)
        except InputError as error:
            return self.report(page, error, is_block=True, scene=use.scene)

    def _find_verdict(self, scene: str, is_shown: bool = False) -> checking.Verdict:
        """Return a scene's verdict. If it is broken, say why only where it would be shown."""
        verdict = self.store.get(scene)
        if verdict is None:
            near = suggest(scene, self.store)
            raise InputError(f"there is no scene {SCENES}/{scene}.toml.{near}")
        if verdict.broken:
            is_shown |= verdict.is_pending
            is_only_report = is_shown or all(scene != placed for placed, _ in self.numbering.places)
            raise InputError(verdict.broken if is_only_report else f"[{scene} is broken]")
        return verdict

    def _find_exhibit(self, use: Use) -> tuple[checking.Verdict, Exhibit]:
        verdict = self._find_verdict(use.scene, is_shown=use.kind == "exhibit")
        assert verdict.render is not None
        with error_context(use.scene):
            return verdict, exhibits.find(verdict.render, use.target.partition("#")[2])

    def _cached_exhibit(self, use: Use) -> Exhibit:
        return self.cache.exhibits(use.scene, use.target, lambda: [self._find_exhibit(use)[1]])[0]

    def _refer(self, page: Page, target: str) -> tuple[str, str]:
        """Return the URL of an exhibit, and words such as "Figure 3"."""
        verdict, exhibit = self._find_exhibit(Use("reference", target))
        if (place := self.numbering.places.get((verdict.id, exhibit))) is None:
            raise InputError(f"this refers to the {exhibit.kind} {target}, which no page shows")
        url = Markup(self._macro("address", verdict, exhibit, place, page.base)).unescape()
        return url, f"{self._words(exhibit.kind.capitalize())}\N{NO-BREAK SPACE}{place.number}"

    def _link_in_caption(self, page: Page, address: str) -> tuple[str, str]:
        """A caption can be on any page, so its relative links start from the docs folder."""
        self._uncacheable += 1
        scheme, has_scheme, rest = address.partition(":")
        if has_scheme and scheme.lower() == "scene":
            return self._refer(page, unquote(rest))
        if has_scheme and scheme.lower() in _LINK_SCHEMES:
            return address, address
        name, mark, anchor = address.partition("#")
        if outline := self.numbering.outlines.get(unquote(name)):
            return f"{page.base}{outline.url}{mark}{anchor}", outline.title
        raise InputError(
            f"its caption links to {address[:80]!r}.{suggest(name, self.numbering.outlines)} "
            "Give a page's path from the docs folder, scene:ID, or an http, https or mailto URL"
        )

    def _caption(
        self, page: Page, verdict: checking.Verdict, exhibit: Exhibit, text: str
    ) -> Markup:
        """Fill in a caption or a column's heading."""
        link = partial(self._link_in_caption, page)
        with error_context(verdict.id if exhibit.is_first else f"{verdict.id}#{exhibit.name}"):
            return self._texts.writer(verdict).as_markdown(text, self.typesetter, link)

    def _exhibit(self, page: Page, use: Use, shown: Counter[tuple[str, Exhibit]]) -> str:
        exhibit, outline = self._cached_exhibit(use), self.numbering.outline(page.name)
        place = self.numbering.place(use, exhibit, outline)
        shown[use.scene, exhibit] += 1
        count = shown[use.scene, exhibit]
        is_first = place.url == outline.url and count == 1
        request = use, is_first, page.base, self.typesetter and self.typesetter("<")
        write = partial(self._write_exhibit, page, use, is_first)
        html = self._through_cache(use.scene, request, place.number, write)
        return html.replace(self.cache.id_slot, f"{place.use}x{count}")

    def _through_cache(
        self, scene: str, request: object, number: int, write: Callable[[], str]
    ) -> str:
        """Return the HTML that `write` makes of a scene and a `request`, with its number in it."""

        def write_and_judge() -> tuple[str, bool]:
            before = self._texts.quotes, self._uncacheable
            return write(), before == (self._texts.quotes, self._uncacheable)

        html = self.cache.markup(scene, repr(request), write_and_judge)
        return html.replace(self.cache.number_slot, str(number))

    def _write_exhibit(self, page: Page, use: Use, is_first: bool) -> str:
        """Return an exhibit's HTML, with slots for its number and for what makes its ids unique."""
        verdict, exhibit = self._find_exhibit(use)
        number, key = self.cache.number_slot, self.cache.id_slot
        draft = checking.explain(verdict, rejected=False) if verdict.errors else ""
        title = self._texts.title(verdict, exhibit)
        common = verdict, exhibit, number, is_first, page.base, draft, key, title
        text = (exhibit.kind == "table" and use.text) or settings_of(verdict, exhibit).caption
        caption = Markup(CAPTION_SLOT)
        if not use.has_caption:
            caption = self._caption(page, verdict, exhibit, text)
        given = {name: self._texts.fill(verdict, value) for name, value in use.attributes.items()}
        if exhibit.kind == "figure":
            alt, edge = self._texts.alt(verdict, exhibit, use.text), PICTURE_EDGE * use.is_linked
            return self._macro("figure", *common, caption, alt, given, Markup(edge))
        if use.is_linked:
            raise InputError(f"{use.target} is a table, which cannot be a link. Link some words")
        return self._macro("table", *common, caption, *self._table(page, verdict, exhibit), given)

    def _table(
        self, page: Page, verdict: checking.Verdict, exhibit: Exhibit
    ) -> tuple[list[tables.Column], list[Markup], str]:
        """Return a table's columns, their headings, and a sentence on what is left out."""
        assert verdict.render is not None
        table = verdict.render.recorded.tables[exhibit.name]
        settings = settings_of(verdict, exhibit)
        precision, given = Precision(verdict.render.pin.content), settings.headers or {}
        columns = tables.format_table(table, settings.formats or {}, exhibit.name, precision)
        headings = [
            self._caption(page, verdict, exhibit, given[name]) if name in given else as_html(name)
            for name, _, _ in columns
        ]
        return columns, headings, tables.describe_limits(table, self._words)

    def _gallery(self, page: Page, pattern: str) -> str:
        tiles = gallery.tiles(pattern, self.store, self.numbering.places, self._figures_of)
        return self._macro("gallery", gallery.by_page(tiles), partial(self._tile, page))

    def _figures_of(self, scene: str) -> list[Exhibit]:
        def find() -> list[Exhibit]:
            if (verdict := self.store[scene]).render is None:
                raise InputError(verdict.broken)
            return exhibits.figures_of(verdict.render)

        return self.cache.exhibits(scene, "", find)

    def _tile(self, page: Page, tile: gallery.Tile) -> Markup:
        place = tile.place
        from_page = self.numbering.first_uses[place.use].text if place else ""
        request = "tile", tile.exhibit, place and place.url, from_page, page.base
        write = partial(self._write_tile, page, tile, from_page)
        return Markup(self._through_cache(tile.scene, request, place.number if place else 0, write))

    def _write_tile(self, page: Page, tile: gallery.Tile, from_page: str) -> str:
        verdict = self.store[tile.scene]
        alt, title, error = Markup(), Markup(), verdict.broken
        if verdict.figure and not error:
            try:
                alt = self._texts.alt(verdict, tile.exhibit, from_page)
                title = self._texts.fill(verdict, verdict.figure.scene.title)
            except InputError as found:
                error = str(found)
        if error and not verdict.is_pending:
            self._uncacheable += 1
            self.problems.add(f"{page.name}: {error}")
        where = tile.place, self.cache.number_slot, page.base
        return self._macro("tile", verdict, tile.exhibit, *where, alt, title, error)
