"""The interface between the Markdown extension and the program that converts the pages."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cached_property
from pathlib import Path

from markdown import Markdown

from samebits.base.errors import InputError
from samebits.book.book import Book
from samebits.book.pages.html import WEB, Pages
from samebits.book.pages.uses import SCRIPT, STYLE_SHEET, Outline, Page, Use
from samebits.player import settings as player
from samebits.scenes.isolation import find_book


def book_of_site(config_folder: Path) -> Book:
    """Return the book whose site is configured in a folder, which is its root or lies below."""
    return Book(find_book(config_folder) or config_folder)


class Builder(ABC):
    """Numbers a site's exhibits before its pages are converted, and knows which page is in hand."""

    def __init__(self, pages: Pages | Callable[[], Pages]) -> None:
        self._pages = pages
        self._served: set[str] = set()

    @cached_property
    def pages(self) -> Pages:
        """The book's pages. If a function was given for them, it is not called before now."""
        return self._pages() if callable(self._pages) else self._pages

    @abstractmethod
    def current_page(self, md: Markdown) -> Page:
        """Return the page that a converter is working on."""

    @abstractmethod
    def note_exhibits(self, page: Page, uses: list[Use]) -> None:
        """Hear which exhibits a page has, just before they are filled in."""

    def after_page(self) -> None:
        """Act on the problems that have been found so far."""

    def new_files(self, is_taken: Callable[[str], object]) -> dict[str, str]:
        """Return, by URL path, the files that the site must serve and that were not returned yet.

        `is_taken` says whether the site has a file of its own at a path.
        """
        wanted = dict(self.pages.attachments.paths)
        if not self._served:
            wanted |= {name: str(WEB / Path(name).name) for name in (STYLE_SHEET, SCRIPT)}
            player_files = (*player.MODULES, player.STYLE_SHEET)
            wanted |= {f"assets/samebits-player/{path.name}": str(path) for path in player_files}
            wanted |= self.pages.store.files()
        new = {address: wanted[address] for address in sorted(wanted.keys() - self._served)}
        if taken := next(filter(is_taken, new), None):
            raise InputError(f"samebits writes {taken}: rename your own file of that name")
        self._served.update(new)
        return new


class SingleDocument(Builder):
    """Python-Markdown alone, where each document is numbered by itself."""

    def __init__(self, open_pages: Callable[[], Pages], base: str) -> None:
        super().__init__(open_pages)
        self._page = Page("this page", base)

    def current_page(self, md: Markdown) -> Page:
        """Return the one page. Refuse MkDocs, which would serve no picture without the plugin."""
        if "relpath" in md.treeprocessors:
            raise InputError("under MkDocs, samebits must also be among `plugins` in mkdocs.yml")
        return self._page

    def note_exhibits(self, page: Page, uses: list[Use]) -> None:
        """Number the document's exhibits."""
        self.pages.number({page.name: Outline("", uses)})

    def after_page(self) -> None:
        """Raise the problems."""
        self.pages.raise_problems()
