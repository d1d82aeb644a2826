import shutil

import pytest

from tests.book.bench import Bench
from tests.book.reading.small_book import FILES


@pytest.fixture(scope="session")
def published(tmp_path_factory):
    """The small book, pinned and with its site built."""
    book = Bench(tmp_path_factory.mktemp("reading"))
    for name, text in FILES.items():
        book.write(name, text)
    book.run("samebits", "pins", "accept", "--new")
    book.run("mkdocs", "build", "--strict")
    return book


@pytest.fixture
def copy(published, tmp_path):
    """A copy of that book, to change."""
    return Bench(shutil.copytree(published.root, tmp_path / "caf\u00e9 book"))


@pytest.fixture
def empty(tmp_path_factory):
    return Bench(tmp_path_factory.mktemp("empty"))
