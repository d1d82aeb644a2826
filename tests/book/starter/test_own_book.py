"""What a stranger does: install the wheel, start a book and follow the manual."""

import compileall
import re
import shlex
import shutil
import subprocess
import sys
import zipfile

import pytest

from docs_tools import reference
from docs_tools.sections import with_section
from samebits.scenes.reading import scene_files
from tests.book.bench import Bench
from tests.support import ROOT, cli


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The wheel, unpacked where it comes before the checkout."""
    folder = tmp_path_factory.mktemp("wheel")
    build = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", folder]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    zipfile.ZipFile(next(folder.glob("*.whl"))).extractall(folder / "site")
    assert (folder / "site/samebits/scene.schema.json").exists()
    compileall.compile_dir(folder / "site", quiet=2)  # as pip does
    return folder / "site"


def follow(book, page):
    """Do what a page of the manual says, and return the output of each command.

    "change `a` to `b`" edits the one file shown so far that has that text. The page shows in
    blocks of text what the command before them prints.
    """
    steps = r'```(\w+)(?: title="(.*?)")?\n(.*?)```|change `([^`]*)` to `([^`]*)`'
    outputs, shown = [], []
    text = (ROOT / f"docs/manual/{page}.md").read_text("utf-8")
    for kind, title, body, old, new in re.findall(steps, text, re.S):
        if old:
            [name] = {name for name in shown if old in book.read(name)}
            book.write(name, book.read(name).replace(old, new))
        elif kind == "sh":
            for command in map(shlex.split, body.splitlines()):
                if command[0] == "cd":
                    book.root /= command[1]
                else:
                    outputs.append(book.run(*command, status=int(title == "fails")))
        elif not title:
            assert body.strip() in outputs[-1]
        elif name := re.fullmatch("Add to (.*)", title):
            book.write(name[1], book.read(name[1]) + body)
        elif name := re.fullmatch("(.*), as it is written", title):
            assert book.read(name[1]) == body
            shown.append(name[1])
        else:
            book.write(title, body)
            shown.append(title)
    return outputs


@pytest.fixture
def book(installed, tmp_path):
    book = Bench(tmp_path)
    book.environment |= {"PYTHONPATH": str(installed), "PYTHONDONTWRITEBYTECODE": "1"}
    return book


@pytest.mark.slow
def test_the_tutorial_word_for_word(installed, book):
    before = Bench(installed).contents(".")
    assert len(follow(book, "tutorial")) == 11
    assert Bench(installed).contents(".") == before  # so it may be read-only
    assert "has 9 cells" in book.read("site/ships/index.html")
    assert "gravity is 9.8" in book.read("site/index.html")
    assert "only in a checkout" in book.run("samebits", "pins", "accept", "geometry:*", status=2)


@pytest.mark.slow
def test_adopting_word_for_word(book):
    assert len(follow(book, "adopting")) == 10
    assert "figures/fit.png" in book.read("site/index.html")
    shutil.rmtree(book.root / "results")  # as in a fresh clone
    shutil.rmtree(book.root / ".samebits")
    book.run("snakemake", "--cores", "all", "site")


@pytest.mark.parametrize("page", ["README.md", "docs/reference/python.md"])
def test_python_in_the_docs_runs(here, page):
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text("utf-8"), re.S)
    assert blocks
    for block in blocks:
        exec(block.replace("docs_scenes/", f"{ROOT.as_posix()}/docs_scenes/"), {})


def test_the_references_say_what_the_code_does():
    for page, name, body in reference.sections():
        is_current = with_section(page, name, body) == page.read_text("utf-8")
        assert is_current, "run: ./run python -m docs_tools.reference"


def test_the_readmes_picture_is_the_books_figure():
    picture = ROOT / ".github" / "snowflake.png"
    assert ": ok" in cli("verify", picture).stdout
    assert (
        scene_files.read(picture).record.picture
        in (ROOT / "pins/figures/life/snowflake.toml").read_text()
    )
