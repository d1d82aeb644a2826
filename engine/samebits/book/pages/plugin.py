"""The MkDocs plugin. It adds the figures to a site, stages that, and watches files."""

import re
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
from samebits.book.book import Book
from samebits.book.pages import site
from samebits.book.pages.extension import FigureExtension
from samebits.book.pages.figure_store import FigureStore
from samebits.book.pages.html import WEB, Pages
from samebits.book.pages.words import Words
from samebits.book.preview.session import Preview

log = get_plugin_logger(__name__)
_QUOTE_IN_TITLE = "{scene:...} does not work in `title`, so quote in a heading"


def _add_files(paths: dict[str, Path], files: Files, config: MkDocsConfig) -> None:
    for address, path in paths.items():
        if files.get_file_from_path(address):
            raise PluginError(f"samebits writes {address}: rename your own file of that name")
        files.append(File.generated(config, address, abs_src_path=str(path)))


class SamebitsPlugin(BasePlugin[LegacyConfig]):  # type: ignore[no-untyped-call]
    """Checks the figures, fills them into the pages, and installs the site only if all is well."""

    _serving = False
    _preview: Preview | None = None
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
        self._preview = Preview(log.info) if self._serving else None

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
            store = FigureStore(book, self._serving, log.info, self._preview)
            self._pages = Pages(store, Words(config.theme.get("language") or "en"))
        except (InputError, MismatchError) as error:
            raise PluginError(str(error)) from None
        config.markdown_extensions.append(FigureExtension(self._pages))  # type: ignore[arg-type]
        config.extra_css.insert(0, "assets/samebits.css")
        config.extra_javascript.append("assets/samebits.js")

    on_config = CombinedEvent(_on_config_stage, _on_config_open_book)

    def on_files(self, files: Files, *, config: MkDocsConfig) -> None:
        """Add the figures, their scenes, and samebits's style sheet and script to the site."""
        assets = {f"assets/{name}": WEB / name for name in ("samebits.css", "samebits.js")}
        _add_files(assets | self._pages.store.files(), files, config)

    def on_nav(self, nav: Navigation, **_: Any) -> None:
        """Note the order of the pages, in which figures are numbered."""
        self._order = {page.url: i for i, page in enumerate(nav.pages)}

    def on_env(self, env: Any, *, config: MkDocsConfig, files: Files) -> None:
        """Number and fill in the figures, now that all pages are converted and none is written."""
        pages = [f.page for f in files.documentation_pages() if f.page and f.page.content]
        pages.sort(key=lambda page: self._order.get(page.url, len(self._order)))
        self._pages.number_figures((page.url, page.content or "") for page in pages)
        for page in pages:
            if "{scene:" in str(page.meta.get("title")):
                self._pages.problems.add(f"{page.file.src_uri}: {_QUOTE_IN_TITLE}")
            base = get_relative_url("./", page.url)
            page.content = self._pages.finish(page.content or "", page.file.src_uri, base)
        _add_files(self._pages.attachments.paths, files, config)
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
