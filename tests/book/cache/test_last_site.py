"""A site that takes markup and files from the last one has the bytes of a clean one."""

import os
import shutil
from pathlib import Path

import markdown
import pytest

from samebits import tasks
from samebits.base.errors import InputError
from samebits.book.book import Book
from samebits.book.pages.extension import FigureExtension
from samebits.book.pages.figure_store import FigureStore
from samebits.book.pages.html import Pages
from samebits.book.pages.markup.builder import SingleDocument
from samebits.book.pages.words import Words
from samebits.book.review import accepting
from tests.book.bench import FILES, SOUP, Bench
from tests.book.cache.test_last_build import replace_bytes

PAGE = "![](scene:soup)\n\n![](scene:ships/glider)\n\n![](scene:soup)\n\n![](gallery:*)\n"
MORE = {
    "docs_scenes/soup.toml": SOUP.replace("Some cells.", "$x$ is {population}.") + "# first\n",
    "docs_scenes/quoting.toml": SOUP.replace("Some cells.", "Unlike {scene:soup seed}."),
    "docs_scenes/linking.toml": SOUP.replace("Some cells.", "See [](scene:soup)."),
    "docs/index.md": PAGE,
}


@pytest.fixture(scope="module")
def pinned(tmp_path_factory):
    bench = Bench(tmp_path_factory.mktemp("last-site"))
    for name, text in (FILES | MORE).items():
        bench.write(name, text)
    list(accepting.accept(Book(bench.root), ["*"], False, ""))
    return bench


@pytest.fixture
def book(pinned, tmp_path):
    return Bench(shutil.copytree(pinned.root, tmp_path / "warm"))


def open_pages(book, words=None):
    return Pages(FigureStore(Book(book.root), False, print), words or Words())


def convert(pages, text, base="/", extensions=()):
    """Return a page's HTML, the files that it is served with, and the scenes that it leaves out."""
    builder = SingleDocument(pages, base)
    html = markdown.markdown(text, extensions=[FigureExtension(builder), "attr_list", *extensions])
    pages.cache.save()
    served = builder.new_files(lambda _: False)
    return html, [(name, Path(path).read_bytes()) for name, path in served.items()], pages.unused()


def warm(book, text=PAGE, words=None, **options):
    tasks._figures(Book(book.root))
    return convert(open_pages(book, words), text, **options)


def clean(book, text=PAGE, words=None, **options):
    """Without a record of the last build, every scene is read and nothing is taken from a cache."""
    for name in ("last-build.json", "markup.json"):
        (book.root / ".samebits" / name).unlink()
    shutil.rmtree(book.root / ".samebits/attachments")
    return convert(open_pages(book, words), text, **options)


def test_a_page_is_made_again_with_other_numbers_and_no_scene_is_read(book):
    warm(book)
    text = f"![](scene:ships/glider)\n\n{PAGE.replace('![](scene:ships/glider)', '')}"
    again = convert(pages := open_pages(book), text)
    assert not pages.store.book.files_read
    assert again == clean(book, text)


def hide_behind_link(book):
    pattern = book.root / "docs_scenes/ships/glider.rle"
    pattern.symlink_to(pattern.rename(book.root / ".private.rle"))


def reseed(book):
    book.write("docs_scenes/soup.toml", f"seed = 77\n{book.read('docs_scenes/soup.toml')}")
    list(accepting.accept(Book(book.root), ["soup"], False, ""))


def edit_bytes(name, old, new):
    return lambda book: replace_bytes(book.root / name, old, new)


EDITS = {
    "a comment": edit_bytes("docs_scenes/soup.toml", b"# first", b"# other"),
    "a caption": edit_bytes("docs_scenes/soup.toml", b" is ", b" to "),
    "a pattern's comment": lambda b: b.write("docs_scenes/ships/glider.rle", "#C\nbo$2bo$3o!\n"),
    "downloads": lambda book: book.write("samebits.toml", 'downloads.exclude = ["**/*.rle"]'),
    "a link": hide_behind_link,
    "a quoted scene": reseed,
    "a damaged download": edit_bytes(".samebits/attachments/docs_scenes/soup.zip", b"PK", b"KP"),
    "damaged markup": edit_bytes(".samebits/markup.json", b"A soup", b"A soap"),
    "no attachments": lambda book: shutil.rmtree(book.root / ".samebits/attachments"),
}
WHOLE = f"{PAGE}\n![](scene:quoting)\n\n![](scene:linking)\n"


@pytest.mark.parametrize("edit", EDITS)
def test_after_an_edit_a_page_equals_a_clean_one(book, edit):
    if edit == "a link" and os.name == "nt":
        pytest.skip("links need a privilege")
    before = warm(book, WHOLE)
    EDITS[edit](book)
    assert (after := warm(book, WHOLE)) == clean(book, WHOLE)
    assert (after == before) == edit.startswith(("a damaged", "damaged", "no "))


@pytest.mark.parametrize(
    "change",
    [
        {"text": f"![](scene:ships/glider)\n\n{WHOLE}"},
        {"text": WHOLE.replace("![](scene:soup)", "![Other words](scene:soup){ title=x }")},
        {"text": "![](gallery:*)"},
        {"words": Words("de")},
        {"base": "/book/"},
        {"extensions": ["pymdownx.arithmatex"]},
    ],
    ids=["numbers", "attributes", "places", "words", "base", "maths"],
)
def test_another_request_is_not_answered_from_the_cache(book, change):
    before, request = warm(book, WHOLE), {"text": WHOLE} | change
    assert before != warm(book, **request) == clean(book, **request)


def test_an_error_in_a_tile_is_reported_each_time(book):
    book.edit("docs_scenes/soup.toml", 'alt = "A soup."', "")
    for _ in range(2):
        tasks._figures(Book(book.root))
        with pytest.raises(InputError, match="soup has no alt text"):
            convert(pages := open_pages(book), "![](gallery:*)")
        pages.cache.save()


def test_a_scene_that_changes_after_its_check_is_not_shown(book):
    tasks._figures(Book(book.root))
    pages = open_pages(book)
    EDITS["a caption"](book)
    with pytest.raises(InputError, match=r"soup: it .* was changed during the build"):
        convert(pages, PAGE)


def test_a_listing_that_changes_after_the_check_is_not_kept(book):
    tasks._figures(Book(book.root))
    pages = open_pages(book)
    EDITS["a comment"](book)
    convert(pages, PAGE)
    replace_bytes(book.root / "docs_scenes/soup.toml", b"# other", b"# first")
    assert warm(book) == clean(book)


HOOK = """\
import os
from pathlib import Path

from markdown import Extension
from markdown.postprocessors import Postprocessor

class Shout(Postprocessor):
    def run(self, text):
        return text.replace("Download", os.environ["WORD"])

class Shouting(Extension):
    def extendMarkdown(self, md):
        md.postprocessors.register(Shout(md), "shout", 1)

def on_config(config):
    config.markdown_extensions.append(Shouting())

def on_env(env, files, **_):
    files.get_file_from_path("docs_scenes/quoting.toml").content_string = os.environ["WORD"]

def on_post_build(config):
    with Path(config.site_dir, "figures/soup.png").open("ab") as picture:
        picture.write(os.environ["WORD"].encode())
"""
READER = """
def on_page_context(context, page, **_):
    assert "samebits-origin" in page.content
"""


@pytest.mark.slow
def test_with_plugins_that_change_pages_and_files_a_site_equals_a_clean_one(book):
    def build(word):
        book.environment["WORD"] = word
        book.run("python", "-m", "samebits.tasks", "site")
        return book.contents("site")

    book.write("hook.py", HOOK)
    book.edit("mkdocs.yml", "[samebits]", "[search, samebits]\nhooks: [hook.py]")
    build("One")
    book.write("site/figures/stray.png", "")
    replace_bytes(book.root / "site/figures/ships/glider.gif", b"GIF", b"FIG")
    os.utime(moved := book.root / "site/figures/ships/glider.png", (1e9, 1e9))
    identity = moved.stat().st_ino
    build("Two")
    third = build("Three")
    assert moved.stat().st_ino == identity
    assert moved.stat().st_mtime > 1e9
    assert b"Three the" in third["site/index.html"]
    assert b"zipfile" not in third["site/search/search_index.json"]
    assert b"quoting" in third["site/index.html"]  # in the gallery's second group
    assert b"quoting" not in third["site/search/search_index.json"]
    assert b"Figure 2" in third["site/search/search_index.json"]
    for made in (".samebits", "site", "figures"):
        shutil.rmtree(book.root / made)
    book.write("hook.py", HOOK + READER)  # with which the search plugin is given whole pages
    assert build("Three") == third


@pytest.mark.slow
def test_an_edit_to_a_module_that_patches_the_highlighter_reaches_the_listings(book):
    book.write("hook.py", "import patches\n")
    book.edit("mkdocs.yml", "[samebits]", "[samebits]\nhooks: [hook.py]")
    for name in ("first", "the_second"):
        patch = f"STANDARD_TYPES.update(dict.fromkeys(STANDARD_TYPES, {name!r}))"
        book.write("patches.py", f"from pygments.token import STANDARD_TYPES\n{patch}\n")
        book.run("python", "-m", "samebits.tasks", "site")
        assert f'class="{name}' in book.read("site/index.html")
