import os
import shutil

import pytest

import samebits
from samebits import InputError
from samebits.images import reading
from tests.book.bench import Bench
from tests.support import ROOT

SNAKEFILE = """\
rule draw:
    input: "grey.txt"
    output: "results/map.png"
    run:
        from PIL import Image
        Image.new("LA", (9, 6), (int(open(input[0]).read()), 128)).save(output[0])

from samebits.book.jobs import RULES
include: RULES
"""


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"image": {"file": "../a.png"}}, "inside the book"),
        ({"image": {"file": "a.jpg"}}, "a .png or .svg"),
        ({"image": {"file": "a.png"}}, "run snakemake first"),
        (
            {"image": {"file": "a.png"}, "figure": {"font": "sans"}},
            "figure.font is not for an image",
        ),
        ({"image": {"file": "a.svg"}, "figure": {"formats": ["pdf"]}}, "does not convert an SVG"),
        ({"image": {"file": "a.png"}, "figure": {"formats": ["gif"]}}, "gif is for an animation"),
        ({"image": {"file": "a.png"}, "commands": [{"step": 1}]}, "does not step"),
        ({"image": {"file": "figures/map.png"}}, "publishes the scene map"),
    ],
)
def test_a_bad_scene_is_refused(here, keys, message):
    Bench(here).write("docs_scenes/map.toml", "")
    with pytest.raises(InputError, match=message):
        samebits.load(keys)


def test_a_huge_file_is_refused(here):
    with (here / "a.svg").open("wb") as file:
        file.truncate(reading.MAX_BYTES + 1)
    with pytest.raises(InputError, match="at most 64 MiB"):
        samebits.load({"image": {"file": "a.svg"}})


@pytest.mark.slow
def test_a_rules_picture_is_made_first_pinned_and_loads_no_numba(tmp_path):
    book = Bench(tmp_path)
    book.write("Snakefile", SNAKEFILE)
    book.write("grey.txt", "100")
    book.write("docs_scenes/map.toml", '[image]\nfile = "results/map.png"\n')
    book.write("stubs/numba.py", "raise SystemExit('numba was loaded')")
    book.environment["PYTHONPATH"] = f"{book.root / 'stubs'}{os.pathsep}{ROOT / 'engine'}"
    build = "snakemake", "--cores", "1", "figures"
    assert "it has no pin" in book.run(*build, status=1)
    book.run("samebits", "pins", "accept", "map")
    assert 'kind = "content"' in book.read("pins/figures/map.toml")
    for folder in ("results", ".samebits", ".snakemake"):
        shutil.rmtree(tmp_path / folder)
    book.run(*build)
    assert ": ok" in book.run("samebits", "verify", "figures/map.png")
    book.write("grey.txt", "101")
    assert "the pixels at the top left" in book.run(*build, status=1)
    assert not book.contents("figures")
