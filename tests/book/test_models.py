import re

import pytest

from tests.book.bench import rendered
from tests.models.walker import SCENE, source

ACCEPT = ("samebits", "pins", "accept")


@pytest.fixture
def book(book):
    book.write("models/walker.py", source())
    book.write("docs_scenes/walk.toml", SCENE)
    return book


@pytest.mark.slow
def test_the_source_is_in_the_key_and_a_change_needs_a_version(book):
    book.run(*ACCEPT, "walk")
    book.edit("models/walker.py", "import numpy", "import  numpy")
    assert rendered(book.build()) == ["walk"]
    book.edit("models/walker.py", "pass", "self.x += 1")
    assert "between generations 2 and 4" in book.build(status=1)
    book.edit("docs_scenes/walk.toml", "seed = 7", "seed = 8")
    assert "must first be raised above 1" in book.run(*ACCEPT, "walk", status=1)
    book.edit("models/walker.py", "version = 1", "version = 2")
    assert "accepted walk" in book.run(*ACCEPT, "walk")


@pytest.mark.slow
def test_the_gate_checks_locks_and_a_model_must_repeat(book):
    book.run(*ACCEPT, "walk")
    book.run("samebits", "pins", "lock", "walker:Walker")
    book.build()
    leak = "self.x += time.time() * (self.time > 8)"
    book.write("models/walker.py", source(members="tolerances = {}", step=leak))
    book.edit("docs_scenes/walk.toml", "width = 40", "width = 40\nanimation = { frames = 3 }")
    output = book.build(status=1)
    assert ("models/walker.py has changed" in output, rendered(output)) == (True, [])
    book.run("samebits", "pins", "lock", "walker:Walker")
    assert "does not repeat" in book.run(*ACCEPT, "walk", status=2)


@pytest.mark.thorough
def test_a_failure_is_not_remembered(book):
    book.write("models/walker.py", source(step="os.environ['NEEDED']"))
    assert "KeyError" in book.run(*ACCEPT, "walk", status=2)
    book.environment["NEEDED"] = "1"
    book.run(*ACCEPT, "walk")


@pytest.mark.slow
def test_a_figure_with_tolerances_passes_within_them_and_says_so(book):
    book.write("models/walker.py", source(members="tolerances = {}"))
    book.write("docs/index.md", "![](scene:walk)\n\nAfter {scene:walk time} steps.\n")
    book.run(*ACCEPT, "walk")
    book.edit("models/walker.py", "pass", "self.x += 1e-12")
    book.run("snakemake")
    page = book.read("site/index.html")
    assert "1e-9 relative plus 1e-9 absolute" in page
    assert "After 8 steps" in page
    assert "--expect" not in page
    book.edit("models/walker.py", "1e-12", "1e-7")
    assert "past its tolerance" in book.build(status=1)


@pytest.mark.slow
def test_a_big_sweep_fans_out_and_equals_one_run(book):
    sweep = "[sweep]\nreplications = 50\nvary = [{ key = 'stride', range = [1, 3] }]\n"
    book.write("docs_scenes/walk.toml", SCENE.replace("40", "400") + sweep)
    output = book.build(status=1)
    assert sorted(re.findall(r"^Job \d+: run part (\d)", output, re.M)) == ["0", "1", "2"]
    book.run(*ACCEPT, "walk")
    assert "run part" not in book.build()
    hashed = re.search(r'8 = "(\w+)"', book.read("pins/figures/walk.toml"))[1]
    book.run("samebits", "run", "docs_scenes/walk.toml", "--expect", hashed)
