import json
from pathlib import Path

import numpy as np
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
LEAKS |= {
    "a function imported by name": (
        {"top": "from math import *", "step": "self.x = exp(self.x / 9)"},
        ("another maths library", 3, None),
    ),
    "the time of day": (
        {"top": "from datetime import datetime", "step": "self.x += datetime.now().year"},
        ("another day", 3, "now()"),
    ),
}
MORE_OF_A_KIND = "a field not reset", "hash() as a seed", "the clock"


def audit(path, status):
    return json.loads(cli("audit", path, "--json", status=status).stdout)


@pytest.mark.slow
@pytest.mark.parametrize(
    "leak", [pytest.param(k, marks=[pytest.mark.thorough] * (k in MORE_OF_A_KIND)) for k in LEAKS]
)
def test_a_planted_leak_is_caught_and_located(folder, monkeypatch, leak):
    from samebits.base.installation import cache_folder

    gaps, (variation, step, line) = LEAKS[leak]
    monkeypatch.setenv("SAMEBITS_CACHE", str(cache_folder()))
    monkeypatch.setenv("HOME", str(folder.root))
    Path("save").write_text("5")
    folder.plant(**gaps)
    found = audit("scene.toml", 1)["finding"]
    assert found["variation"].startswith(variation)
    assert (found["step"], found["field"]) == (step, "state.walker.x")
    assert not line or found["suspects"][0].startswith(folder.line_of(line) + ":")


@pytest.mark.sample(3, rest="thorough")
@pytest.mark.slow
@pytest.mark.parametrize("name", ["foraging/chase", "kalman/track", "warehouse/floor"])
def test_the_examples_are_clean(name):
    lines = cli("audit", ROOT / "docs_scenes" / f"{name}.toml", "--steps", 210).stdout.splitlines()
    assert lines[0] == "IDENTICAL"
    assert "hash seed 3" in lines[1]
    assert not any("worth a look" in line or "not tried" in line for line in lines)


@pytest.mark.slow
def test_tolerances_do_not_excuse_a_last_bit_that_grows(folder):
    step = "self.x = (np.exp(self.x) * 1e9) % 1"
    folder.plant(members="tolerances = {}", step=step)
    found = audit("scene.toml", 1)["finding"]
    assert (found["variation"], found["field"]) == ("another maths library", "measures.x")


@pytest.mark.slow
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
    from samebits.audit.determinism_lint import find_suspects
    from samebits.scenes.code.discovery import read_code

    top = "from math import exp as e; import numpy.random as r; from samebits.models import maths"
    step = "random = self.moves; random.normal(); maths.exp(1); e(1); r.seed(1); self.x ** 1.5"
    folder.plant(top=top, step=step + "; sorted({1}); math.sqrt(2); self.x ** 2; 2**.5; 2**n")
    found = find_suspects(read_code("walker:Walker", folder.root, with_data=True))
    expected = [
        ("libm", "2 ** 0.5"),
        ("libm", "e"),
        ("libm", "self.x ** 1.5"),
        ("random", "r.seed"),
    ]
    assert sorted((each.kind, each.what) for each in found) == expected


@pytest.mark.slow
def test_a_sort_with_ties_is_named_and_floats_are_not_blamed(folder):
    if "X86_V3" not in np.show_config(mode="dicts")["SIMD Extensions"]["found"]:
        pytest.skip("numpy has only one way to sort on this processor")
    step = "self.x += float((np.arange(40) % 3).argsort({})[:9].sum())"
    folder.plant(step=step.format(""))
    found = audit("scene.toml", 1)["finding"]
    assert found["cause"] == "ties in a sort that is not stable"
    assert found["suspects"][0].startswith(folder.line_of("argsort") + ":")
    folder.plant(step=step.format("kind='stable'"))
    assert audit("scene.toml", 0)["suspects"] == []


@pytest.mark.slow
def test_no_false_alarm_when_kernels_are_compiled_during_the_audit(folder, monkeypatch):
    monkeypatch.setenv("SAMEBITS_CACHE", str(folder.root / "cache"))
    top = "import numba\n@numba.njit\ndef grown(x): return np.floor(np.exp(x))"
    folder.plant(top=top, step="self.x += self.moves.exponential() + grown(1.0)")
    report = audit("scene.toml", 0)
    assert (report["identical"], report["untried"]) == (True, [])


@pytest.mark.slow
def test_no_false_alarm_from_libraries_or_declared_inputs(folder, monkeypatch):
    monkeypatch.setenv("SCALE", "2")
    Path("days.csv").write_text("day,n\n2020-01-02,3\n")
    declared = 'Walker"\ninputs = ["days.csv"]\nenvironment = ["SCALE"]'
    Path("scene.toml").write_text(Path("scene.toml").read_text().replace('Walker"', declared))
    start = (
        "import pandas; days = pandas.read_csv('days.csv', parse_dates=['day']); "
        "assert isinstance(days.day[0], datetime); "
        "self.x = float(days.n.sum() * int(os.getenv('SCALE')))"
    )
    folder.plant(top="from datetime import datetime", start=start)
    report = audit("scene.toml", 0)
    assert (report["identical"], report["untried"], report["suspects"]) == (True, [], [])
