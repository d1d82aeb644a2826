"""The review of a pull request that changes code and data, with nothing in the cache."""

import re
import shlex
import shutil
from types import SimpleNamespace

import numpy as np
import pytest
from playwright.sync_api import sync_playwright

from samebits.base.errors import InputError, MismatchError
from samebits.book import checking
from samebits.book.book import Book
from samebits.book.review import accepting, page
from tests.book.bench import Bench
from tests.book.reading.auditing import LOADED, SCREENS, serious_findings, watch
from tests.book.review import pull_request
from tests.book.review.pull_request import commit, git, pictures, pixels, words
from tests.models.walker import SCENE, source
from tests.support import cli, program

pytestmark = pytest.mark.slow


def accept_all(book):
    return list(accepting.accept(Book(book.root), ["*"], False, ""))


def review(book, against=None):
    shutil.rmtree(book.root / ".samebits", ignore_errors=True)
    return page.review(Book(book.root), against)[0]


@pytest.fixture(scope="module")
def pull(tmp_path_factory):
    book = Bench(tmp_path_factory.mktemp("repository") / "caf\u00e9 book")
    for name, text in pull_request.FILES.items():
        book.write(name, text)
    pull_request.draw_map(book, "navy")
    accept_all(book)
    old = {each.id: each for each in checking.check_figures(Book(book.root))}
    old_pictures = {k: pixels(v.pictures["png"]) for k, v in old.items() if "png" in v.pictures}
    git(book.root.parent, "init")
    commit(book.root)
    pull_request.change_everything(book)
    commit(book.root)
    html = review(book)
    (book.root.parent / "review.html").write_text(html, "utf-8")
    return SimpleNamespace(book=book, old=old, old_pictures=old_pictures, html=html)


@pytest.fixture
def walk(tmp_path):
    """A pinned and committed book of one model."""
    book = Bench(tmp_path / "book")
    book.write(".gitignore", ".samebits\n")
    book.write("models/walker.py", source())
    book.write("docs_scenes/walk.toml", SCENE)
    accept_all(book)
    git(book.root, "init", "--initial-branch", "main")
    commit(book.root)
    return book


def lengthen_strides(book, factor, version):
    text = source().replace("self.stride * move", f"{factor} * move")
    book.write("models/walker.py", text.replace("version = 1", f"version = {version}"))


@pytest.mark.parametrize("figure", ["fit", "map", "walk", "strides", "plot", "large", "gone"])
def test_the_old_picture_is_the_one_that_was_accepted(pull, figure):
    assert np.array_equal(pictures(pull.html)[f"Old: {figure}"], pull.old_pictures[figure])


def test_old_and_new_numbers(pull):
    x = pull.old["walk"].render.measures["x"]
    assert f"x {x} {2 * x}" in words(pull.html, "walk")
    assert "top 2.0 6.0" in words(pull.html, "fit")
    assert "k 3 4" in words(pull.html, "count")
    assert "population 4 5" in words(pull.html, "large")
    assert "Table means 2 of 2 rows differ" in words(pull.html, "strides")


def test_the_files_and_libraries_that_changed(pull):
    named = {
        figure: set(re.findall(r"(\S+/\S+) changed", words(pull.html, figure)))
        for figure in ("fit", "map", "walk", "count")
    }
    assert named == {
        "fit": {"../outside/top.txt", "scripts/scale.py"},
        "map": {"results/map.png"},
        "walk": {"models/walker.py"},
        "count": {"slow/count.py"},
    }
    assert f"numpy was 1.0 in requirements.txt, and is {np.__version__}" in words(pull.html, "fit")
    assert "not-used" not in pull.html


def test_one_cell_of_a_large_world_is_enlarged(pull):
    shown = pictures(pull.html)
    [name] = [name for name in shown if re.fullmatch("Difference at .*: large", name)]
    left, right, top, bottom = map(int, re.findall(r"\d+", name))
    x, y = (place // 4 for place in pull_request.CELL)
    assert (left < x < right < left + 30, top < y < bottom < top + 30) == (True, True)
    assert np.array_equal(
        shown[name], shown["Difference: large"][top : bottom + 1, left : right + 1]
    )


def test_only_keys_that_the_author_wrote(pull):
    font = 'figure.font from its default to "sans", in samebits.toml'
    keys = f'(automata[0].rule from "B3/S23" to "B36/S23"; {font})'
    assert keys in words(pull.html, "strip")
    [without_git] = checking.check_figures(Book(pull.book.root), ["strip"])
    assert keys in without_git.drift.text


def test_sizes_renames_removals_and_same_pictures(pull):
    assert "it was 64 by 48 pixels, and is 32 by 24" in words(pull.html, "wide")
    assert "nothing that it shows" not in words(pull.html, "plot")
    assert "Renamed (1) after Removed (1) gone Same pictures and numbers (1) same" in words(
        pull.html
    )
    assert "renamed from before" in words(pull.html, "after")


def test_the_commands_at_the_top_leave_nothing_to_review(pull, tmp_path, monkeypatch):
    shutil.copytree(pull.book.root.parent, tmp_path / "copy")
    monkeypatch.chdir(root := tmp_path / "copy" / pull.book.root.name)
    for command in re.findall("<pre.*?</pre>", pull.html)[:2]:
        cli(*shlex.split(words(command))[1:])
    assert page.review(Book(root), None)[1] == 0
    html = review(Bench(root), "HEAD~")
    assert "pins accept" not in html
    assert np.array_equal(pictures(html)["Old: fit"], pull.old_pictures["fit"])
    assert "k 3 4" in words(html, "count")


def test_the_page_in_a_browser(pull):
    address = (pull.book.root.parent / "review.html").as_uri()
    with sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=program("chromium")).new_page()
        trouble = watch(tab, address)
        for width, scheme in SCREENS:
            tab.set_viewport_size({"width": width, "height": 800})
            tab.emulate_media(color_scheme=scheme)
            tab.goto(address)
            assert tab.evaluate(LOADED) > 20
            assert tab.evaluate("document.documentElement.scrollWidth") <= width
            assert serious_findings(tab) == []
            tab.get_by_role("navigation").get_by_role("link", name="large").click()
            assert 0 <= round(tab.locator("#large").bounding_box()["y"]) < 50
            assert tab.locator("#large .zoom img").first.bounding_box()["width"] > 100
    assert trouble == []


def test_no_accept_is_offered_that_would_be_refused(walk):
    lengthen_strides(walk, 2, version=1)
    html = review(walk)
    assert "pins accept" not in html
    assert "must first be raised above 1" in words(html, "walk")
    with pytest.raises(MismatchError, match="must first be raised"):
        accept_all(walk)


def test_a_shallow_clone_says_so(walk, tmp_path):
    lengthen_strides(walk, 2, version=2)
    commit(walk.root)
    git(tmp_path, "clone", "--depth", "1", walk.root.as_uri(), "shallow")
    html = review(clone := Bench(tmp_path / "shallow"))
    assert list(pictures(html)) == ["New: walk"]
    assert "this clone is shallow. Run `git fetch --unshallow`" in words(html)
    with pytest.raises(InputError, match="shallow"):
        review(clone, "HEAD~")
    git(clone.root, "fetch", "--unshallow")
    assert "Old: walk" in pictures(review(clone))


def test_old_code_that_does_not_give_the_pin_is_not_shown(walk):
    lengthen_strides(walk, 2, version=1)
    git(walk.root, "commit", "--all", "--amend", "--no-edit")
    lengthen_strides(walk, 3, version=2)
    html = review(walk)
    assert list(pictures(html)) == ["New: walk"]
    assert "do not give what is pinned" in words(html)


def test_a_pin_with_merge_markers_is_mended_by_the_command_shown(walk, monkeypatch):
    for branch, edit in (("other", ("seed = 7", "seed = 8")), ("ours", ("= 40", "= 60"))):
        git(walk.root, "switch", "--create", branch, "main")
        walk.edit("docs_scenes/walk.toml", *edit)
        accept_all(walk)
        commit(walk.root)
    git(walk.root, "merge", "other", check=False)
    monkeypatch.chdir(walk.root)
    said, html = cli("pins", "check", status=1).output, review(walk)
    for text in (said, words(html, "walk")):
        assert re.search("merge markers.*samebits pins accept walk", text, re.DOTALL)
    assert "seed from 7 to 8" in words(html, "walk")
    cli("pins", "accept", "walk")
    cli("pins", "check")


def test_a_lock_with_merge_markers_is_mended_by_the_command_shown(walk, monkeypatch):
    monkeypatch.chdir(walk.root)
    walk.write("pins/models/walker.Walker.toml", "<<<<<<< HEAD\n=======\n>>>>>>> other\n")
    walk.edit("docs_scenes/walk.toml", "= 40", "= 60")
    html = review(walk)
    assert "pins accept" not in html
    cli(*re.search(r"merge markers. Run: samebits (pins lock \S+)", words(html))[1].split())
    assert "samebits pins accept walk" in review(walk)
