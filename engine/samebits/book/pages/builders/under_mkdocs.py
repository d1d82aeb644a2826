"""Numbering under MkDocs.

The pages' files are surveyed first. A plugin or a hook may then add figures to a page's Markdown.
If one does, the pages are converted a second time, with the numbers that the first time gave.
"""

from contextlib import suppress
from urllib.parse import urlsplit

from markdown import Markdown
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.exceptions import PluginError
from mkdocs.structure.files import File, Files
from mkdocs.structure.nav import Navigation
from mkdocs.utils import get_relative_url, meta
from pymdownx.snippets import SnippetMissingError

from samebits.book.pages.html import Pages
from samebits.book.pages.markup import survey
from samebits.book.pages.markup.builder import Builder
from samebits.book.pages.uses import Outline, Page, Use

type Surveys = dict[str, tuple[str, Outline]]
"""The text of each page's file, and the outline that it last had. A preview keeps these."""

_NOT_SURVEYED = ("pymdownx.highlight", "pymdownx.inlinehilite", "pymdownx.emoji", "codehilite")
"""Extensions that take time and make no figures."""
_FENCES = "pymdownx.superfences"
"""The extension whose settings can name functions that run the code in a fence."""


def _url(file: File) -> str:
    return file.url.removeprefix("./")


class MkDocsBuilder(Builder):
    """One build by MkDocs."""

    def __init__(self, pages: Pages, config: MkDocsConfig, surveys: Surveys) -> None:
        super().__init__(pages)
        self._config, self._surveys = config, surveys
        self._order: dict[str, int] = {}
        self._found: dict[str, list[Use]] = {}
        self._converting: File | None = None

    def number_by_survey(self, nav: Navigation, files: Files) -> None:
        """Number the exhibits in the order of the navigation. Pages outside it come last."""
        self._order = {page.file.src_uri: i for i, page in enumerate(nav.pages)}
        sources = sorted(files.documentation_pages(), key=self._position)
        self.pages.number({f.src_uri: self._survey(f)._replace(url=_url(f)) for f in sources})

    def _position(self, file: File) -> int:
        return self._order.get(file.src_uri, len(self._order))

    def _survey(self, file: File) -> Outline:
        """Read a page without the extensions of other plugins, which may run code."""
        text, outline = "", Outline("", [])
        with suppress(OSError, ValueError):  # MkDocs reports it, unless a plugin gives the text
            text = file.content_string
        if (known := self._surveys.get(file.src_uri)) and known[0] == text:
            return known[1]
        if "![" in text or "8<" in text:
            names = (name for name in self._config.markdown_extensions if isinstance(name, str))
            settings = {k: v for k, v in self._config.mdx_configs.items() if k != _FENCES}
            with suppress(PluginError, SnippetMissingError):  # the conversion reports a real fault
                extensions = (name for name in names if name not in _NOT_SURVEYED)
                outline = survey.read_outline(meta.get_data(text)[0], extensions, settings)
        self._surveys[file.src_uri] = text, outline
        return outline

    def begin_page(self, file: File) -> None:
        """Take the exhibits of each conversion from now on as those of this page."""
        self._converting, self._found[file.src_uri] = file, []

    def end_page(self) -> None:
        """Take later conversions as copies, such as a blog's excerpts."""
        self._converting = None

    def current_page(self, md: Markdown) -> Page:
        """Return the page against which MkDocs resolves this converter's links.

        A converter that has none gets URLs from the root of the host.
        """
        links = md.treeprocessors["relpath"] if "relpath" in md.treeprocessors else None
        if file := getattr(links, "file", self._converting):
            return Page(file.src_uri, get_relative_url("./", file.url))
        return Page("a plugin's page", urlsplit(self._config.site_url or "/").path)

    def note_exhibits(self, page: Page, uses: list[Use]) -> None:
        """Record them, to compare them with the survey."""
        if self._converting:
            self._found[self._converting.src_uri] += uses

    def _outline_found(self, file: File) -> Outline:
        title = self.pages.numbering.outline(file.src_uri).title or (file.page and file.page.title)
        return Outline(_url(file), self._found[file.src_uri], str(title or ""))

    def convert_again_if_needed(self, files: Files) -> None:
        """If the pages do not have the exhibits that were numbered, number and convert again."""
        sources = sorted((f for f in files if f.src_uri in self._found), key=self._position)
        found = {file.src_uri: self._outline_found(file) for file in sources}
        if self.pages.numbering.holds_for(found):
            return
        for name, outline in found.items():
            self._surveys[name] = self._surveys.get(name, ("",))[0], outline
        self.pages.problems.clear()
        self.pages.number(found)
        config = self._config
        for page in (file.page for file in sources if file.page):
            config._current_page = page  # which `!relative` in mkdocs.yml reads
            self.begin_page(page.file)
            page.render(config, files)
            page.content = config.plugins.on_page_content(
                page.content or "", page=page, config=config, files=files
            )
        config._current_page = None
