"""A script in the sandbox: what it may do, how it fails, and what makes it run again."""

import json
import os
import subprocess
import sys

import pytest

import samebits
from samebits.base.errors import InputError
from samebits.book import checking, publishing
from samebits.book.book import Book
from tests.book.cache.test_keys import COUNTER, MODEL
from tests.support import ROOT, cli

LINE = "plt.plot([1, 2, 3])\n"


def test_it_runs_as_python_would_run_it_and_its_output_goes_to_a_log(scripts, capfd):
    scripts.write("scripts/helper.py", "X = 4")
    body = """
        import os, sys, subprocess, helper, matplotlib
        matplotlib.use("TkAgg")
        if __name__ == "__main__":
            print("from Python")
            subprocess.run(["echo", "from a child"])
            samebits.record(x=helper.X, words=" ".join(sys.argv), seed=samebits.seed())
            samebits.record(here=os.path.relpath(__file__), bins=samebits.parameters()["bins"])
            sys.exit(0)
    """
    scripts.program(body, top="seed = 9", arguments=["--fast"], rest="parameters = { bins = 20 }")
    render = scripts.render()
    assert render.measures == {"x": 4, "seed": 9, "bins": 20}
    here = os.path.join("scripts", "x.py")  # noqa: PTH118
    assert render.recorded.texts == {"words": "scripts/x.py --fast", "here": here}
    log = (scripts.root / ".samebits/logs/x.log").read_text()
    assert sorted(log.splitlines()) == ["from Python", "from a child"]
    assert "from" not in "".join(capfd.readouterr())


@pytest.mark.parametrize(
    ("body", "words"),
    [
        (
            "print('so far')\n1 / 0",
            "x.py:5: ZeroDivisionError: division by zero\n    it printed: so",
        ),
        ("def", "deep/er/x.py:4: SyntaxError"),
        ("raise SystemExit('no data')", "deep/er/x.py:4: SystemExit: no data"),
        ("plt.plot([1], [1, 2])", "deep/er/x.py:4: ValueError"),
        ("plt.title('$\\\\nosuch$')", "ValueError"),
        ("samebits.record(x=np.nan)", "x.py:4: record(x=...): a number must be finite"),
        ("open('v.txt').read()", 'Put this in its [program]: inputs = ["v.txt"]'),
        ("samebits.result('y')", 'Add "scene:y" to the scene\'s inputs'),
        ("import os; os._exit(0)", "x.py:4: the code ended its process"),
        ("plt.subplots(); plt.savefig('a.png'); open('a.png')", "savefig writes only to an open"),
        ("open('x.py')", 'put this in [program]: folder = "deep/er"'),
        ("import _io; _io.open('a.txt', 'w')", "a.txt cannot be written this way"),
        ("pass", "no matplotlib figure, and gives nothing to samebits.record"),
    ],
)
def test_a_failure_names_the_scripts_line(scripts, body, words):
    scripts.write("v.txt", 1)
    scripts.program(body, file="deep/er/x.py")
    assert words in scripts.check().broken


@pytest.mark.parametrize(
    ("value", "suspect"),
    [
        pytest.param(
            "np.random.rand()", "np.random.rand is random, and has no seed", marks=pytest.mark.slow
        ),
        ("np.random.default_rng().random()", "np.random.default_rng is random"),
        ("random.random()", "random.random is random"),
        ("time.time() % 1000", "time.time reads the clock"),
    ],
)
def test_an_unseeded_script_is_refused_and_the_audit_finds_the_line(scripts, value, suspect):
    scripts.program(f"import random, time\nplt.plot([0, {value}])")
    assert "does not repeat" in scripts.check().broken
    if "rand()" in value:
        output = cli("audit", str(scripts.root / "docs_scenes/x.toml"), status=1).output
        assert f"scripts/x.py:5: {suspect}" in output


@pytest.mark.slow
def test_the_audit_passes_a_seeded_script_and_names_seaborns_bootstrap(scripts):
    scene = str(scripts.root / "docs_scenes/x.toml")
    scripts.program("np.random.seed(1)\nplt.plot(np.exp(np.random.rand(9)))")
    report = json.loads(cli("audit", scene, "--json").output)
    assert (report["identical"], report["suspects"]) == (True, [])
    scripts.program("import seaborn as sns\nsns.barplot(x=[0] * 30, y=np.sqrt(np.arange(30)))")
    assert "x.py:5: sns.barplot is random" in cli("audit", scene, status=1).output


@pytest.mark.parametrize("file", ["scripts/x.py", "x.py"])
def test_what_it_reads_makes_it_run_again_and_nothing_else_does(scripts, file):
    beside = file.replace("x.py", "{}")
    scripts.write(beside.format("helper.py"), "X = 1")
    scripts.write("data/v.txt", 10)
    body = "import helper\nsamebits.record(x=helper.X + int(np.loadtxt('data/v.txt')))"
    scripts.program(body, file=file, inputs=["data/v.txt"])
    assert scripts.render().measures == {"x": 11}
    scripts.write(beside.format("other.py"), "")
    scripts.program(body, file=file, inputs=["data/v.txt"], rest="[figure]\ncaption = 'New.'")
    assert (scripts.render().measures, scripts.said) == ({"x": 11}, [])
    scripts.write(beside.format("helper.py"), "X = 2")
    assert scripts.render().measures == {"x": 12}
    scripts.write("data/v.txt", 20)
    assert scripts.render().measures == {"x": 22}


def test_a_matplotlibrc_in_the_root_applies_from_when_it_is_made(scripts):
    scripts.program(LINE)
    assert scripts.render().size == (960, 720)
    scripts.write("matplotlibrc", "figure.figsize: 2, 1")
    assert scripts.render().size == (300, 150)


def test_claims_take_numbers_texts_cells_and_columns(scripts):
    body = "samebits.record(g=9.8, best='cubic', t={'k': ['a', 'b'], 'm': [1.0, 3.0]})"
    true = '"g" = [9.7, 9.9], best = "cubic", "t.m.a" = 1, "t.m[-1]" = 3, "t.m" = [0, 4]'
    scripts.program(body, rest=f"[claims]\nmeasures = {{ {true} }}")
    assert scripts.check().false_claims == []
    false = 'best = "linear", "t.m" = [0, 2], "t.m.c" = 1, "t.k.a" = [0, 1]'
    scripts.program(body, rest=f"[claims]\nmeasures = {{ {false} }}")
    first, second, third, fourth = scripts.check().false_claims
    assert first == "the scene claims that best is linear, and it is cubic"
    assert second.endswith("t.m is from 0.0 to 2.0, and one of its cells is 3.0")
    assert "'t.m.c', and there is none" in third
    assert fourth.endswith("and it is a")


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"program": {"file": "../x.py"}}, "inside the book"),
        ({"program": {"file": "/x.py"}}, "inside the book"),
        ({"program": {"file": "x.py", "folder": ".."}}, "folder inside the book"),
        ({"program": {"file": "x.R"}}, "give a .py file"),
        ({"program": {"file": "scripts/xx.py"}}, "Did you mean 'scripts/x.py'"),
        ({"program": {"file": "x.py", "inputs": ["scene:"]}}, "names no scene"),
        ({"program": {"file": "x.py"}, "commands": [{"step": 1}]}, "does not step"),
        ({"program": {"file": "x.py"}, "figure": {"palette": "night"}}, "not for a program"),
        ({"program": {"file": "x.py"}, "figure": {"animation": {"ms": 70}}}, "animation.ms"),
    ],
)
def test_bad_scenes_are_refused_with_the_cause(scripts, monkeypatch, keys, words):
    scripts.program(LINE)
    monkeypatch.chdir(scripts.root)
    with pytest.raises(InputError, match=words):
        samebits.load(keys)


@pytest.mark.slow
def test_from_python_and_the_command_line_and_by_itself(scripts, monkeypatch):
    scripts.program(LINE + "samebits.record(n=samebits.parameters().get('n', 1))\nplt.show()")
    monkeypatch.chdir(scripts.root)
    world = samebits.load({"program": {"file": "scripts\\x.py", "parameters": {"n": 5}}})
    assert (world.measures, world.picture().size) == ({"n": 5}, (960, 720))
    assert world.picture(width=80).size == (80, 60)
    with (scripts.root / "docs_scenes/x.toml").open("a") as scene:
        scene.write("[outputs.1]\ncaption = 'A line.'")
    cli("run", "docs_scenes/x.toml", "--png", "out.png", "--save", "out.json", "--toml", "out.toml")
    for picture in ("out.png", "out.json", scripts.check().pictures["png"]):
        assert ": ok" in cli("verify", str(picture)).output
    variables = os.environ | {"MPLBACKEND": "agg", "PYTHONPATH": str(ROOT / "engine")}
    subprocess.run([sys.executable, "scripts/x.py"], env=variables, check=True)
    scripts.program(LINE.replace("3", "4") + "samebits.record(n=1)")
    assert "not as recorded" in cli("verify", "out.png", status=1).output


def test_a_sweep_over_a_programs_parameter_and_seed(scripts):
    scripts.write("scripts/state.py", "calls = []")
    body = """
        import state
        state.calls.append(1)
        samebits.record(y=samebits.parameters()["a"] * samebits.seed() * len(state.calls))
    """
    sweep = '[sweep]\nreplications = 3\nvary = [{ key = "a", values = [1, 10] }]'
    scripts.program(body, rest=sweep)
    table = scripts.render().recorded.tables["means"]
    assert (table["a"], table["y"]) == ([1, 10], [1, 10])


def test_a_script_may_use_the_models_streams_and_maths(scripts):
    from samebits.models import Streams

    body = """
        from samebits.models import Streams, maths
        samebits.record(x=Streams(samebits.seed())["a"].normal(), e=maths.exp(0.0))
    """
    scripts.program(body, top="seed = 4")
    assert scripts.render().measures == {"x": Streams(4)["a"].normal(), "e": 1}


def test_a_pinned_script_that_loses_its_seed_is_refused(scripts):
    scripts.program("samebits.record(v=np.random.default_rng(1).random())")
    scripts.accept()
    scripts.program("samebits.record(v=np.random.default_rng().random())")
    assert "does not repeat" in scripts.check().broken


def test_drift_names_what_was_edited(scripts):
    scripts.program("samebits.record(v=1)", "first")
    body = "samebits.record(v=samebits.result('first')['v'] + {})"
    scripts.program(body.format(0), inputs=["scene:first"])
    scripts.accept()
    scripts.program(body.format("0 * 1"), inputs=["scene:first"])
    assert scripts.check().errors == []
    scripts.program(body.format(1), inputs=["scene:first"])
    assert scripts.check().drift.text.startswith("its code has changed, and ")
    scripts.accept()
    scripts.program("samebits.record(v=2)", "first")
    assert scripts.check().drift.text.startswith("the data that it reads has changed, and ")


def test_the_files_of_a_table_go_with_its_scene_and_the_users_stay(scripts):
    def publish():
        book = Book(scripts.root)
        publishing.publish(book, checking.check_figures(book))
        return sorted(path.name for path in book.figures.iterdir())

    scripts.program("samebits.record(t=[1])")
    scripts.accept()
    scripts.write("figures/mine.csv", "1")
    assert publish() == ["mine.csv", "x.t.csv"]
    (scripts.root / "docs_scenes/x.toml").unlink()
    assert publish() == ["mine.csv"]


def test_what_it_writes_in_the_book_can_be_read_back_and_reaches_nothing(scripts):
    scripts.write("docs/kept.html", "as it was")
    body = """
        import os, pathlib, shutil, pandas
        from matplotlib.backends.backend_pdf import PdfPages
        shutil.rmtree("docs")
        os.makedirs("docs")
        os.remove("docs/kept.html")
        os.rename("scripts/x.py", "moved.py")
        pandas.DataFrame({"g": [9.81]}).to_html("docs/kept.html")
        plt.imsave("docs/a.png", np.eye(3))
        with PdfPages("docs/a.pdf") as pages:
            pages.savefig(plt.subplots()[0])
        np.savetxt("first.txt", [7])
        pathlib.Path("empty.txt").touch()
        os.replace("first.txt", "second.txt")
        shutil.copy2("second.txt", "docs/third.txt")
        os.remove("second.txt")
        samebits.record(v=np.loadtxt("docs/third.txt"), left=os.path.exists("second.txt"))
        samebits.record(size=plt.imread("docs/a.png").shape[0])
    """
    scripts.program(body)
    assert scripts.render().measures == {"v": 7, "left": 0, "size": 3}
    assert [path.read_text() for path in (scripts.root / "docs").iterdir()] == ["as it was"]
    assert not list(scripts.root.glob("*.[tp]*"))
    assert (scripts.root / "scripts/x.py").exists()


@pytest.mark.slow
def test_what_numba_compiled_from_old_data_is_not_used(scripts):
    scripts.write("scripts/fast.py", "import numba\nV = int(open('v').read())\n")
    with (scripts.root / "scripts/fast.py").open("a") as module:
        module.write("@numba.njit(cache=True)\ndef v(): return V")
    scripts.program("import fast; samebits.record(v=fast.v())", inputs=["v"])
    scripts.write("v", 1)
    subprocess.run([sys.executable, "scripts/x.py"], cwd=scripts.root, check=True)
    scripts.write("v", 2)
    assert scripts.render().measures == {"v": 2}
    scripts.write("models/counter.py", COUNTER)
    scripts.write("docs_scenes/model.toml", MODEL + "[figure]\nplot = {}")
    scripts.render("model")  # after which workers start with numba loaded
    scripts.write("v", 3)
    assert scripts.render().measures == {"v": 3}
