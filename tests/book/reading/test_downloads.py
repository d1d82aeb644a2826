"""A scene's archive: what it holds, what it must not, and that the command shown runs it."""

import html
import io
import os
import re
import shlex
import shutil
import zipfile

import markdown
import pytest
from PIL import Image

from samebits.base.errors import InputError
from samebits.book.book import Book
from samebits.book.pages.attachments import downloads
from samebits.book.review import accepting
from tests.support import cli

pytestmark = pytest.mark.slow
GLIDER = ["docs_scenes/ships/glider.rle", "docs_scenes/ships/glider.toml"]
FIT = ["docs_scenes/fit.toml", "docs_scenes/soup.toml", "samebits.toml", "scripts/fit.py"]
FIT += ["scripts/tools/factor.py", "scripts/tools/scaling.py"]
LACKS = "this site does not publish"


def names_in(path):
    with zipfile.ZipFile(path) as archive:
        return archive.namelist()


def test_an_archive_holds_what_its_scene_needs_and_no_more(published):
    found = {p.stem: names_in(p) for p in (published.root / "site").rglob("*.zip")}
    assert found.keys() == {"glider", "walk", "panels", "soup", "tall", "plot", "fit"}, "not still"
    assert found["glider"] == [*GLIDER, "samebits.toml"]
    assert found["walk"][1:] == ["models/stride.py", "models/walk.py", "samebits.toml"]
    assert found["fit"] == ["data/points.txt", *FIT]
    assert LACKS not in published.read("site/results/index.html")


@pytest.mark.parametrize(
    ("page", "anchor", "made"),
    [
        ("", "figure-ships/glider", "ships/glider.webp"),
        ("", "figure-panels", "panels.png"),
        ("", "figure-walk", "walk.png"),
        ("results", "figure-fit", "fit.png"),
        ("results", "figure-fit:rest", "fit.rest.png"),
        ("results", "table-fit:wide", "fit.wide.csv"),
    ],
)
def test_the_commands_shown_run_in_an_empty_folder(published, empty, page, anchor, made):
    shown = published.read(f"site/{page}/index.html").partition(f'id="{anchor}"')[2]
    link = re.search(r'href="([^"]*\.zip)\?', shown)[1]
    shutil.copy(published.root / "site" / page / link, empty.root)
    commands = html.unescape(re.search(r"<code>(python -m.*?)</code>", shown, re.DOTALL)[1])
    for command in commands.splitlines():
        empty.run(*shlex.split(command))
    original = published.root / "figures" / made
    [again] = empty.root.glob(f"*{original.suffix}")
    if original.suffix == ".csv":
        assert again.read_bytes() == original.read_bytes()
    else:
        assert len({Image.open(path).convert("RGB").tobytes() for path in (again, original)}) == 1


def test_archives_and_thumbnails_do_not_depend_on_the_cache_or_the_clock(published, copy):
    for path in copy.root.glob("s*/**/*.py"):
        os.utime(path, (1e9, 1e9))
        path.chmod(0o700)
    for path in (*copy.root.glob(".samebits/thumbnails/*.json"), *copy.root.glob(".s*/**/*.zip")):
        path.write_bytes(path.read_bytes()[:-70])
    shutil.rmtree(copy.root / ".samebits/renders/fit")
    shutil.rmtree(copy.root / ".samebits/runs/fit")
    copy.run("mkdocs", "build", "--strict")
    for folder in ("site/docs_scenes", "site/assets/thumbnails"):
        assert copy.contents(folder) == published.contents(folder) != {}


@pytest.fixture
def chosen(copy, monkeypatch):
    """Pins the copy's scene `fit` as it is now, and gives what its archive would hold."""
    monkeypatch.chdir(copy.root)

    def chosen(settings, code="code = true"):
        copy.write("samebits.toml", f'[figure]\nfont = "sans"\n[downloads]\n{code}\n{settings}\n')
        list(accepting.accept(book := Book(copy.root), ["fit"], False, ""))
        return downloads.choose(book.scene("fit"))

    return chosen


def test_data_stays_private_unless_the_book_lists_it(copy, chosen):
    contents = chosen("")
    assert (contents.names, contents.has_withheld) == (FIT, True)
    assert LACKS in markdown.markdown("![](scene:fit)", extensions=["samebits"])
    assert chosen('data = ["data"]').names == ["data/points.txt", *FIT]
    assert chosen('exclude = ["scripts/tools"]').names == FIT[:-2]


def test_code_that_no_page_shows_stays_private_unless_the_book_allows_it(copy, chosen):
    contents = chosen('data = ["**"]', code="")
    assert [name for name in contents.names if name.endswith(".py")] == ["scripts/fit.py"]
    assert contents.has_withheld
    scenes = [scene for scene in Book(copy.root).scenes() if scene.scene.table == "model"]
    assert scenes
    assert not any(name.endswith(".py") for s in scenes for name in downloads.choose(s).names)


def test_hidden_files_and_those_outside_the_book_are_never_published(copy, chosen):
    (outside := copy.root.parent / "outside.txt").write_text("1")
    copy.write("data/.env", "1")
    copy.write("data/.cache/a.txt", "1")
    (copy.root / "data/leads-out.txt").symlink_to(outside)
    (copy.root / "data/leads-to-hidden.txt").symlink_to(".env")
    copy.edit("docs_scenes/fit.toml", '"data/points.txt"', '"data", "../outside.txt"')
    contents = chosen('data = ["**"]')
    assert contents.names == ["data/points.txt", "data/unrelated.txt", *FIT]
    assert contents.has_withheld


def test_a_file_that_a_script_reads_beside_itself_counts_as_data(copy, chosen):
    copy.write(
        "scripts/fit.py", copy.read("scripts/fit.py") + 'open("scripts/notes.txt").close()\n'
    )
    assert chosen('data = ["data"]')[:2] == (["data/points.txt", *FIT], True)
    contents = chosen('data = ["data", "scripts"]')
    assert {*contents.names} == {"data/points.txt", "scripts/notes.txt", *FIT}


def test_data_past_the_limit_is_left_out_and_the_page_says_so(copy, chosen):
    copy.write("data/points.txt", "1 2 4".ljust(downloads.MAX_BYTES))
    assert chosen('data = ["data"]')[:3] == (FIT, False, True)
    assert "limit of 16.0 MiB" in markdown.markdown("![](scene:fit)", extensions=["samebits"])


def test_an_archive_is_plain(published):
    archive = zipfile.ZipFile(io.BytesIO(downloads.archive(published.root, GLIDER)))
    entries = {(e.date_time, e.compress_type, e.external_attr >> 16) for e in archive.infolist()}
    assert entries == {((1980, 1, 1, 0, 0, 0), zipfile.ZIP_STORED, 0o100644)}


def test_bad_settings_and_names_are_refused(copy, chosen):
    with pytest.raises(InputError, match=r"downloads: '\.\./a' is outside the book"):
        chosen('data = ["../a"]')
    chosen("")
    scene = "docs_scenes/fit.toml"
    assert "Did you mean 'rest'" in cli("run", scene, "--name=rst", "--png=a.png", status=2).output
    assert "wide" in cli("run", scene, "--name=rest", "--csv=a.csv", status=2).output
    assert "needs a file" in cli("run", scene, "--name=rest", status=2).output
