"""The MkDocs plugin. It only connects a site to the shelf and the Markdown extension."""

from pathlib import Path
from typing import Any

from mkdocs.config.base import LegacyConfig
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.exceptions import PluginError
from mkdocs.livereload import LiveReloadServer
from mkdocs.plugins import BasePlugin
from mkdocs.structure.files import File, Files
from mkdocs.structure.pages import Page
from mkdocs.utils import get_relative_url

from samebits.book.book import SCENES, Book
from samebits.book.extension import FigureExtension
from samebits.book.shelf import Shelf
from samebits.errors import InputError, MismatchError


class SamebitsPlugin(BasePlugin[LegacyConfig]):  # type: ignore[no-untyped-call]
    _serving = False

    def on_startup(self, *, command: str, dirty: bool) -> None:
        self._serving = command == "serve"

    def on_config(self, config: MkDocsConfig) -> None:
        try:
            self._shelf = Shelf(Book(Path(config.config_file_path).parent), drafts=self._serving)
        except (InputError, MismatchError) as error:
            raise PluginError(str(error)) from None
        self._extension = FigureExtension(self._shelf)
        config.markdown_extensions.append(self._extension)  # type: ignore[arg-type]
        config.extra_css.insert(0, "assets/samebits.css")

    def on_files(self, files: Files, *, config: MkDocsConfig) -> None:
        for address, path in self._shelf.files().items():
            files.append(File.generated(config, address, abs_src_path=str(path)))

    def on_page_markdown(self, markdown: str, *, page: Page, **_: Any) -> None:
        self._extension.setConfig("base", get_relative_url("./", page.url))

    def on_serve(self, server: LiveReloadServer, **_: Any) -> None:
        for folder in (SCENES, "pins"):
            if (self._shelf.book.root / folder).is_dir():
                server.watch(str(self._shelf.book.root / folder))
