"""The review of pins of the kind "content"."""

import base64
import io
import re
import shutil
import subprocess

import pytest
from PIL import Image

from samebits.book import checking
from samebits.book.book import Book
from samebits.book.review import accepting, page
from tests.support import program


def review(book, against=None):
    """The page, and the pixels of its pictures by their alt texts."""
    html = page.review(Book(book.root), against)[0]
    found = re.findall(r'src="data:image/png;base64,(.*?)" alt="(.*?)"', html)
    return html, {name: pixels(io.BytesIO(base64.b64decode(data))) for data, name in found}


def pixels(file):
    with Image.open(file) as image:
        return image.convert("RGB").tobytes()


def present_picture(book):
    return pixels(checking.check_figures(Book(book.root), ["fit"])[0].pictures["png"])


def accept(book, figure):
    assert list(accepting.accept(Book(book.root), [figure], False, "")) == [figure]


def commit(book):
    git = [program("git"), "-c", "user.name=Test", "-c", "user.email=test@example.com"]
    for command in (["init"], ["add", "pins"], ["commit", "-m", "A book"]):
        subprocess.run([*git, *command], cwd=book.root, check=True, capture_output=True)


def test_each_figure_number_and_row_that_changed(programs):
    old = present_picture(programs)
    for edit in (("[0, 1, top]", "[1, 0, top]"), ("half=2.5", "half=2.75"), ("[2.5,", "[3.5,")):
        programs.edit("scripts/fit.py", *edit)
    html, shown = review(programs)
    assert shown["Old: fit#line"] == old != shown["New: fit#line"]
    assert list(shown)[2:] == ["Difference: fit#line", "Unchanged: fit#left-over"]
    assert ">half</th><td>2.5</td><td>2.75</td>" in html
    assert re.findall("<del>(.*?)</del> <ins>(.*?)</ins>", html) == [("2.5", "3.5")]
    assert "g_err" not in html


def test_no_other_picture_is_passed_off_as_the_old_one(programs):
    shutil.rmtree(programs.root / ".samebits")
    programs.edit("scripts/fit.py", "[0, 1, top]", "[1, 0, top]")
    programs.edit("docs_scenes/fit.toml", "[figure]", "parameters = { top = 5 }\n[figure]")
    html, shown = review(programs)
    assert list(shown) == ["New: fit#line", "New: fit#left-over"]
    assert "The old result cannot be shown" in html


@pytest.mark.slow
def test_the_pinned_scene_is_run_again_if_its_script_is_the_same(programs):
    old = present_picture(programs)
    shutil.rmtree(programs.root / ".samebits")
    programs.edit("docs_scenes/fit.toml", "[figure]", "parameters = { top = 5 }\n[figure]")
    assert review(programs)[1]["Old: fit#line"] == old


@pytest.mark.parametrize("against", [None, "HEAD"])
def test_the_old_result_may_be_frozen(programs, against):
    old = present_picture(programs)
    programs.edit("docs_scenes/fit.toml", "[program]", "freeze = true\n[program]")
    accept(programs, "fit")
    commit(programs)
    programs.edit("scripts/fit.py", "[0, 1, top]", "[1, 0, top]")
    programs.edit("second/only.py", "['k']]", "['k'] + 1]")
    shutil.rmtree(programs.root / ".samebits")
    if against:
        accept(programs, "fit")
        accept(programs, "only")
    html, shown = review(programs, against)
    assert shown["Old: fit#line"] == old
    assert "<del>3</del> <ins>4</ins>" in html


def test_broken_and_renamed_scenes(programs):
    commit(programs)
    programs.write("scripts/fit.py", "1 / 0")
    (programs.root / "docs_scenes/only.toml").rename(programs.root / "docs_scenes/other.toml")
    html, shown = review(programs, "HEAD")
    assert list(shown) == ["Old: fit#line", "Old: fit#left-over"]
    for words in ("ZeroDivisionError", "It was renamed from only"):
        assert words in html
