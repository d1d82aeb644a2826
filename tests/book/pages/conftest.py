import shutil

import markdown
import pytest

from samebits.book.book import Book
from samebits.book.review import accepting
from tests.book.bench import Bench
from tests.book.pages.program_book import FILES


@pytest.fixture(scope="session")
def programs_pinned_once(tmp_path_factory):
    bench = Bench(tmp_path_factory.mktemp("programs"))
    for name, text in FILES.items():
        bench.write(name, text)
    assert len(list(accepting.accept(Book(bench.root), ["*"], False, ""))) == 3
    return bench


@pytest.fixture
def programs(programs_pinned_once, tmp_path, monkeypatch):
    """A pinned book of programs, which is also the current folder."""
    bench = Bench(shutil.copytree(programs_pinned_once.root, tmp_path / "caf\u00e9 book"))
    monkeypatch.chdir(bench.root)
    return bench


@pytest.fixture
def convert(programs):
    """Converts a page of that book, without MkDocs."""

    def convert(page, generic=True):
        settings = {"pymdownx.arithmatex": {"generic": generic}}
        extensions = ["samebits", "attr_list", "toc", *settings]
        return markdown.markdown(page, extensions=extensions, extension_configs=settings)

    return convert
