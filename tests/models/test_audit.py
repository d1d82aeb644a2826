import json
from pathlib import Path

import pytest

from tests.support import ROOT, cli

LEAKS = {
    "a set kept between runs": (
        {"top": "SEEN = set()", "step": "self.x += self.time in SEEN; SEEN.add(self.time)"},
        ("a second run in one process", 3, "SEEN = set()"),
    ),
    "a field not reset": (
        {"members": "charge = 0", "step": "Walker.charge += 1; self.x += self.charge"},
        ("a second run in one process", 3, "charge = 0"),
    ),
    "a cache from another seed": (
        {"top": "GENES = {}", "start": "self.x = GENES.setdefault(0, self.moves.uniform())"},
        ("a run after another seed", 0, "GENES = {}"),
    ),
    "a file in the home folder": (
        {"step": "f = Path.home() / 'save'; self.x += float(f.read_text()) if f.exists() else 0"},
        ("another home", 3, "Path.home"),
    ),
    "a set of strings": (
        {"step": "self.x += [len(w) for w in {'a', 'bb', 'ccc', 'dddd', 'eeeee'}][0]"},
        ("hash seed", 3, "eeeee"),
    ),
    "hash() as a seed": (
        {"start": "self.moves = np.random.default_rng(abs(hash('walker')))"},
        ("hash seed", 1, "hash("),
    ),
    "global random state": ({"step": "self.x += np.random.rand()"}, ("a fresh process", 3, "rand")),
    "the clock": ({"step": "self.x += time.time()"}, ("a fresh process", 3, "time.time()")),
    "the date": (
        {"top": "from datetime import date", "step": "self.x += date.today().year"},
        ("another day", 3, "today"),
    ),
    "np.exp": ({"step": "self.x = np.exp(self.x / 9)"}, ("another maths library", 3, "np.exp")),
}
MARKS = {"a set kept between runs": (), "a set of strings": pytest.mark.slow}
MARKS["np.exp"] = pytest.mark.slow


def audit(path, status):
    return json.loads(cli("audit", path, "--json", status=status).stdout)


@pytest.mark.parametrize(
    "leak", [pytest.param(k, marks=MARKS.get(k, pytest.mark.thorough)) for k in LEAKS]
)
def test_a_planted_leak_is_caught_and_located(folder, monkeypatch, leak):
    from samebits.installation import cache_folder

    gaps, (variation, step, line) = LEAKS[leak]
    monkeypatch.setenv("SAMEBITS_CACHE", str(cache_folder()))
    monkeypatch.setenv("HOME", str(folder.root))
    Path("save").write_text("5")
    folder.plant(**gaps)
    found = audit("scene.toml", 1)["finding"]
    assert found["variation"].startswith(variation)
    assert (found["step"], found["field"]) == (step, "state.walker.x")
    assert found["suspects"][0].startswith(folder.line_of(line) + ":")


@pytest.mark.thorough
@pytest.mark.parametrize("name", ["foraging/chase", "kalman/track", "warehouse/floor"])
def test_the_examples_are_clean(name):
    lines = cli("audit", ROOT / "docs_scenes" / f"{name}.toml", "--steps", 210).stdout.splitlines()
    assert lines[0] == "IDENTICAL"
    assert "hash seed 3" in lines[1]
    assert not any("worth a look" in line or "not tried" in line for line in lines)


@pytest.mark.thorough
def test_tolerances_do_not_excuse_a_last_bit_that_grows(folder):
    step = "self.x = (np.exp(self.x) * 1e9) % 1"
    folder.plant(members="tolerances = {}", step=step)
    found = audit("scene.toml", 1)["finding"]
    assert (found["variation"], found["field"]) == ("another maths library", "measures.x")


@pytest.mark.thorough
def test_a_leak_in_a_later_arm_is_caught(folder):
    folder.plant(step="self.x += np.random.rand() * (self.stride == 2)")
    with Path("scene.toml").open("a") as scene:
        scene.write("[sweep]\nvary = [{ key = 'stride', values = [1, 2] }]")
    found = audit("scene.toml", 1)["finding"]
    assert (found["run"], found["step"]) == ("stride = 2", 3)
    assert "does not repeat" in cli("sweep", "scene.toml", status=2).output


def test_a_model_that_fails_is_bad_input(folder):
    folder.plant(step="1 / 0")
    assert "in step 3: ZeroDivisionError" in cli("audit", "scene.toml", status=2).output


def test_calls_are_found_under_any_name_and_streams_are_not_suspect(folder):
    from samebits.models.library import Library
    from samebits.models.suspects import in_source

    top = "from math import exp as e; import numpy.random as r; from samebits.models import maths"
    step = "random = self.moves; random.normal(); maths.exp(1); e(1); r.seed(1); self.x ** 1.5"
    folder.plant(top=top, step=step + "; sorted({1}); math.sqrt(2); self.x ** 2")
    found = in_source(Library(folder.root).code("walker:Walker"))
    expected = [("libm", "e"), ("libm", "self.x ** 1.5"), ("random", "r.seed")]
    assert sorted((each.kind, each.what) for each in found) == expected
