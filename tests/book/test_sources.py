"""A source from another package, through the real programs, where numba cannot be imported."""

import json
import os
import shutil
import subprocess
import sys

import numpy as np
import pypdf
import pytest
from PIL import Image

from tests.book.bench import Bench, rendered
from tests.support import ROOT

EXAMPLE = ROOT / "examples" / "bars"
SCENE = """\
[bars]
file = "data/counts.txt"
[claims]
measures = { total = [5, 10] }
[figure]
alt = "Three bars."
caption = "They add up to {total}."
width = 60
"""
FILES = {
    "docs_scenes/counts.toml": SCENE,
    "data/counts.txt": "1\n2\n3\n",
    "docs/index.md": "# Home\n\n![](scene:counts)\n\nIn all, {scene:counts total}.\n",
    "mkdocs.yml": "site_name: Test\nplugins: [samebits]\ntheme: {name: material, font: false}\n",
}


@pytest.fixture(scope="module")
def packages(tmp_path_factory):
    folder = tmp_path_factory.mktemp("packages")
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-index", "--no-deps"]
    subprocess.run([*pip, "--no-build-isolation", "--target", folder, EXAMPLE], check=True)
    (folder / "numba.py").write_text("open(__file__ + '.imported', 'w').close()\nraise SystemExit")
    return folder


@pytest.fixture
def bars(tmp_path, packages):
    book = Bench(tmp_path / "book")
    installed = shutil.copytree(packages, tmp_path / "packages")
    book.environment["PYTHONPATH"] = f"{installed}{os.pathsep}{ROOT / 'engine'}"
    for name, text in FILES.items():
        book.write(name, text)
    shutil.copy(ROOT / "Snakefile", book.root)
    shutil.copytree(ROOT / "profiles", book.root / "profiles")
    yield book
    assert not (installed / "numba.py.imported").exists()


def heights(path):
    inked = np.asarray(Image.open(path).convert("L")) < 128
    return inked.sum(axis=0)[10::20].tolist()


@pytest.mark.slow
def test_an_outside_source_is_built_pinned_reviewed_and_shown(bars):
    assert len((EXAMPLE / "samebits_bars.py").read_text().splitlines()) < 60
    assert "counts: it has no pin" in bars.run("snakemake", status=1)
    assert "accepted counts" in bars.run("samebits", "pins", "accept", "--new")
    assert rendered(bars.run("snakemake")) == []
    page = bars.read("site/index.html")
    assert "They add up to 6." in page
    assert "In all, 6." in page
    assert heights(bars.root / "site/figures/counts.png") == [10, 20, 30]
    assert ": ok" in bars.run("samebits", "verify", "figures/counts.png")

    bars.edit("data/counts.txt", "1\n", "3\n")
    failure = bars.build(status=1)
    assert "render counts: data/counts.txt changed" in failure
    assert "the data that it reads has changed" in failure
    assert "1 changed" in bars.run("samebits", "pins", "review")
    assert "320 of 1,800 pixels differ" in bars.read(".samebits/review.html")
    bars.run("samebits", "pins", "accept", "counts")
    bars.run("samebits", "pins", "check")

    bars.edit("data/counts.txt", "2\n", "20\n")
    assert "total is from 5.0 to 10.0, and it is 26" in bars.build(status=1)


@pytest.mark.slow
def test_an_edit_to_an_outside_source_renders_its_scenes_again(bars):
    bars.run("samebits", "pins", "accept", "--new")
    with (bars.root.parent / "packages" / "samebits_bars.py").open("a") as module:
        module.write("# a later release\n")
    assert "render counts: the engine's source changed" in bars.run("samebits", "pins", "check")


@pytest.mark.slow
def test_an_outside_source_runs_from_the_command_line_and_from_python(bars):
    scene = "docs_scenes/counts.toml"
    result = json.loads(bars.run("samebits", "run", scene, "--json", "--png", "bars.png"))
    assert (result["measures"], heights(bars.root / "bars.png")) == ({"total": 6}, [10, 20, 30])
    program = (
        f"import samebits; w = samebits.load({scene!r}); print(w.hash, w.picture(width=90).size)"
    )
    assert bars.run("python", "-c", program) == f"{result['hash']} (90, 45)\n"
    assert "does not step" in bars.run("samebits", "run", scene, "--gens", "1", status=2)
    assert "is a still" in bars.run("samebits", "run", scene, "--mp4", "a.mp4", status=2)
    bars.write("docs_scenes/paper.toml", SCENE + 'print = { width = "2in" }')
    bars.run("samebits", "run", "docs_scenes/paper.toml", "--svg", "a.svg", "--pdf", "a.pdf")
    bars.run("samebits", "verify", "a.svg", "a.pdf")
    assert 'width="144pt"' in bars.read("a.svg")
    page = pypdf.PdfReader(bars.root / "a.pdf").pages[0]
    assert (page.mediabox.width, page.images[0].image.size) == (144, (60, 30))
    assert "file" in json.loads(bars.run("samebits", "schema"))["$defs"]["Bars"]["properties"]
    for keys, message in {
        "[[commands]]\nstep = 1": "a scene with [bars] does not step, so it has no commands",
        "[tiling]\nsize = [2, 2]": "tiling is for automata, and this scene has a [bars]",
        '[model]\nname = "a:B"': "give one of [bars] and [model], not several",
    }.items():
        bars.write("other.toml", SCENE + keys)
        assert message in bars.run("samebits", "run", "other.toml", status=2)
    bars.write("data/counts.txt", "one\n")
    assert "give one whole number" in bars.run("samebits", "run", scene, status=2)


def test_a_sweep_over_an_outside_source_may_read_a_file_for_each_arm(bars):
    (bars.root.parent / "packages" / "numba.py").unlink()  # a sweep's hashes are compiled
    bars.write("data/more.txt", "7\n8\n")
    vary = '{ key = "bars.file", values = ["data/counts.txt", "data/more.txt"] }'
    bars.write("sweep.toml", f'[bars]\nfile = "data/counts.txt"\n[sweep]\nvary = [{vary}]\n')
    measures = json.loads(bars.run("samebits", "run", "sweep.toml", "--json"))["measures"]
    assert sorted(measures.values()) == [6, 15]
