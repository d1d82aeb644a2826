"""The MkDocs plugin. It gives the extension its book, adds the files and stages the site."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from mkdocs.config.base import LegacyConfig
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.exceptions import Abort, PluginError
from mkdocs.livereload import LiveReloadServer
from mkdocs.plugins import BasePlugin, CombinedEvent, event_priority, get_plugin_logger
from mkdocs.structure.files import Files
from mkdocs.structure.nav import Navigation
from mkdocs.structure.pages import Page

from samebits.base import installation
from samebits.base.errors import InputError, MismatchError
from samebits.book.pages import site
from samebits.book.pages.builders import search_input
from samebits.book.pages.builders.served_files import ServedFile, SpareSite
from samebits.book.pages.builders.setup import EXTENSION_NAMES, extension_settings
from samebits.book.pages.builders.under_mkdocs import MkDocsBuilder, Surveys
from samebits.book.pages.extension import FigureExtension
from samebits.book.pages.figure_store import FigureStore
from samebits.book.pages.html import Pages
from samebits.book.pages.markup.builder import book_of_site
from samebits.book.pages.uses import SCRIPT, STYLE_SHEET
from samebits.book.pages.words import Words
from samebits.book.preview.session import Preview, has_live_reload

log = get_plugin_logger(__name__)


@contextmanager
def _as_plugin_error() -> Iterator[None]:
    try:
        yield
    except (InputError, MismatchError) as error:
        raise PluginError(str(error)) from None


def _extensions_key(config: MkDocsConfig) -> str:
    """A digest of a site's plugins, extensions and hooks, as any of them might patch a library."""
    extensions = (each for each in config.markdown_extensions if isinstance(each, str))
    return installation.digest(*config.plugins, *extensions, installation.unversioned_code_key())


class SamebitsPlugin(BasePlugin[LegacyConfig]):  # type: ignore[no-untyped-call]
    """Checks the figures, has them numbered, and installs the site only if all is well."""

    _serving = False
    _preview: Preview | None = None
    _staging: ExitStack | None = None
    """Set by a command that writes the site, and closed when the command ends."""
    _staged: tuple[MkDocsConfig, str] | None = None
    """The configuration, while it points at the staging folder, and its real `site_dir`."""
    _is_complete = False

    def __init__(self) -> None:
        self._surveys: Surveys = {}

    def on_startup(self, *, command: str, dirty: bool) -> None:
        """Note whether this is a preview, which shows errors in its pages and does not fail."""
        self._serving = command == "serve"
        if dirty:
            raise Abort("samebits: --dirty would leave pages with old figures and numbers")
        self._staging = None if self._serving else ExitStack()
        self._preview = Preview(log.info) if self._serving and has_live_reload() else None

    @event_priority(100)  # before other plugins take note of site_dir
    def _on_config_stage(self, config: MkDocsConfig) -> None:
        """Point `site_dir` at a staging folder, since MkDocs empties it before it builds.

        Under Snakemake, `site.build` has done that already.
        """
        root = book_of_site(Path(config.config_file_path).parent).root
        if self._staging is not None and not site.is_staged(root, Path(config.site_dir)):
            self._staged = config, config.site_dir
            config.site_dir = str(self._staging.enter_context(site.staging(root)))

    def _on_config_open_book(self, config: MkDocsConfig) -> None:
        book = book_of_site(Path(config.config_file_path).parent)
        with _as_plugin_error():
            own_words = extension_settings(config.mdx_configs).get("words")
            words = Words(str(config.theme.get("language") or config.theme.locale), own_words)
            store = FigureStore(book, self._serving, log.info, self._preview)
            self._pages = Pages(store, words, _extensions_key(config))
        self._builder = MkDocsBuilder(self._pages, config, self._surveys)
        others: list[Any] = [e for e in config.markdown_extensions if e not in EXTENSION_NAMES]
        others.append(FigureExtension(self._builder))
        config.markdown_extensions[:] = others
        if STYLE_SHEET not in config.extra_css:
            config.extra_css.insert(0, STYLE_SHEET)
        if SCRIPT not in map(str, config.extra_javascript):
            config.extra_javascript.append(SCRIPT)

    on_config = CombinedEvent(_on_config_stage, _on_config_open_book)

    def on_files(self, files: Files, *, config: MkDocsConfig) -> None:
        """Add the figures, their scenes, and samebits's style sheet and script to the site."""
        with _as_plugin_error():
            new = self._builder.new_files(files.get_file_from_path)
        folder = site.spare_for(self._pages.store.book.root, Path(config.site_dir))
        spare = SpareSite(folder) if folder else None
        for address, path in new.items():
            files.append(ServedFile.taking_from(spare, config, address, path))

    @event_priority(-100)  # after other plugins have arranged the pages
    def on_nav(self, nav: Navigation, *, files: Files, **_: Any) -> None:
        """Number the figures."""
        self._builder.number_by_survey(nav, files)

    @event_priority(-100)
    def on_page_markdown(self, markdown: str, *, page: Page, **_: Any) -> None:
        """Note that a page's conversion begins."""
        self._builder.begin_page(page.file)

    @event_priority(100)
    def on_page_content(self, html: str, *, page: Page, **_: Any) -> None:
        """Note that it has ended."""
        self._builder.end_page()
        self._pages.check_title(page.file.src_uri, page.meta.get("title"))

    @event_priority(100)  # before other plugins collect the pages
    def on_env(self, env: Any, *, config: MkDocsConfig, files: Files) -> None:
        """Add the files that pages link to and report problems, before any page is written."""
        self._builder.convert_again_if_needed(files)
        self.on_files(files, config=config)
        if unused := self._pages.unused():
            log.info(f"no page shows these figures, galleries aside: {', '.join(unused)}")
        self._raise_problems()
        self._pages.cache.save()
        for problem in sorted(self._pages.problems):
            # A warning would fail a strict rebuild, and leave the browser waiting for it.
            log.info(problem)

    @event_priority(0.5)  # just before the search plugin reads the page
    def _on_page_context_hide(
        self, context: Any, *, page: Page, config: MkDocsConfig, **_: Any
    ) -> None:
        self._hidden = search_input.hide(page, config)

    @event_priority(-0.5)
    def _on_page_context_restore(self, context: Any, *, page: Page, **_: Any) -> None:
        search_input.restore(page, self._hidden)

    on_page_context = CombinedEvent(_on_page_context_hide, _on_page_context_restore)

    @event_priority(-100)  # after other plugins have written their pages
    def on_post_build(self, *, config: MkDocsConfig) -> None:
        """Check the written site."""
        self._raise_problems()
        if self._staged:
            with _as_plugin_error():
                site.check(Path(config.site_dir))
        self._is_complete = True

    def _raise_problems(self) -> None:
        if not self._serving:
            with _as_plugin_error():
                self._pages.raise_problems()

    def on_build_error(self, *, error: Exception) -> None:
        """Keep the site from being installed. Strict mode fails a build after `on_post_build`."""
        self._is_complete = False

    def on_shutdown(self) -> None:
        """Install the staged site if it is complete, and remove the staging folder."""
        if self._preview:
            self._preview.close()
        with self._staging or ExitStack():
            if self._staged:
                (config, site_dir), self._staged = self._staged, None
                new, config.site_dir = config.site_dir, site_dir
                if self._is_complete:  # the folder itself stays, as it does under MkDocs alone
                    site.mirror(Path(new), Path(site_dir))

    def on_serve(self, server: LiveReloadServer, **_: Any) -> None:
        """Hand the server to the preview."""
        if self._preview:
            self._preview.attach(server)
