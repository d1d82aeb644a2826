import re
from collections import Counter

import pytest

from samebits.book.book import Book
from samebits.book.pages.figure_store import FigureStore
from samebits.book.pages.html import Pages
from samebits.book.pages.uses import Page, Use
from samebits.book.pages.words import Words
from tests.support import ROOT


@pytest.mark.slow
def test_a_scene_that_is_broken_or_lacks_alt_text_spoils_only_its_own_tile(copy):
    copy.edit("docs_scenes/plot.toml", "size", "sise")
    copy.write(
        "docs_scenes/tall.toml",
        re.sub('alt = ".*?"', 'alt = ""', copy.read("docs_scenes/tall.toml")),
    )
    pages = Pages(FigureStore(Book(copy.root), True, print), Words())
    page = pages.block(Page("index.md", ""), Use("gallery", "[pst]???"), Counter())
    assert re.findall(r"thumbnails/(\w+)", page) == ["soup"]
    broken, without_alt = re.findall("<pre>(.*?)</pre>", page, re.DOTALL)
    assert "sise" in broken
    assert without_alt.startswith("tall has no alt text")


def test_no_formatter_has_garbled_a_snippet_in_our_book():
    texts = [path.read_text("utf-8") for path in (ROOT / "docs").rglob("*.md")]
    assert {found for text in texts for found in re.findall("--8 *< *--", text)} == {"--8<--"}
