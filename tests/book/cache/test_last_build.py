"""A build with nothing to do is cut short, and no edit gets past that, whatever its time."""

import os
import shutil
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from samebits import tasks
from samebits.base.errors import InputError, MismatchError
from samebits.book import checking, last_build
from samebits.book.book import Book
from samebits.book.pages.number_files import writing as number_files
from samebits.book.review import accepting
from tests.book.bench import FILES, Bench
from tests.support import ROOT

TABLE = "@RULE Own\n@TABLE\nn_states:2\nneighborhood:vonNeumann\nsymmetries:none\n0,1,0,0,0,1\n"
MORE = {
    "docs_scenes/blinker.toml": """tiling = { size = [5, 5] }
automata = [{ start = { rle = "3o!" } }]
claims = { period = 2 }
figure = { width = 20 }
""",
    "docs_scenes/own.toml": """tiling = { size = [5, 5] }
automata = [{ rule = "Own", start = { rle = "o!" } }]
commands = [{ step = 1 }]
figure = { width = 20 }
""",
    "rules/Own.rule": TABLE,
    "other-rules/Own.rule": TABLE.replace("0,1,0,0,0,1", "0,0,1,0,0,1"),
}


def outcome(root):
    """What a build says, and what it leaves in figures/ and among the rejected."""
    said = "passed"
    try:
        tasks._figures(book := Book(root))
    except (InputError, MismatchError) as error:
        said = str(error).replace(str(root), "")
    paths = (*book.figures.rglob("*.*"), *book.rejected.rglob("*.*"))
    return said, {path.relative_to(root): path.read_bytes() for path in paths}


def repeats(book):
    return last_build.repeat(book, number_files.plan(book)) is not None


@pytest.fixture
def built(tmp_path, monkeypatch):
    bench = Bench(tmp_path / "warm")
    for name, text in (FILES | MORE).items():
        bench.write(name, text)
    monkeypatch.setenv("SAMEBITS_RULES", str(bench.root / "rules"))
    list(accepting.accept(Book(bench.root), ["*"], False, ""))
    assert outcome(bench.root)[0] == "passed"
    return bench


def replace_bytes(path, old, new):
    """Edit a file, and keep its size and its time."""
    status, data = path.stat(), path.read_bytes()
    assert old in data
    assert len(old) == len(new)
    path.write_bytes(data.replace(old, new, 1))
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))


@pytest.mark.slow
def test_only_a_figure_that_searched_for_a_file_is_read_again(built):
    assert repeats(book := Book(built.root))
    assert {path.name for path in book.files_read} == {"own.toml", "Own.rule"}


EDITS = {
    "a scene": lambda root: replace_bytes(root / "docs_scenes/soup.toml", b"step = 8", b"step = 9"),
    "a claim": lambda root: replace_bytes(root / "docs_scenes/blinker.toml", b"d = 2", b"d = 3"),
    "a pattern": lambda root: replace_bytes(root / "docs_scenes/ships/glider.rle", b"3o", b"2o"),
    "a pin": lambda root: replace_bytes(root / "pins/figures/soup.toml", b"t = 1", b"t = 2"),
    "no pin": lambda root: (root / "pins/figures/soup.toml").unlink(),
    "a figure": lambda root: replace_bytes(root / "figures/soup.png", b"PNG", b"GNP"),
    "no figure": lambda root: (root / "figures/ships/glider.gif").unlink(),
    "numbers": lambda root: replace_bytes(root / "figures/numbers.json", b'"soup"', b'"soap"'),
    "no numbers": lambda root: (root / "figures/numbers.tex").unlink(),
    "a new style": lambda root: (root / "samebits.toml").write_text('figure.palette = "night"'),
    "a new scene": lambda root: (root / "docs_scenes/new.toml").write_text("preset = 'life/hex'"),
    "no scene": lambda root: (root / "docs_scenes/soup.toml").unlink(),
    "a nearer rule": lambda root: shutil.copy(root / "other-rules/Own.rule", root / "docs_scenes"),
    "other rules": lambda root: os.environ.update(SAMEBITS_RULES=str(root / "other-rules")),
    "a stray figure": lambda root: shutil.copy(root / "figures/soup.png", root / "figures/old.png"),
}


@pytest.mark.parametrize("edit", EDITS)
def test_after_an_edit_the_build_equals_a_clean_one(built, tmp_path, edit):
    EDITS[edit](built.root)
    assert repeats(Book(built.root)) == (edit == "a stray figure")
    clean = shutil.copytree(built.root, tmp_path / "clean")
    for made in (".samebits", "figures"):
        shutil.rmtree(clean / made)
    assert outcome(built.root) == outcome(clean)


def test_a_damaged_cache_and_another_back_end_count_as_changes(built):
    assert not repeats(Book(built.root, backend="cpu"))
    for path in (built.root / ".samebits").glob("[rc]*/blinker/*"):
        data = path.read_bytes()
        path.write_bytes(data[:-1])
        assert not repeats(Book(built.root)), path
        path.write_bytes(data)
    assert repeats(Book(built.root))


def test_an_edit_during_a_build_is_seen_by_the_next(built, monkeypatch):
    def check_and_edit(*arguments, check=checking.check_figures, **keywords):
        verdicts = check(*arguments, **keywords)
        EDITS["a scene"](built.root)
        return verdicts

    (built.root / "figures/soup.png").unlink()
    with monkeypatch.context() as patch:
        patch.setattr(checking, "check_figures", check_and_edit)
        assert outcome(built.root)[0] == "passed"
    assert "soup" in outcome(built.root)[0]


def test_reading_our_scenes_consults_no_file_that_goes_unrecorded(monkeypatch):
    """The record would miss a new way of looking at files that is not noted in `contents`."""
    touched = set()

    def listened(function):
        def listen(path, *arguments, **keywords):
            with suppress(TypeError):  # a file's descriptor
                touched.add(os.fspath(path))
            return function(path, *arguments, **keywords)

        return listen

    Book(ROOT).scenes()  # which does the imports
    book, plain = Book(ROOT), 0
    functions = [(os, name) for name in ("stat", "lstat", "scandir", "listdir")]
    functions += [(os.path, name) for name in ("exists", "isfile", "isdir")]
    for module, name in (*functions, (sys.modules["io"], "open")):
        monkeypatch.setattr(module, name, listened(getattr(module, name)))
    for name in book.ids:
        touched.clear()
        if last_build._rests_on_files_alone(book.scene(name)):
            assert str(book.scene_path(name)) in touched
            assert {str(Path(path)) for path in touched} <= book.contents.digests.keys(), name
            plain += 1
    assert plain > 100
