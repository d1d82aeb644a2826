"""A normalised scene holds a pattern as text, which is not parsed a second time."""

import pytest

import samebits
from samebits.automata.patterns import pattern_files, rle


@pytest.mark.parametrize(
    "text",
    [
        "#CXRLE Pos=3,4 Gen=5\n#N Glider\nx = 3, y = 3, rule = B3/S23:T9,9\nbo$2bo$3o!",
        "3o!",
        "x = 0, y = 0\n!",
        "!Name: Blinker\n...\nOOO\n",
        "#Life 1.06\n-1 0\n0 0\n5 7",
        "#MCell 4\n#GAME Generations\n#RULE 345/2/4\n#L A.B$2C",
        "[M2]\n#R B3/S23\n#G 7\n.*$..*$***$\n4 0 0 0 1",
    ],
)
def test_the_remembered_pattern_is_what_its_text_parses_to(text):
    inlined = pattern_files.inline(pattern_files.parse(text))
    remembered = pattern_files.parse.__wrapped__(inlined)
    assert remembered == pattern_files.parse(inlined + "\n")


def test_a_pattern_file_is_parsed_once_on_its_way_into_a_world(tmp_path, monkeypatch):
    parsed, parse = [], rle.parse
    monkeypatch.setattr(rle, "parse", lambda text: parsed.append(text) or parse(text))
    pattern_files.parse.cache_clear()
    (path := tmp_path / "line.rle").write_text("#N A line\nx = 7, y = 1, rule = B3/S23\n7o!")
    assert samebits.load(path).population == 7
    assert len(parsed) == 1
