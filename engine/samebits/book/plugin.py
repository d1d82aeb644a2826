"""The MkDocs plugin. It only connects a site to the shelf and the Markdown extension."""

import threading
from pathlib import Path
from typing import Any

from mkdocs.config.base import LegacyConfig
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.exceptions import Abort, PluginError
from mkdocs.livereload import LiveReloadServer
from mkdocs.plugins import BasePlugin, get_plugin_logger
from mkdocs.structure.files import File, Files
from mkdocs.structure.nav import Navigation
from mkdocs.utils import get_relative_url

from samebits.book.book import Book
from samebits.book.extension import FigureExtension
from samebits.book.pages import WEB, Pages
from samebits.book.shelf import Shelf
from samebits.errors import InputError, MismatchError
from samebits.models.library import MODELS, SCENES

log = get_plugin_logger(__name__)


class SamebitsPlugin(BasePlugin[LegacyConfig]):  # type: ignore[no-untyped-call]
    _serving = False
    _server: LiveReloadServer | None = None

    def on_startup(self, *, command: str, dirty: bool) -> None:
        self._serving = command == "serve"
        if dirty:
            raise Abort("samebits: --dirty would leave pages with old figures and numbers")

    def on_config(self, config: MkDocsConfig) -> None:
        book = Book(Path(config.config_file_path).parent)
        try:
            self._pages = Pages(Shelf(book, self._serving, log.info))
        except (InputError, MismatchError) as error:
            raise PluginError(str(error)) from None
        self._watch_named_files()
        config.markdown_extensions.append(FigureExtension(self._pages))  # type: ignore[arg-type]
        config.extra_css.insert(0, "assets/samebits.css")
        config.extra_javascript.append("assets/samebits.js")

    def on_files(self, files: Files, *, config: MkDocsConfig) -> None:
        assets = {f"assets/{name}": WEB / name for name in ("samebits.css", "samebits.js")}
        for address, path in (assets | self._pages.shelf.files()).items():
            if files.get_file_from_path(address):
                raise PluginError(f"samebits writes {address}: rename your own file of that name")
            files.append(File.generated(config, address, abs_src_path=str(path)))

    def on_nav(self, nav: Navigation, **_: Any) -> None:
        self._order = {page.url: i for i, page in enumerate(nav.pages)}

    def on_env(self, env: Any, *, files: Files, **_: Any) -> None:
        """By now every page has been converted, and none has been written."""
        pages = [
            file.page for file in files.documentation_pages() if file.page and file.page.content
        ]
        pages.sort(key=lambda page: self._order.get(page.url, len(self._order)))
        self._pages.number((page.url, page.content or "") for page in pages)
        for page in pages:
            if "{scene:" in str(page.meta.get("title")):
                self._pages.problems.add(f"{page.file.src_uri}: quote in a heading, not in `title`")
            base = get_relative_url("./", page.url)
            page.content = self._pages.finish(page.content or "", page.file.src_uri, base)
        if unused := self._pages.unused():
            log.info(f"no page shows these figures, galleries aside: {', '.join(unused)}")
        if self._pages.problems and not self._serving:
            raise PluginError("\n".join(sorted(self._pages.problems)))
        for problem in sorted(self._pages.problems):
            # A warning would fail a strict rebuild, and leave the browser waiting for it.
            log.info(problem)

    def on_serve(self, server: LiveReloadServer, **_: Any) -> None:
        book = self._pages.shelf.book
        for folder in (book.root / SCENES, book.root / "pins"):
            folder.mkdir(exist_ok=True)
            server.watch(str(folder))
        if (book.root / MODELS).is_dir():
            server.watch(str(book.root / MODELS))
        threading.Thread(target=_warm_up, daemon=True).start()
        self._server, self._watched = server, set[Path]()
        self._watch_named_files()

    def _watch_named_files(self) -> None:
        book = self._pages.shelf.book
        if self._server:
            for path in {path.resolve() for path in book.files_read} - self._watched:
                if path.is_file() and not path.is_relative_to((book.root / SCENES).resolve()):
                    self._server.watch(str(path))
                    self._watched.add(path)


def _warm_up() -> None:
    """Load the engine now, so that the first saved scene need not wait for it."""
    from samebits.api import load

    load({"tiling": {"size": [4, 4]}, "automata": [{"rule": "Life"}]}).step()._repr_png_()
