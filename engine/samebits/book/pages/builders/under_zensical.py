"""Numbering, checking and copying under Zensical, which runs Markdown extensions but no plugin.

So the first page that is converted checks the book, surveys all pages and copies the figures into
the site. Zensical converts only pages that its cache lacks, and the cache's key covers the settings
of extensions: `build_id`, which is new for each build, keeps it from skipping the check.

Zensical resolves URLs in a page's HTML as it does those in Markdown, from the page's file.
"""

import os
import sys
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import Any, NoReturn
from urllib.parse import quote

from markdown import Markdown
from mkdocs.config.config_options import PathSpec
from mkdocs.utils import meta
from zensical.extensions import context

from samebits.base import files
from samebits.base.errors import InputError, MismatchError, format_error
from samebits.book.pages.builders.setup import EXTENSION_NAMES, check_zensical_setup
from samebits.book.pages.figure_store import FigureStore
from samebits.book.pages.html import Pages
from samebits.book.pages.markup import survey
from samebits.book.pages.markup.builder import Builder, book_of_site
from samebits.book.pages.uses import Page, Use
from samebits.book.pages.words import Words

type Settings = dict[str, Any]

_SHOWN_BY_THE_THEME = ("site_name", "site_description", "copyright", "nav")
"""Settings that may hold a quote by mistake. Zensical gives no chance to check the written site."""


def _say(line: str) -> None:
    print(line, file=sys.stderr, flush=True)


def _stop(message: str) -> NoReturn:
    """End the build. After an exception, Zensical would write other pages and two tracebacks."""
    _say(f"\nsamebits: {message}\n")
    os._exit(1)


def _rendering(md: Markdown) -> context.ContextPreprocessor:
    found = context.ContextPreprocessor.from_markdown(md)
    assert found is not None
    return found


def _in_navigation(items: list[Settings]) -> Iterator[str]:
    for item in items:
        yield item["url"] or ""
        yield from _in_navigation(item["children"])


def _file_order(name: str) -> tuple[object, ...]:
    """A folder's index, then its other pages, then its folders."""
    path = PurePosixPath(name)
    return path.parent.parts, path.stem not in ("index", "README"), path.name


class ZensicalBuilder(Builder):
    """One build by Zensical."""

    _latest: ZensicalBuilder | None = None

    @classmethod
    def of(cls, md: Markdown, settings: Settings) -> ZensicalBuilder:
        """Return the build that a converter is part of. Each page has a new converter."""
        config = _rendering(md).config
        if cls._latest is None or cls._latest._config is not config:
            try:
                cls._latest = cls(config, settings)
            except (InputError, MismatchError, OSError) as error:
                _stop(format_error(error))
        return cls._latest

    def __init__(self, config: Settings, settings: Settings) -> None:
        check_zensical_setup(config)
        root = Path(config["root_dir"])
        words = Words(config["theme"]["language"], settings["words"])
        super().__init__(Pages(FigureStore(book_of_site(root), False, _say), words))
        self._config, self._docs = config, root / config["docs_dir"]
        self._site = root / config["site_dir"]
        self._number()
        shown = (str(config[key]) for key in _SHOWN_BY_THE_THEME)
        self.pages.check_page(Page("mkdocs.yml", ""), " ".join(shown))

    def _copy_files(self) -> None:
        for address, path in self.new_files(lambda name: (self._docs / name).exists()).items():
            files.write(self._site / address, Path(path).read_bytes())

    def _number(self) -> None:
        config, outlines = self._config, {}
        left_out = (*EXTENSION_NAMES, context.ContextExtension.name)
        others = [e for e in config["markdown_extensions"] if getattr(e, "name", e) not in left_out]
        for name in self._page_names():
            text, data = meta.get_data(files.read(self._docs / name).decode("utf-8-sig", "replace"))
            self.pages.check_title(name, data.get("title"))
            self.pages.check_page(Page(name, ""), str(data.get("description")))
            if data.get("draft") is not True or "blog" not in config["plugins"]:
                page = context.Page(url="", path=name, meta=data)
                extensions = [context.ContextExtension(page=page, config=config), *others]
                outline = survey.read_outline(text, extensions, config["mdx_configs"])
                outlines[name] = outline._replace(url=quote(name))
        self.pages.number(outlines)
        self.pages.check_exhibits()  # or the build might end at a mere reference to one

    def _page_names(self) -> list[str]:
        """Return the paths of the published pages, in the order of reading."""
        patterns = (self._config[key] or "" for key in ("exclude_docs", "draft_docs"))
        excluded = PathSpec().run_validation("\n".join([".*", *patterns]))
        paths = self._docs.rglob("*.md", recurse_symlinks=True)
        every = (path.relative_to(self._docs).as_posix() for path in paths if path.is_file())
        names = sorted((name for name in every if not excluded.match_file(name)), key=_file_order)
        listed = (name for name in _in_navigation(self._config["nav"]) if name in names)
        return list(dict.fromkeys([*listed, *names]))

    def current_page(self, md: Markdown) -> Page:
        """Return the page that Zensical has given to the converter."""
        name = _rendering(md).page.path
        return Page(name, "../" * name.count("/") or "./")

    def note_exhibits(self, page: Page, uses: list[Use]) -> None:
        """Refuse exhibits that were not numbered."""
        if not self.pages.numbering.outline(page.name).numbers_like(uses):
            self._number()  # `zensical serve` converts a saved page within the same build
        if not self.pages.numbering.outline(page.name).numbers_like(uses):
            advice = "Under Zensical, write them in a Markdown file of the docs folder"
            self.pages.report(page, f"its figures could not be numbered in advance. {advice}")

    def after_page(self) -> None:
        """End the build if there is any problem, and else copy the files that are still missing."""
        try:
            self.pages.raise_problems()
            self._copy_files()
        except (InputError, OSError) as error:
            _stop(format_error(error))
