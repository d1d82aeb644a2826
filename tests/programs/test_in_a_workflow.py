"""Programs through Snakemake, where numba cannot be imported; and warm builds of them."""

import os
import random
import re
import shutil
from contextlib import suppress
from itertools import groupby

import pytest
from hypothesis import settings

from samebits.base.errors import InputError, MismatchError
from tests.book.bench import Bench, rendered
from tests.book.cache.test_warm_equals_clean import outcome
from tests.book.workflow.test_workflow import ON_CLUSTER, add_rules, copying
from tests.support import ROOT

FIRST = "samebits.record(t={'v': [int(open('made.txt').read())]})"
SECOND = "plt.plot(samebits.result('first')['t']['v']); plt.figure('more'); plt.plot([1])"


@pytest.fixture
def book(scripts, tmp_path):
    scripts.program(FIRST, "first", top="freeze = true", inputs=["made.txt"])
    scripts.program(SECOND, "second", inputs=["scene:first"], rest="[figure]\nalt = 'A dot.'")
    bench = Bench(scripts.root)
    (stubs := tmp_path / "stubs").mkdir()
    (stubs / "numba.py").write_text("open(__file__ + '.imported', 'w').close()")
    bench.environment["PYTHONPATH"] = f"{stubs}{os.pathsep}{ROOT / 'engine'}"
    shutil.copy(ROOT / "Snakefile", bench.root)
    shutil.copytree(ROOT / "profiles", bench.root / "profiles")
    add_rules(bench, copying("make", "raw.txt", "made.txt"))
    for name in ("raw.txt", "made.txt"):
        bench.write(name, "1")
    bench.run("samebits", "pins", "accept", "first", "second")
    yield bench
    assert not (stubs / "numba.py.imported").exists()


@pytest.mark.slow
def test_a_clone_builds_each_file_as_a_target_and_thaws_on_request(book):
    shutil.rmtree(book.root / ".samebits")
    (book.root / "made.txt").unlink()
    assert rendered(book.run("snakemake", "figures/second.more.png")) == ["second"]
    book.run("snakemake", "figures/first.t.csv")
    assert book.read("figures/first.t.csv").split() == ["v", "1"]
    book.write("docs/index.md", "![](scene:second)")
    book.write("mkdocs.yml", "site_name: Test\nplugins: [samebits]\n")
    assert rendered(book.run("snakemake")) == []
    for _ in range(2):
        assert "first" in rendered(book.run("snakemake", "figures", "--config", "thaw=true"))
    book.write("raw.txt", "2")
    assert "first: the data that it reads has changed" in book.build(status=1)
    assert book.contents("figures") == {}


@pytest.mark.slow
def test_on_a_cluster_a_scene_waits_for_the_scenes_that_it_takes(book):
    book.edit("docs_scenes/first.toml", "freeze = true", "")
    shutil.rmtree(book.root / ".samebits")
    output = book.run("snakemake", "figures", *ON_CLUSTER)
    events = re.findall(
        r"^(Job \d+: render \w+|Finished jobid: \d+ \(Rule: samebits_render)", output, re.M
    )
    events = [event for event, _ in groupby(event.split()[-1] for event in events)]
    assert events == [
        "first",
        "samebits_render",
        "second",
        "samebits_render",
    ]


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(max(settings().max_examples // 60, 1)))
def test_a_warm_build_of_feeding_and_frozen_scenes_equals_a_clean_one(scripts, tmp_path, seed):
    choice = random.Random(seed if settings().derandomize else None)

    def edit_scene(name, body, inputs):
        top = choice.choice(["", "freeze = true"])
        scripts.program(body.format(choice.randrange(2)), name, top=top, inputs=inputs)

    def accept():
        with suppress(InputError, MismatchError):
            scripts.accept(choice.choice("ab*"))

    def damage():
        paths = [*scripts.root.glob(".samebits/*/*/*"), *scripts.root.glob("pins/frozen/*/*")]
        for path in choice.sample(sorted(paths), len(paths) // 2):
            path.write_bytes(path.read_bytes().replace(b"1", b"2"))

    first = "import helper; samebits.record(t=[helper.X, int(open('v').read()), {}])"
    second = "samebits.record(sum=samebits.result('a')['t'].sum() + {})"
    edits = [
        lambda: edit_scene("a", first, ["v"]),
        lambda: edit_scene("b", second, ["scene:a"]),
        lambda: scripts.write("v", choice.choice([0, 1, 1, "bad"])),
        lambda: scripts.write("scripts/helper.py", f"X = {choice.randrange(2)}"),
    ]
    for edit in edits:
        edit()
    for edit in choice.sample([*edits, accept, accept, damage] * 5, 35):
        edit()
        shutil.rmtree(clean := tmp_path / "clean", ignore_errors=True)
        shutil.copytree(scripts.root, clean)
        for made in (".samebits", "figures"):
            shutil.rmtree(clean / made, ignore_errors=True)
        assert outcome(scripts.root) == outcome(clean)
