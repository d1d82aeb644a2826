"""The MkDocs plugin. It adds the figures to a site, stages that, and watches files."""

import re
import threading
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from mkdocs.config.base import LegacyConfig
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.exceptions import Abort, PluginError
from mkdocs.livereload import LiveReloadServer
from mkdocs.plugins import BasePlugin, CombinedEvent, event_priority, get_plugin_logger
from mkdocs.structure.files import File, Files
from mkdocs.structure.nav import Navigation
from mkdocs.utils import get_relative_url

from samebits.base.errors import InputError, MismatchError
from samebits.base.layout import MODELS, SCENES
from samebits.book.book import Book
from samebits.book.named_files import named_files
from samebits.book.pages import site
from samebits.book.pages.extension import FigureExtension
from samebits.book.pages.figure_store import FigureStore
from samebits.book.pages.html import WEB, Pages
from samebits.sandbox.trace import literal_prefix, matching_files
from samebits.scenes import registry
from samebits.scenes.isolation import needs_of

log = get_plugin_logger(__name__)
_QUOTE_IN_TITLE = "{scene:...} does not work in `title`, so quote in a heading"


class SamebitsPlugin(BasePlugin[LegacyConfig]):  # type: ignore[no-untyped-call]
    """Checks the figures, fills them into the pages, and installs the site only if all is well."""

    _serving = False
    _server: LiveReloadServer | None = None
    _staging: ExitStack | None = None
    """Set by a command that writes the site, and closed when the command ends."""
    _staged: tuple[MkDocsConfig, str] | None = None
    """The configuration, while it points at the staging folder, and its real `site_dir`."""
    _is_complete = False

    def on_startup(self, *, command: str, dirty: bool) -> None:
        """Note whether this is a preview, which shows errors in its pages and does not fail."""
        self._serving = command == "serve"
        if dirty:
            raise Abort("samebits: --dirty would leave pages with old figures and numbers")
        self._staging = None if self._serving else ExitStack()

    @event_priority(100)  # before other plugins take note of site_dir
    def _on_config_stage(self, config: MkDocsConfig) -> None:
        """Point `site_dir` at a staging folder, since MkDocs empties it before it builds.

        Under Snakemake, `site.build` has done that already.
        """
        root = Path(config.config_file_path).parent
        if self._staging is not None and not site.is_staged(root, Path(config.site_dir)):
            self._staged = config, config.site_dir
            config.site_dir = str(self._staging.enter_context(site.staging(root)))

    def _on_config_open_book(self, config: MkDocsConfig) -> None:
        book = Book(Path(config.config_file_path).parent)
        try:
            self._pages = Pages(FigureStore(book, self._serving, log.info))
        except (InputError, MismatchError) as error:
            raise PluginError(str(error)) from None
        self._watch_inputs()
        config.markdown_extensions.append(FigureExtension(self._pages))  # type: ignore[arg-type]
        config.extra_css.insert(0, "assets/samebits.css")
        config.extra_javascript.append("assets/samebits.js")

    on_config = CombinedEvent(_on_config_stage, _on_config_open_book)

    def on_files(self, files: Files, *, config: MkDocsConfig) -> None:
        """Add the figures, their scenes, and samebits's style sheet and script to the site."""
        assets = {f"assets/{name}": WEB / name for name in ("samebits.css", "samebits.js")}
        for address, path in (assets | self._pages.store.files()).items():
            if files.get_file_from_path(address):
                raise PluginError(f"samebits writes {address}: rename your own file of that name")
            files.append(File.generated(config, address, abs_src_path=str(path)))

    def on_nav(self, nav: Navigation, **_: Any) -> None:
        """Note the order of the pages, in which figures are numbered."""
        self._order = {page.url: i for i, page in enumerate(nav.pages)}

    def on_env(self, env: Any, *, files: Files, **_: Any) -> None:
        """Number and fill in the figures, now that all pages are converted and none is written."""
        pages = [f.page for f in files.documentation_pages() if f.page and f.page.content]
        pages.sort(key=lambda page: self._order.get(page.url, len(self._order)))
        self._pages.number_figures((page.url, page.content or "") for page in pages)
        for page in pages:
            if "{scene:" in str(page.meta.get("title")):
                self._pages.problems.add(f"{page.file.src_uri}: {_QUOTE_IN_TITLE}")
            base = get_relative_url("./", page.url)
            page.content = self._pages.finish(page.content or "", page.file.src_uri, base)
        if unused := self._pages.unused():
            log.info(f"no page shows these figures, galleries aside: {', '.join(unused)}")
        self._raise_problems()
        for problem in sorted(self._pages.problems):
            # A warning would fail a strict rebuild, and leave the browser waiting for it.
            log.info(problem)

    @event_priority(-100)  # after other plugins have written their pages
    def on_post_build(self, *, config: MkDocsConfig) -> None:
        """Fill in copies of pages that `on_env` missed, such as excerpts, and check the site."""
        for path in Path(config.site_dir).rglob("*.html"):
            if re.search(rb'<samebits-\d|"samebits:\d', data := path.read_bytes()):
                name = path.relative_to(config.site_dir).as_posix()
                base = get_relative_url("./", name)
                html = self._pages.replace_placeholders(data.decode(), name, base)
                path.write_bytes(html.encode())
        self._raise_problems()
        if self._staged:
            try:
                site.check(Path(config.site_dir))
            except InputError as error:
                raise PluginError(str(error)) from None
        self._is_complete = True

    def _raise_problems(self) -> None:
        if self._pages.problems and not self._serving:
            raise PluginError("\n".join(sorted(self._pages.problems)))

    def on_build_error(self, *, error: Exception) -> None:
        """Keep the site from being installed. Strict mode fails a build after `on_post_build`."""
        self._is_complete = False

    def on_shutdown(self) -> None:
        """Install the staged site if it is complete, and remove the staging folder."""
        with self._staging or ExitStack():
            if self._staged:
                (config, site_dir), self._staged = self._staged, None
                new, config.site_dir = config.site_dir, site_dir
                if self._is_complete:  # the folder itself stays, as it does under MkDocs alone
                    site.mirror(Path(new), Path(site_dir))

    def on_serve(self, server: LiveReloadServer, **_: Any) -> None:
        """Make the preview watch the scenes, pins, models and scripts, and the files they name."""
        book = self._pages.store.book
        for folder in (book.root / SCENES, book.root / "pins"):
            folder.mkdir(exist_ok=True)
            server.watch(str(folder))
        if (book.root / MODELS).is_dir():
            server.watch(str(book.root / MODELS))
        threading.Thread(target=_preload, args=[book], daemon=True).start()
        self._server, self._watched = server, set[Path]()
        self._watch_inputs()

    def _watch_inputs(self) -> None:
        book = self._pages.store.book
        if self._server:
            declared = (book.root / name for name in (*_declared_inputs(book), *_scripts(book)))
            for path in {path.resolve() for path in (*book.files_read, *declared)} - self._watched:
                if path.exists() and not path.is_relative_to((book.root / SCENES).resolve()):
                    self._server.watch(str(path))
                    self._watched.add(path)


def _declared_inputs(book: Book) -> Iterator[str]:
    """Yield each scene's inputs up to the first wildcard, so that new matches are noticed too.

    The root cannot be watched, so a pattern that starts with a wildcard yields today's matches.
    """
    for figure in book.scenes():
        for pattern in needs_of(figure.scene).inputs:
            fixed = literal_prefix(pattern)
            yield from matching_files(pattern, book.root) if fixed == "." else [fixed]


def _scripts(book: Book) -> Iterator[str]:
    """Yield the folders or files that hold the book's scripts and the modules beside them.

    A scene whose script is missing cannot be read. Its script's folder is watched all the same.
    """
    for figure in book.ids:
        if isinstance(found := book.scene(figure), InputError):
            scripts = (name for name in named_files(book, figure) if name.endswith(".py"))
            folders = (name.rpartition("/")[0] for name in scripts)
            yield from (folder for folder in folders if folder and not folder.startswith(".."))
        else:
            codes = found.context.codes.values()
            yield from (path for code in codes for path in code.script_paths)


def _preload(book: Book) -> None:
    """Load the book's sources now, so that the first saved scene need not wait for them."""
    for source in {registry.table_source(figure.scene) for figure in book.scenes()}:
        source.preload()
