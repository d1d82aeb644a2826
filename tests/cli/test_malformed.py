"""Files that would end in a traceback get a message."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from samebits.base.errors import InputError
from samebits.book.pins.drift import find_drift
from samebits.book.pins.pin import Pin, parse_pin
from samebits.models import locks
from tests.support import cli

DEPTHS = [150, 330, 900, 100_000]


def nested(depth):
    return "[" * depth + "]" * depth


@pytest.mark.parametrize(
    "text",
    [
        '[[automata]]\nstart = { pattern = "a\\u0000.rle" }',
        '[[automata]]\nrule = "a\\u0000.rule"',
        '[[automata]]\nrule = "Lenia"\nstart = { pattern = "\\u0000/a.json" }',
        '[figure]\npanels = [{ scene = "a\\u0000.toml" }]',
    ],
)
def test_a_nul_in_a_file_name(here, text):
    Path("s.toml").write_text(text)
    assert "s.toml: " in cli("run", "s.toml", status=2).output


@pytest.mark.parametrize("depth", DEPTHS)
def test_deep_nesting_in_a_scene_or_a_search(here, depth):
    deep, dotted = nested(depth), ".".join("a" * min(depth, 3000))
    for name, text in [
        ("s.toml", f'[model]\nname = "m:M"\nparameters = {{ a = {deep} }}'),
        ("s.toml", f'[model]\nname = "m:M"\nparameters.{dotted} = 1'),
        ("s.toml", f'[model]\nname = "m:M"\n[figure]\npanels = [{{ set."{dotted}" = 1 }}]'),
        ("s.toml", f'[figure]\nsheet = {{ key = "seed", values = [{deep}] }}'),
        ("s.toml", f'[sweep]\nvary = [{{ key = "seed", values = [{deep}] }}]'),
        ("s.json", f'{{"figure": {{"panels": [{{"set": {{"seed": {deep}}}}}]}}}}'),
        ("s.json", '{"figure": {"panels": [{"scene": ' * depth + "{}" + "}]}}" * depth),
    ]:
        Path(name).write_text(text)
        assert f"{name}: " in cli("run", name, status=2).output
    Path("s.toml").write_text(f'kind = "hunt"\nrule = {deep}')
    cli("search", "file", "s.toml", status=2)
    cli("sweep", "preset:life/square", "--vary", f"seed={deep}", status=2)


@pytest.mark.parametrize("depth", DEPTHS)
def test_deep_nesting_in_a_pin_a_lock_or_a_catalogue(here, depth):
    deep = nested(depth)
    with pytest.raises(InputError, match="its pin cannot be read"):
        parse_pin(f"a = {deep}".encode())
    old, new = (Pin(format=1, kind="data", config=text, scene=text) for text in (deep, "{}"))
    assert find_drift(old, new).layer == "scene"
    Path(locks.FOLDER).mkdir(parents=True)
    Path(locks.FOLDER, "m.toml").write_text(f"a = {deep}")
    assert "cannot be checked" in next(locks.errors(here))
    cli("search", "pile", "--grains", 9)
    for table, column in (("finds", "record"), ("jobs", "task")):
        with closing(sqlite3.connect("catalogue.sqlite")) as db, db:
            db.execute(f"UPDATE {table} SET {column} = ?", (f'{{"settings": {{"a": {deep}}}}}',))
        assert "catalogue" in cli("jobs", "report", status=2).output
