import re

import pytest

from samebits.base.errors import InputError
from samebits.book import checking
from samebits.book.book import Book
from samebits.book.pages import gallery
from samebits.book.pages.attachments.store import Attachments
from samebits.book.pages.html import TEMPLATES
from samebits.book.pages.words import Words
from tests.support import ROOT


@pytest.mark.slow
def test_a_scene_that_is_broken_or_lacks_alt_text_spoils_only_its_own_tile(copy):
    def describe(verdict, exhibit):
        if verdict.id == "tall":
            raise InputError("tall has no alt text")
        return verdict.id, ""

    copy.edit("docs_scenes/plot.toml", "size", "sise")
    verdicts = checking.check_figures(Book(copy.root), ["plot", "soup", "tall"])
    groups = gallery.by_page(gallery.tiles("*", verdicts, {}, describe))
    names = {"word": Words(), "attachments": Attachments(copy.root)}
    page = str(TEMPLATES.get_template("macros.html").make_module(names).gallery(groups, ""))
    assert re.findall('alt="(.*?)"', page) == ["soup"]
    broken, without_alt = re.findall("<pre>(.*?)</pre>", page, re.DOTALL)
    assert ("sise" in broken, without_alt) == (True, "tall has no alt text")


def test_no_formatter_has_garbled_a_snippet_in_our_book():
    texts = [path.read_text("utf-8") for path in (ROOT / "docs").rglob("*.md")]
    assert {found for text in texts for found in re.findall("--8 *< *--", text)} == {"--8<--"}
