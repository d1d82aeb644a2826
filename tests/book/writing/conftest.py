import shutil

import markdown
import pytest

from samebits.book.book import Book
from samebits.book.pages.extension import FigureExtension
from samebits.book.pages.figure_store import FigureStore
from samebits.book.pages.html import Pages
from samebits.book.pages.markup.builder import SingleDocument
from samebits.book.pages.words import Words
from samebits.book.review import accepting
from samebits.book.starter import scaffold
from tests.book.bench import SOUP, Bench

EXTENSIONS = ["attr_list", "md_in_html", "toc", "pymdownx.blocks.caption", "pymdownx.arithmatex"]


@pytest.fixture(scope="session")
def started_once(tmp_path_factory):
    """A new book's settings, with three quick scenes in place of its own."""
    book = Bench(tmp_path_factory.mktemp("writing"))
    book.write("docs_scenes/a.toml", SOUP)
    book.write("docs_scenes/b.toml", SOUP.replace("0.4", "0.5").replace("= 64", "= 320"))
    book.write("docs_scenes/c.toml", SOUP.replace("0.4", "0.6").replace("= 64", "= 320"))
    list(scaffold.write_book(book.root))
    list(accepting.accept(Book(book.root), ["*"], False, ""))
    return book


@pytest.fixture
def new_book(started_once, tmp_path):
    return Bench(shutil.copytree(started_once.root, tmp_path / "caf\u00e9 book"))


@pytest.fixture
def convert(new_book):
    """Converts one page of that book."""

    def convert(page, caption=None, words=None):
        if caption is not None:
            new_book.write("docs_scenes/a.toml", SOUP.replace('"Some cells."', f"'''{caption}'''"))
        pages = Pages(FigureStore(Book(new_book.root), False, print), words or Words())
        ours = FigureExtension(SingleDocument(pages, "/"))
        settings = {"pymdownx.arithmatex": {"generic": True}}
        return markdown.markdown(page, extensions=[ours, *EXTENSIONS], extension_configs=settings)

    return convert
