"""A new book under MkDocs and under Zensical."""

import re
import shutil
from html import unescape
from urllib.parse import unquote, urlsplit

import pytest
from mkdocs.config import load_config

from tests.book.pages.program_book import text
from tests.support import cli

pytestmark = pytest.mark.slow

PAGES = {
    "docs/index.md": "# Home\n\nSee [](scene:a), [](scene:b) and [](scene:c).\n\n![](scene:a)\n",
    "docs/deep/caf\u00e9 one.md": "# One\n\n![](scene:b)\n\n[](scene:a) has {scene:a cells}.\n",
    "docs/blog/index.md": "# Blog\n",
    "docs/blog/posts/p.md": "---\ndate: 2024-01-02\n---\n# Post\n\n![](scene:c)\n\n[](scene:b)\n",
}
NAV = "nav: [deep/caf\u00e9 one.md, index.md, gallery.md, blog/index.md]\n"
HOOK = """\
def on_page_markdown(markdown, page, **_):
    return markdown.replace("MADE", "!" + "[](scene:c)")

def on_page_content(html, page, **_):
    print("SAW", page.file.src_uri, html.count("Figure\\xa02"), html.count("figures/a.png") > 0)
"""


@pytest.fixture
def book(new_book):
    for name, page in PAGES.items():
        new_book.write(name, page)
    new_book.edit("mkdocs.yml", "[search, samebits]", f"[search, blog, samebits]\n{NAV}")
    new_book.edit("docs_scenes/a.toml", "Some cells.", "See [one](<deep/caf\u00e9 one.md#one>).")
    return new_book


def dead_links(site):
    """Return the links of pages' articles, and to samebits's files, that lead nowhere in a site."""
    dead = []
    for page in site.rglob("index.html"):
        html = page.read_text("utf-8")
        for link in re.findall(r'(?:src|href)="([^"]+)"', html):
            if re.search("figure|samebits|docs_scenes|thumbnails|#one", link):
                parts = urlsplit(unescape(link))
                target = (page.parent / unquote(parts.path)).resolve()
                target = target / "index.html" if target.is_dir() else target
                is_there = target.is_file() and target.is_relative_to(site.resolve())
                anchor = f'id="{parts.fragment}"'
                if not is_there or (parts.fragment and anchor not in target.read_text("utf-8")):
                    dead.append((page, link))
    return dead


@pytest.mark.parametrize("builder", ["mkdocs", "zensical"])
def test_numbers_references_and_files(book, builder):
    book.write("samebits.toml", f'[site]\nbuilder = "{builder}"\n')
    book.write("site/.git/HEAD", "mine")
    book.run("snakemake")
    assert "See Figure 2, Figure 1 and Figure 3." in text(book.read("site/index.html"))
    assert "Figure 2 has 192." in text(book.read("site/deep/caf\u00e9 one/index.html"))
    assert "Figure 3." in text(book.read("site/blog/index.html"))
    assert ("zensical" in book.read("site/index.html")) == (builder == "zensical")
    assert "assets/samebits.css" in book.read("site/index.html")
    assert dead_links(book.root / "site") == []
    good = book.contents("site")
    assert "site/.git/HEAD" in good
    book.write("docs/index.md", "![](scene:absent)")
    assert "there is no scene" in book.run("snakemake", status=1)
    assert book.contents("site") == good


def test_zensical_warm_equals_clean_and_never_skips_the_check(book):
    def build(status=0):
        return book.run("zensical", "build", status=status)

    build()
    book.edit("docs/deep/caf\u00e9 one.md", "![](scene:b)", "![](scene:c) ![](scene:b)")
    build()
    warm = book.contents("site")
    assert "See Figure 3, Figure 2 and Figure 1." in text(book.read("site/index.html"))
    for folder in (".cache", ".samebits", "site"):
        shutil.rmtree(book.root / folder)
    build()
    assert book.contents("site") == warm
    for name, old, new, message in [
        ("docs_scenes/a.toml", "step = 8", "step = 9", "the scene has changed"),
        ("docs/index.md", "See", "{scene:a cels}", "Did you mean 'cells'"),
        ("docs/index.md", "# H", "---\ndescription: '{scene:a cells}'\n---\n# H", "unresolved"),
        ("mkdocs.yml", "build_id:", "base:", "needs these lines"),
    ]:
        book.edit(name, old, new)
        assert message in build(status=1)
        book.edit(name, new, old)


def test_hooks_see_finished_pages_and_may_add_figures(book):
    book.write("hook.py", HOOK)
    book.write("mkdocs.yml", book.read("mkdocs.yml") + "hooks: [hook.py]\n")
    assert re.findall("SAW index.md.*", book.run("mkdocs", "build")) == ["SAW index.md 1 True"]
    book.edit("docs/deep/caf\u00e9 one.md", "# One\n", "# One\n\nMADE\n")
    book.run("mkdocs", "build", "--strict")
    assert "See Figure 3, Figure 2 and Figure 1." in text(book.read("site/index.html"))
    assert dead_links(book.root / "site") == []


def test_a_configuration_in_a_sub_folder_and_another_language(book):
    settings = book.read("mkdocs.yml").replace("name: material", "name: material\n  language: de")
    book.write("config/de/mkdocs.yml", settings + "docs_dir: ../../docs\nsite_dir: ../../out\n")
    (book.root / "mkdocs.yml").unlink()
    book.write("samebits.toml", '[site]\nconfig = "config/de/mkdocs.yml"\n')
    book.run("snakemake")
    assert "See Abbildung 2," in text(book.read("out/index.html"))
    assert dead_links(book.root / "out") == []


def test_reading_a_new_books_configuration_checks_no_figure(tmp_path, monkeypatch):
    """`mkdocs serve` reads it for each rebuild, when figures may be drafts or run for ever."""
    cli("init", tmp_path)
    (tmp_path / "docs_scenes/soup.toml").write_text("broken")
    monkeypatch.chdir(tmp_path)
    assert "samebits" in load_config("mkdocs.yml").markdown_extensions
    assert not (tmp_path / "figures").exists()
