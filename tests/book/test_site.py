"""A build that fails or is killed leaves the last good site, and all that is hidden in it."""

import errno
import os
from pathlib import Path

import pytest

from samebits.book.pages import site
from tests.book.bench import Bench

OLD = {"index.html": "old", "gone/a.html": "old", "a": "a file", "b/c": "in a folder"}
NEW = {"index.html": "new", "figures/x.png": "new", "a/b": "in a folder", "b": "a file"}
HIDDEN = {".git/objects/1": "mine", ".nojekyll": ""}


def written(folder, texts):
    for name, text in texts.items():
        Bench(folder).write(name, text)
    return folder


def texts_in(folder):
    return {name: data.decode() for name, data in Bench(folder).contents(".").items()}


@pytest.mark.parametrize("hidden", [{}, HIDDEN])
@pytest.mark.parametrize("same_file_system", [True, False])
def test_a_site_is_replaced_whole(tmp_path, monkeypatch, hidden, same_file_system):
    def refuse(*_):
        raise OSError(errno.EXDEV, "Invalid cross-device link")

    if not same_file_system:
        monkeypatch.setattr(Path, "rename", refuse)
    site.install(
        written(tmp_path / "work/new", NEW), target := written(tmp_path / "site", OLD | hidden)
    )
    assert texts_in(target) == NEW | hidden
    assert not (target / "gone").exists()


@pytest.mark.parametrize("moves", range(len(NEW)))
def test_hidden_entries_survive_an_end_at_any_point(tmp_path, monkeypatch, moves):
    target, left, replace = written(tmp_path / "site", OLD | HIDDEN), iter(range(moves)), os.replace

    def move_or_end(*paths):
        if next(left, None) is None:
            raise KeyboardInterrupt
        replace(*paths)

    monkeypatch.setattr(Path, "replace", move_or_end)
    with pytest.raises(KeyboardInterrupt):
        site.install(written(tmp_path / "work/new", NEW), target)
    assert (HIDDEN | {"index.html": "old"}).items() <= texts_in(target).items()


@pytest.mark.slow
def test_a_failed_mkdocs_build_leaves_the_last_site(book):
    book.write("site/.git/HEAD", "mine")
    book.run("mkdocs", "build")
    good = book.contents("site")
    assert {"site/.git/HEAD", "site/index.html"} < good.keys()
    for page, words in [
        ("![](scene:suop)", "Did you mean"),
        ("[broken](absent.md)", "strict mode"),
        ("---\ndescription: '{scene:soup population}'\n---\n", "was left unresolved"),
    ]:
        book.write("docs/index.md", page)
        assert words in book.run("mkdocs", "build", "--strict", status=1)
        assert book.contents("site") == good
    book.write("docs/index.md", "# Show `{scene:soup cells}` and \\{scene:soup population}\n")
    book.run("mkdocs", "build", "--site-dir", "elsewhere")
    assert "scene:soup population}" in book.read("elsewhere/index.html")


@pytest.mark.slow
def test_blogs_fences_and_other_peoples_pages(book):
    fence = "{name: %s, class: %s, format: !!python/name:pymdownx.superfences.fence_%s_format ''}"
    fences = f"{fence % ('mermaid', 'mermaid', 'code')}, {fence % ('math', 'arithmatex', 'div')}"
    book.edit("mkdocs.yml", "[samebits]", "[samebits, blog]")
    settings = f"markdown_extensions: [pymdownx.superfences: {{custom_fences: [{fences}]}}]\n"
    book.write("mkdocs.yml", book.read("mkdocs.yml") + settings)
    book.write("docs/blog/posts/a.md", "---\ndate: 2020-01-01\n---\n# A\n\n![](scene:soup)\n")
    book.write("docs/plot.html", '<a onclick="go({scene: 2})">')
    quote = "n = {scene:soup cells}"
    book.write("docs/index.md", f"```mermaid\n{quote}\n```\n\n```math\n{quote}\n```\n")
    book.run("mkdocs", "build")
    assert 'src="../figures/soup.png' in book.read("site/blog/index.html")
    assert book.read("site/index.html").count("n = 192") == 2
