"""`samebits mcp`, driven over standard input and output by the official client."""

import base64
import io
import json
import os
import sys
from contextlib import contextmanager

import numpy as np
import pytest
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters
from PIL import Image

import samebits
from tests.book.bench import SOUP, Bench
from tests.support import ROOT

pytestmark = pytest.mark.slow
SCRIPT = """\
import os
from pathlib import Path

import samebits

os.write(1, b"not JSON\\n")
samebits.record(size=len(Path(samebits.parameters()["name"]).read_text()))
"""
PROGRAM = '[program]\nfile = "read.py"\ninputs = ["{0}"]\nparameters = {{ name = "{0}" }}\n'
FUNCTION = SOUP.replace('"B3/S23"', '"rules:life"')
READING = FUNCTION.replace('life"', 'life"\ninputs = ["../private.rle"]')


class Session:
    def __init__(self, portal, client):
        self._portal, self._client = portal, client

    def tools(self):
        return self._portal.call(self._client.list_tools).tools

    def call(self, tool, fails=False, **arguments):
        result = self._portal.call(self._client.call_tool, tool, arguments)
        assert result.is_error == fails, result.content
        return result.content[0].text if fails else result


@contextmanager
def connect(folder, *options):
    arguments = ["-m", "samebits", "mcp", *options]
    variables = os.environ | {"PYTHONPATH": str(ROOT / "engine")}
    server = StdioServerParameters(
        command=sys.executable, args=arguments, cwd=folder, env=variables
    )
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(Client(server)) as c:
        yield Session(portal, c)


@pytest.fixture(scope="module")
def book(tmp_path_factory):
    (outer := tmp_path_factory.mktemp("outer")).joinpath("private.rle").write_text("3o!")
    book = Bench(outer / "book")
    book.write("docs_scenes/soup.toml", SOUP)
    book.write("docs_scenes/size.toml", PROGRAM.format("row.rle"))
    book.write("read.py", SCRIPT)
    book.write("row.rle", "3o!")
    book.write("models/rules.py", "def life(cell, live):\n    return live in (3, 3 - cell)\n")
    book.write("reading.toml", READING)
    book.write("leak.toml", PROGRAM.format("../private.rle"))
    book.write("linked.toml", PROGRAM.format("link.rle"))
    (book.root / "link.rle").symlink_to(outer / "private.rle")
    book.run("samebits", "pins", "accept", "--new")
    return book


@pytest.fixture(scope="module")
def session(book):
    with connect(book.root, "--max-seconds", "300", "--max-bytes", "10000") as session:
        yield session


def test_it_lists_its_tools_rules_and_tilings(session):
    names = {tool.name for tool in session.tools()}
    assert names == {"run_scene", "identify", "list_rules", "list_tilings", "check_book"}
    rules = session.call("list_rules").structured_content["result"]
    assert {"Life": "B3/S23"}.items() <= next(
        r["names"] for r in rules if r["id"] == "life-like"
    ).items()
    assert "hex" in [row["id"] for row in session.call("list_tilings").structured_content["result"]]
    assert session.call("list_tilings", vertices="4.8.8").structured_content["result"][0]["k"] == 1


@pytest.mark.parametrize(
    "given", [{"path": "docs_scenes/soup.toml"}, {"text": SOUP}, {"text": FUNCTION}]
)
def test_a_scene_gives_what_python_gives(session, book, given):
    facts, picture = session.call("run_scene", steps=3, **given).content
    world = samebits.load(book.root / "docs_scenes/soup.toml").step(3)
    assert json.loads(facts.text) == world.result | {"false_claims": []}
    shown = Image.open(io.BytesIO(base64.b64decode(picture.data))).convert("RGBA")
    assert np.array_equal(shown, world.picture())


def test_a_script_runs_in_the_sandbox_and_may_print(session):
    [facts] = session.call("run_scene", path="docs_scenes/size.toml").content
    assert json.loads(facts.text)["measures"] == {"size": 3}


def test_it_identifies(session):
    glider = session.call("identify", rle="bo$2bo$3o!").structured_content
    assert (glider["apgcode"], glider["period"]) == ("xq4_153", 4)
    assert session.call("identify", path="row.rle").structured_content["apgcode"] == "xp2_7"
    assert session.call("identify", rle="2o!", rule="B/S1").structured_content["period"] == 1


def test_it_checks_a_book_and_leaves_its_pins(session, book):
    pins = book.contents("pins")
    assert session.call("check_book").structured_content["failed"] == []
    book.write("row.rle", "3o!\n")
    try:
        found = session.call("check_book").structured_content
    finally:
        book.write("row.rle", "3o!")
    assert (found["figures"], found["failed"]) == (2, ["size"])
    assert "row.rle" in found["explanations"][0] or "data" in found["explanations"][0]
    assert book.contents("pins") == pins


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"path": "../private.rle"}, "only files under"),
        ({"path": "../absent.rle"}, "only files under"),
        ({"path": "link.rle"}, "only files under"),
        ({"text": 'automata = [{ start = { pattern = "../private.rle" } }]'}, "only files under"),
        ({"text": '[image]\nfile = "../private.png"'}, "inside the book"),
        ({"path": "leak.toml"}, "only files under"),
        ({"path": "reading.toml"}, "only files under"),
        ({"text": READING}, "only a TOML file"),
        ({"path": "linked.toml"}, "only files under"),
        ({"text": PROGRAM.format("row.rle")}, "only a TOML file"),
        ({"text": SOUP, "steps": 10**6}, "the limit is 1,000,000"),
        ({"text": SOUP.replace("16, 12", "4096, 4096")}, "limit of 4,194,304"),
        ({"text": SOUP + "#" * 10000}, "limit of 10,000 bytes"),
        ({"text": SOUP, "steps": -1}, "backwards"),
        ({"text": "[tiling"}, "not valid TOML"),
        ({}, "either a path or a text"),
    ],
)
def test_what_is_refused(session, arguments, message):
    assert message in session.call("run_scene", fails=True, **arguments)


def test_a_run_is_stopped_in_time_and_the_server_goes_on(book):
    endless = SOUP.replace("16, 12", "2000, 2000").replace("B3/S23", "ForestFire 0.1/0.1")
    with connect(book.root, "--max-seconds", "1") as session:
        assert "limit of 1 s" in session.call("run_scene", fails=True, text=endless, steps=900_000)
        assert session.call("list_rules").content
