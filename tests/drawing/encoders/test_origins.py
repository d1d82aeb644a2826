"""What a published file says of its scene and its pin, as other libraries read it."""

import shutil
import tomllib
from xml.etree import ElementTree

import av
import pypdf
import pytest
from PIL import Image

from samebits.base.errors import InputError
from samebits.book import publishing
from samebits.book.book import Book
from tests.programs.script_book import ScriptBook
from tests.support import cli

SCENE = """\
freeze = true
[tiling]
size = [8, 8]
[[automata]]
rule = "B3/S23"
start = { random = 0.4 }
[figure]
formats = ["pdf", "svg", "mp4", "gif", "apng"]
print = { width = "1in", dpi = 40 }
animation = { frames = 3 }
"""
pytestmark = pytest.mark.slow


def from_rdf(text):
    fields = (f".//{{http://purl.org/dc/elements/1.1/}}{name}" for name in ("title", "description"))
    return tuple(
        "".join(each.itertext()) for f in fields for each in ElementTree.fromstring(text).findall(f)
    )


def origin_of(path):
    data = path.read_bytes()
    match path.suffix:
        case ".pdf":
            return (info := pypdf.PdfReader(path).metadata).title, info.subject
        case ".mp4":
            with av.open(path) as file:
                return file.metadata["title"], file.metadata["description"]
        case ".svg":
            return from_rdf(data)
        case ".gif":
            return from_rdf(data[data.index(b"<x:xmpmeta") : data.rindex(b"<?xpacket")])
    with Image.open(path) as image:
        if path.suffix == ".webp":
            return from_rdf(image.info["xmp"])
        assert round(image.info["dpi"][0]) == 40
        return image.info["Title"], image.info["Description"]


def check_published(book, name):
    publishing.publish(Book(book.root), [verdict := book.check(name)])
    assert not verdict.errors
    config = tomllib.loads((book.root / f"pins/figures/{name}.toml").read_text())["config"]
    expected = name, f"samebits scene {name}, pin pins/figures/{name}.toml, config {config}"
    paths = [path for path in (book.root / "figures").iterdir() if path.stem != "numbers"]
    assert len(paths) == 7
    assert {(path.stem, origin_of(path)) for path in paths} == {(name, expected)}
    cli("verify", *paths)


def test_each_file_names_its_scene_and_pin_even_after_a_frozen_one_is_renamed(tmp_path):
    (book := ScriptBook(tmp_path)).write("docs_scenes/x.toml", SCENE)
    book.accept()
    check_published(book, "x")
    for name in ("docs_scenes/{}.toml", "pins/figures/{}.toml", "pins/frozen/{}"):
        shutil.move(tmp_path / name.format("x"), tmp_path / name.format("y"))
    check_published(book, "y")
    assert not book.said
    assert (tmp_path / ".samebits/withdrawn/x.mp4").exists()


def test_a_pdf_that_the_user_made_of_a_figure_is_not_withdrawn(tmp_path):
    (book := ScriptBook(tmp_path)).write("docs_scenes/x.toml", SCENE)
    book.write("figures/x.pdf", "%PDF-1.4")
    publishing.publish(Book(tmp_path), [])
    assert (tmp_path / "figures/x.pdf").exists()


def test_asking_for_a_format_that_the_scene_lacks_names_the_line(tmp_path):
    scene = SCENE.replace('"pdf", "svg", "mp4", "gif", "apng"', '"svg"')
    (book := ScriptBook(tmp_path)).write("docs_scenes/x.toml", scene)
    with pytest.raises(InputError, match=r'docs_scenes/x.toml: formats = \["mp4", "svg"\]'):
        publishing.publish_file(Book(tmp_path), book.check(), "mp4")
