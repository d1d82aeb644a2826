"""`samebits new`. Each scene that it writes is then run in the sandbox, which must allow it."""

import sqlite3
import sys
import tomllib
from contextlib import closing

import pytest
from PIL import Image

from tests.book.bench import Bench
from tests.support import cli

START = "import glob, os, pathlib, subprocess, sys\nimport samebits\nsamebits.record(n=1)\n"
ONLY_LINUX = pytest.mark.skipif(sys.platform != "linux", reason="it needs inotify")


@pytest.fixture
def book(here):
    book = Bench(here)
    (here / "docs_scenes").mkdir()
    for name in ("a.csv", "data/a.csv", "data/b.csv", "data/notes.txt", "data/deep/c.csv"):
        book.write(name, "x\n1\n")
    for i in range(6):
        book.write(f"runs/{i}.dat", "1")
    book.write("lib/helper.py", "")
    return book


def scene_for(book, script, *arguments):
    book.write("scripts/fit.py", START + script)
    assert "warning" not in cli("new", book.root / "scripts/fit.py", *arguments).stderr
    cli("run", book.root / "docs_scenes/fit.toml")
    return tomllib.loads(book.read("docs_scenes/fit.toml"))


@pytest.mark.parametrize(
    ("script", "inputs"),
    [
        ("open('data/a.csv'); open('out.txt', 'w'); os.path.exists('a.csv')", ["data/a.csv"]),
        ("[open(name) for name in glob.glob('data/*.csv')]", ["data/*.csv"]),
        ("[open(name) for name in pathlib.Path('data').rglob('*.csv')]", ["data/**/*.csv"]),
        ("glob.glob('data/*.npz')", ["data/*.npz"]),
        ("[open(f'{top}/{n}') for top, _, names in os.walk('data') for n in names]", ["data"]),
        ("[open(name) for name in os.listdir() if name.endswith('.csv')]", ["*.csv"]),
        ("os.listdir('data'); open('data/a.csv'); open('data/out.txt', 'w')", ["data/*.csv"]),
        ("[open(f'runs/{i}.dat') for i in range(6)]", ["runs/*.dat"]),
        ("sys.path.append('lib'); import helper", ["lib/*.py"]),
        pytest.param(
            "subprocess.run('cat data/$(echo b).csv > out.txt', shell=True, check=True)",
            ["data/b.csv"],
            marks=ONLY_LINUX,
        ),
        pytest.param(
            "import polars; polars.read_csv('data/*.csv')",
            ["data/*.csv"],
            marks=[ONLY_LINUX, pytest.mark.slow],
        ),
    ],
)
def test_inputs_are_found_and_tidy(book, script, inputs):
    assert scene_for(book, script)["program"]["inputs"] == inputs


def test_a_database_variables_and_arguments_from_another_folder(book, monkeypatch):
    with closing(sqlite3.connect("data/a.db")) as database:
        database.execute("create table t (x)")
    monkeypatch.setenv("SCALE", "2")
    monkeypatch.chdir("data")
    script = """import sqlite3
sqlite3.connect("data/a.db").execute("select * from t")
open(sys.argv[1]), os.environ["SCALE"], os.environ.get("NOT_SET"), os.environ.get("HOME")"""
    assert scene_for(book, script, "b.csv", "--bins", "3", "-h") == {
        "program": {
            "file": "scripts/fit.py",
            "arguments": ["data/b.csv", "--bins", "3", "-h"],
            "inputs": ["data/a.db", "data/b.csv"],
            "environment": ["NOT_SET", "SCALE"],
        }
    }


def test_other_scenes_tables_and_further_figures(book):
    book.write("scripts/first.py", START)
    cli("new", "scripts/first.py", "--scene", "runs/first")
    script = """import matplotlib.pyplot as plt
samebits.record(groups={"a b": [samebits.result("runs/first")["n"]]})
plt.plot([1, 2]), plt.figure("rest"), plt.plot([2, 1])"""
    book.write("scripts/fit.py", START + script)
    book.write("figures/fit.png", "")
    steps = cli("new", "scripts/fit.py").output
    assert "will replace figures/fit.png" in steps
    for line in ("![](scene:fit)", "#rest)", "#groups)", "{scene:fit n}", "pins accept fit"):
        assert line in steps
    scene = tomllib.loads(book.read("docs_scenes/fit.toml").replace("\n# ", "\n"))
    assert scene["program"]["inputs"] == ["scene:runs/first"]
    assert scene["outputs"]["groups"]["headers"] == {"a b": "a b"}
    assert scene["outputs"]["rest"] == scene["figure"] == {"alt": "", "caption": ""}


def test_a_file_that_is_written_and_read_back_is_left_out(book):
    book.write("fit.py", START + "open('t.txt', 'w').close(); open('t.txt')")
    cli("new", "fit.py")
    assert "inputs" not in book.read("docs_scenes/fit.toml")
    cli("run", "docs_scenes/fit.toml")


def test_a_script_that_expects_its_own_folder_and_a_package_without_an_init(book):
    book.write("data/v.txt", "1")
    book.write("common/units.py", "K = 2")
    imports = "import sys; sys.path.insert(0, '..'); open('../data/v.txt'); import common.units"
    book.write("scripts/fit.py", f"{START}stars = '***', '*c*'\n{imports}")
    cli("new", "scripts/fit.py")
    text = book.read("docs_scenes/fit.toml")
    assert 'folder = "scripts"\ninputs = ["common*", "data/v.txt"]\n' in text
    cli("run", "docs_scenes/fit.toml")
    book.write("docs_scenes/fit.toml", text.replace('"common*", ', ""))
    assert '"common*"]' in cli("run", "docs_scenes/fit.toml", status=2).stderr


def test_a_picture_in_figures_gets_an_id_that_does_not_replace_it(book):
    book.write("figures/.keep", "")
    Image.new("RGB", (3, 2)).save("figures/my map.png")
    assert "![](scene:my-map-pinned)" in cli("new", "figures/my map.png").stdout
    cli("run", "docs_scenes/my-map-pinned.toml")
    assert "exists. Choose another" in cli("new", "figures/my map.png", status=2).stderr


@pytest.mark.parametrize(
    ("name", "text", "arguments", "message"),
    [
        ("scripts/a.py", "\n1 / 0", (), "scripts/a.py:2: ZeroDivisionError"),
        ("scripts/a.py", "def (", (), "scripts/a.py:1: "),
        ("scripts/a.py", START + "samebits.result('nil')", (), "no scene 'nil'"),
        ("scripts/a.py", START, ("--scene", "../a"), "an id has only"),
        ("a.R", "", (), "give a .py, .png or .svg"),
        ("a.png", "words", (), "something else"),
    ],
)
def test_a_refusal_writes_nothing(book, name, text, arguments, message):
    book.write(name, text)
    assert message in cli("new", name, *arguments, status=2).stderr
    assert not book.contents("docs_scenes")


def test_outside_a_book_it_says_how_to_start_one(here):
    (here / "a.py").touch()
    assert "samebits init ." in cli("new", "a.py", status=2).stderr
