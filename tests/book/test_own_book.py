"""What a stranger does: install the wheel, start a book and follow the manual."""

import re
import shlex
import subprocess
import sys
import zipfile

import pytest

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
    return folder / "site"


@pytest.mark.slow
def test_the_tutorial_word_for_word(installed, tmp_path):
    book = Bench(tmp_path)
    book.environment["PYTHONPATH"] = str(installed)
    steps = r'```(\w+)(?: title="(.*?)")?\n(.*?)```|change `([^`]*)` to `([^`]*)`'
    commands, before = 0, Bench(installed).contents(".")
    book.environment["PYTHONDONTWRITEBYTECODE"] = "1"
    for kind, title, body, old, new in re.findall(
        steps, (ROOT / "docs/manual/tutorial.md").read_text("utf-8"), re.S
    ):
        if old:
            book.edit("docs_scenes/ship.toml", old, new)
        elif kind != "sh":
            book.write(title, body)
        for command in map(shlex.split, body.splitlines() if kind == "sh" else ()):
            if command[0] == "cd":
                book.root /= command[1]
            else:
                book.run(*command, status=int(title == "fails"))
                commands += 1
    assert commands == 11
    assert Bench(installed).contents(".") == before  # so it may be read-only
    assert "has 9 cells" in book.read("site/ships/index.html")
    assert "only in a checkout" in book.run("samebits", "pins", "accept", "geometry:*", status=2)


def test_init_overwrites_nothing(here):
    (here / "README.md").write_text("mine")
    assert "kept  README.md" in cli("init", ".").stdout
    assert (here / "README.md").read_text() == "mine"
    assert (here / ".github/workflows/book.yml").exists()
    assert (here / "requirements.txt").read_text().startswith("samebits @ ")
    assert "wrote" not in cli("init", ".").stdout


@pytest.mark.parametrize("page", ["README.md", "docs/reference/python.md"])
def test_python_in_the_docs_runs(here, page):
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text("utf-8"), re.S)
    assert blocks
    for block in blocks:
        exec(block.replace("docs_scenes/", f"{ROOT.as_posix()}/docs_scenes/"), {})


def test_the_readmes_picture_is_the_books_figure():
    picture = ROOT / ".github" / "snowflake.png"
    assert ": ok" in cli("verify", picture).stdout
    assert (
        scene_files.read(picture).record.picture
        in (ROOT / "pins/figures/life/snowflake.toml").read_text()
    )
