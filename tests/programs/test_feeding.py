"""Scenes that take the results of other scenes."""

import shutil

import pytest

import samebits
from samebits.book import checking
from samebits.book.book import Book
from tests.book.cache.test_keys import COUNTER, MODEL, SOUP

FIRST = "samebits.record(v=int(open('v.txt').read()), a=np.eye(2))"
TAKES = "r = samebits.result('{0}'); samebits.record(v=r['v'] + 1)"


@pytest.fixture
def chain(scripts):
    scripts.write("v.txt", 1)
    scripts.program(FIRST, "first", inputs=["v.txt"])
    scripts.program(TAKES.format("first"), "second", inputs=["scene:first"])
    scripts.program(TAKES.format("second"), inputs=[" Scene: second"])
    return scripts


@pytest.mark.slow
def test_a_change_anywhere_upstream_reaches_the_end_of_a_chain(chain):
    assert chain.render().measures == {"v": 3}
    chain.program(FIRST, "first", top="title = 'New'", inputs=["v.txt"])
    assert (chain.render().measures, chain.said) == ({"v": 3}, [])
    chain.write("v.txt", 5)
    assert (chain.render().measures, chain.said) == ({"v": 7}, ["render x: v.txt changed"])
    chain.program("samebits.record(v=10)", "first")
    assert chain.render().measures == {"v": 12}
    assert chain.said == ["render x: a scene among its inputs changed"]
    chain.program("1 / 0", "first")
    assert "scene:first: scripts/first.py:4: ZeroDivisionError" in chain.check().broken
    chain.program("samebits.record(v=10)", "first")
    assert chain.render().measures == {"v": 12}


def test_outside_a_build(chain, monkeypatch):
    monkeypatch.chdir(chain.root)
    assert samebits.load("docs_scenes/x.toml").measures == {"v": 3}
    monkeypatch.chdir("scripts")
    assert samebits.result("first")["a"].tolist() == [[1, 0], [0, 1]]


def test_a_cycle_and_a_missing_scene_are_named(chain):
    chain.program(FIRST, "first", inputs=["scene:x"])
    assert "x -> second -> first -> x" in chain.check().broken
    assert "second -> first -> x -> second" in chain.check("second").broken
    chain.program(FIRST, "first", inputs=["scene:secnd"])
    assert "Did you mean 'second'?" in chain.check().broken


@pytest.mark.slow
def test_one_sweep_runs_once_for_several_plots(scripts):
    marks = scripts.root / "marks"
    noting = COUNTER.replace('os.write(2, b"<started>")', f"open({str(marks)!r}, 'a').write('x')")
    scripts.write("models/counter.py", noting)
    sweep = '[sweep]\nreplications = 2\nvary = [{ key = "rate", values = [1, 3] }]\n'
    scripts.write("docs_scenes/runs.toml", MODEL + sweep)
    scripts.render("runs")
    alone = marks.read_text()
    marks.unlink()
    shutil.rmtree(scripts.root / ".samebits")
    for table in ("means", "runs"):
        body = f"samebits.record(sum=samebits.result('runs')['{table}']['total'].sum())"
        scripts.program(body, f"of-{table}", inputs=["scene:runs"])
    means, runs, _ = checking.check_figures(Book(scripts.root))
    assert (means.render.measures, runs.render.measures) == ({"sum": 6 + 18}, {"sum": 2 * 24})
    assert marks.read_text() == alone


def test_automata_feed_programs_and_programs_feed_models(scripts):
    scripts.write("docs_scenes/soup.toml", SOUP)
    body = "samebits.record(v=samebits.result('soup')['population'])"
    scripts.program(body, inputs=["scene:soup"])
    taking = COUNTER.replace("= 0, rate", "= __import__('samebits').result('x')['v'], 0")
    scripts.write("models/counter.py", taking)
    scene = MODEL.replace("[[", 'inputs = ["scene:x"]\n[[') + "[figure]\nplot = {}"
    scripts.write("docs_scenes/model.toml", scene)
    population = samebits.load(scripts.root / "docs_scenes/soup.toml").population
    assert scripts.render("model").measures["total"] == population > 0
