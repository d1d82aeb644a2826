"""Results that are kept in the repository."""

import shutil
import subprocess
import time

import pytest

from samebits.base import installation
from samebits.book.book import Book
from samebits.book.cache import pruning
from tests.book.cache.test_keys import COUNTER, MODEL, SOUP
from tests.programs.script_book import ScriptBook
from tests.support import ROOT, cli, program

BODY = """
    import helper, pathlib
    with open({marks!r}, "a") as marks:
        marks.write("x")
    plt.plot([helper.X, float(pathlib.Path("data/v.txt").read_text())])
    samebits.record(v=helper.X, t={{"a": [1]}}, array=np.arange(3.0))
"""


@pytest.fixture
def frozen(scripts, tmp_path):
    """A fresh clone of a book with a frozen program. `runs()` counts its runs since."""
    marks = tmp_path / "marks"
    scripts.write("scripts/helper.py", "X = 1")
    scripts.write("data/v.txt", 2)
    scripts.program(BODY.format(marks=str(marks)), top="freeze = true", inputs=["data/*.txt"])
    scripts.accept()
    ignored = shutil.ignore_patterns(".samebits")
    clone = ScriptBook(shutil.copytree(scripts.root, tmp_path / "clone", ignore=ignored))
    marks.write_text("")
    clone.runs = lambda: len(marks.read_text())
    return clone


def test_a_clone_on_another_machine_runs_nothing(frozen, monkeypatch):
    monkeypatch.setattr(installation, "engine_key", lambda: installation.EngineKey("a", "b", "c"))
    monkeypatch.setenv("TZ", "AAA-3")
    frozen.write("scripts/unrelated.py", "")
    verdict = frozen.check()
    assert (verdict.errors, sorted(verdict.pictures), frozen.runs()) == (
        [],
        ["array.csv", "png", "t.csv"],
        0,
    )
    body = "samebits.record(sum=samebits.result('x')['array'].sum())"
    frozen.program(body, "later", inputs=["scene:x"])
    assert (frozen.render("later").measures, frozen.runs()) == ({"sum": 3}, 0)


@pytest.mark.sample(3, rest="slow")
@pytest.mark.parametrize(
    ("name", "added", "words"),
    [
        ("scripts/x.py", "# a note\n", "the scene, its code"),
        ("docs_scenes/x.toml", "parameters = { a = 1 }\n", "the scene has changed"),
        ("scripts/helper.py", " + 0", "scripts/helper.py changed"),
        ("data/v.txt", ".0", "data/v.txt changed"),
        ("matplotlibrc", "", "matplotlibrc changed"),
        ("data/new.txt", "", "the files that match data/*.txt changed"),
        ("pins/frozen/x/result.json", " ", "damaged"),
    ],
)
def test_it_lapses_with_the_scene_its_code_or_its_inputs(frozen, name, added, words):
    with (frozen.root / name).open("a") as file:
        file.write(added)
    assert words in frozen.check().drift.text
    assert words in frozen.check(thaw=True).drift.text
    assert frozen.runs() == 1  # what it shows is as pinned, so it need not repeat
    assert frozen.accept() == ["x"]
    shutil.rmtree(frozen.root / ".samebits")
    assert (frozen.check().errors, frozen.runs()) == ([], 1)


def test_it_is_checked_against_its_pin_its_claims_and_its_checksums(frozen):
    with (frozen.root / "docs_scenes/x.toml").open("a") as scene:
        scene.write("[claims]\nmeasures = { v = 2 }")
    pin = frozen.root / "pins/figures/x.toml"
    pin.write_text(pin.read_text().replace("the number v", "the number w"))
    verdict = frozen.check()
    assert (len(verdict.false_claims), verdict.drift.layer, frozen.runs()) == (1, "state", 0)
    verdict.pictures["png"].write_bytes(b"")
    assert frozen.check().pictures["png"].stat().st_size
    assert frozen.said == ["render x: its frozen result is damaged"]


@pytest.mark.slow
def test_a_thaw_shows_what_a_library_has_changed(scripts, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(scripts.root.parent / "library"))
    scripts.write("../library/tools.py", "X = 1")
    scripts.program("import tools; samebits.record(v=tools.X)", top="freeze = true")
    body = "samebits.record(v=samebits.result('x')['v'])"
    scripts.program(body, "later", inputs=["scene:x"])
    scripts.accept("*")
    assert scripts.check(thaw=True).errors == []
    scripts.write("../library/tools.py", "X = 2")
    for name in ("x", "later"):
        assert scripts.check(name, thaw=True).drift
        assert scripts.check(name).errors == []
    monkeypatch.chdir(scripts.root)
    assert "pins accept --thaw x" in cli("pins", "check", "--thaw", status=1).output
    cli("pins", "accept", "--thaw", "*")
    assert (scripts.check().errors, scripts.render("later").measures) == ([], {"v": 2})


def test_automata_freeze_with_the_claims_that_need_running(scripts, monkeypatch):
    block = SOUP.replace("random = 0.4", 'rle = "2o$2o!"')
    scripts.write("docs_scenes/x.toml", f"freeze = true\n{block}[claims]\nperiod = 1")
    scripts.accept()
    shutil.rmtree(scripts.root / ".samebits")
    with monkeypatch.context() as patch:
        patch.delattr("samebits.book.cache.entries.call_each")
        assert scripts.check().errors == []
    scripts.write("docs_scenes/x.toml", f"freeze = true\n{block}[claims]\nperiod = 2")
    assert scripts.check().false_claims


def test_prune_removes_a_frozen_result_only_when_the_scene_no_longer_asks_for_it(frozen):
    assert pruning.orphans(Book(frozen.root)) == []
    scene = frozen.root / "docs_scenes/x.toml"
    scene.write_text(scene.read_text().replace("freeze = true", ""))
    assert set(pruning.orphans(Book(frozen.root))) == set(frozen.root.glob("pins/frozen/x/*"))


def test_it_survives_git_with_autocrlf(scripts, tmp_path):
    scripts.write("scripts/v.txt", "1\n2\n")
    scripts.program("samebits.record(t=np.loadtxt('scripts/v.txt'))", top="freeze = true")
    scripts.accept()
    author = "-c", "user.name=A", "-c", "user.email=a@example.org"
    git = [program("git"), *author, "-c", "core.autocrlf=true"]
    for command in ("init", "add pins scripts docs_scenes", "commit -m a", "clone . ../clone"):
        subprocess.run([*git, *command.split()], cwd=scripts.root, check=True, capture_output=True)
    clone = ScriptBook(tmp_path / "clone")
    assert b"\r\n" in (clone.root / "scripts/x.py").read_bytes()
    assert (clone.check().errors, clone.said) == ([], [])


def test_it_outlasts_an_edit_to_a_file_beside_a_slow_model_with_native_code(scripts):
    scripts.write("models/other.py", "")
    slow = "import sqlite3, time\nsqlite3.connect(':memory:'); time.sleep(1.2)\n"
    scripts.write("models/counter.py", slow + COUNTER)
    scripts.write("docs_scenes/x.toml", f"freeze = true\n{MODEL}[figure]\nplot = {{}}")
    time.sleep(0.1)
    scripts.accept()
    scripts.write("models/other.py", "# new")
    assert (scripts.check().errors, scripts.said) == ([], [])


def test_what_format_1_froze_and_pinned_still_holds(tmp_path):
    book = ScriptBook(shutil.copytree(ROOT / "tests/stored/programs", tmp_path / "book"))
    verdict = book.check()
    assert (verdict.errors, book.said, verdict.render.measures) == ([], [], {"slope": 0.5})
    assert verdict.render.recorded.find("points.y[-1]") == [1.0]
    assert book.check(thaw=True).errors == []
