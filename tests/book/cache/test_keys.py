"""What each key of the cache covers: running and drawing apart, and only the code that is used."""

import sys
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import pytest

from samebits.base import installation
from samebits.book import checking
from samebits.book.book import Book
from samebits.book.cache import renders, runs

COUNTER = """\
import os

class Counter:
    version = 1

    def __init__(self, streams, rate=1, a=0):
        os.write(2, b"<started>")
        self.total, self.rate = 0, rate

    def step(self):
        self.total += self.rate

    def state(self):
        return self.total

    def measures(self):
        return {"total": self.total, "twice": 2 * self.total}
"""
STEPS = "[[commands]]\nstep = 6\n"
MODEL = '[model]\nname = "counter:Counter"\n' + STEPS
SOUP = '[tiling]\nsize = [12, 10]\n[[automata]]\nrule = "Life"\nstart = { random = 0.4 }\n' + STEPS
SWEEP = '[sweep]\nreplications = 2\nvary = [{ key = "seed", values = [1, 2, 3] }]\n'
PLOT = "[figure]\nwidth = 300\nplot = { every = 2 }\n"


def write_book(root, scene):
    for name, text in {"models/counter.py": COUNTER, "docs_scenes/x.toml": scene}.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    return Book(root)


def render(root, scene):
    [verdict] = checking.check_figures(write_book(root, scene))
    assert verdict.errors == ["it has no pin"]
    return verdict.render, {kind: path.read_bytes() for kind, path in verdict.pictures.items()}


@pytest.fixture
def fresh_starts(monkeypatch, capfd):
    """The model's starts since the last call. Only new processes share our stderr."""
    monkeypatch.setattr("samebits.sandbox.workers._CAN_FORK", False)
    return lambda: capfd.readouterr().err.count("<started>")


@pytest.mark.slow
def test_a_plotted_model_runs_once_and_once_more_to_show_that_it_repeats(tmp_path, fresh_starts):
    render(tmp_path, MODEL + PLOT)
    assert fresh_starts() == 2
    render(tmp_path, MODEL + PLOT.replace("every = 2", 'every = 2, y_label = "Sum"'))
    assert fresh_starts() == 0
    render(tmp_path, MODEL + PLOT.replace("every = 2", "every = 3"))
    assert fresh_starts() == 2


@pytest.mark.sample(2, rest="slow")
@pytest.mark.parametrize("scene", [MODEL, MODEL + SWEEP, SOUP, SOUP + SWEEP], ids=range(4))
def test_a_new_look_for_a_plot_runs_nothing_and_equals_a_clean_render(tmp_path, monkeypatch, scene):
    first = render(tmp_path / "warm", scene + PLOT)
    measure = "twice" if scene.startswith(MODEL) else "density"
    plot = f'plot = {{ every = 2, x_label = "Time", measures = ["{measure}"] }}'
    restyled = f'{scene}[figure]\nwidth = 400\npalette = "night"\nsvg = true\n{plot}\n'
    clean = render(tmp_path / "clean", restyled)
    monkeypatch.setattr(runs, "_run_now", lambda _: pytest.fail("it ran again"))
    assert first != render(tmp_path / "warm", restyled) == clean


@pytest.mark.slow
def test_a_table_in_another_order_gives_what_a_clean_render_gives(tmp_path):
    sweep = MODEL + '[sweep]\nvary = [{{ key = "model.parameters", values = [{}] }}]\n'
    first, second = (sweep.format(t) for t in ("{ rate = 2, a = 1 }", "{ a = 1, rate = 2 }"))
    render(tmp_path / "warm", first)
    assert render(tmp_path / "warm", second) == render(tmp_path / "clean", second)


def test_a_sources_key_covers_the_modules_beside_it(tmp_path):
    def key(name, text):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
        return installation.package_key.__wrapped__(SimpleNamespace(__file__=tmp_path / "bars.py"))

    editable = ["bars.py", "helper.py", "tools/__init__.py", "tools/table.csv"]
    keys = [key(name, text) for name in [*editable, "bars-1.dist-info/RECORD"] for text in "12"]
    assert len(set(keys)) == len(keys)


def keys_after_edit(monkeypatch, root, path):
    """The keys of the book's scene if the file at `path` in the package were different."""
    digests = installation._code_digests() | {path: "edited"}
    with monkeypatch.context() as patch:
        patch.setattr(installation, "_code_digests", lambda: digests)
        patch.setattr(installation, "code_key", installation.code_key.__wrapped__)
        figure = Book(root).scene("x")
        return {"run_key": figure.run_key, "render_key": figure.render_key}


@pytest.mark.parametrize(
    ("scene", "path", "runs_again", "draws_again"),
    [
        (SOUP, "cli/run.py", False, False),
        (SOUP, "book/pages/html.py", False, False),
        (SOUP, "search/runner.py", False, False),
        (SOUP, "models/instance.py", False, False),
        (SOUP, "sweeps/grid.py", False, False),
        (SOUP, "scenes/artists/axes.py", False, False),
        (SOUP, "drawing/plots/painting.py", False, True),
        (SOUP, "automata/view/framing.py", False, True),
        (SOUP, "automata/kernels/new.py", True, True),
        (SOUP + SWEEP, "automata/kernels/new.py", True, True),
        (SOUP + SWEEP, "sweeps/grid.py", True, True),
        (MODEL, "cli/run.py", False, False),
        (MODEL, "scenes/artists/axes.py", True, True),
        (MODEL, "automata/kernels/new.py", True, True),  # a model may call samebits.load
    ],
)
def test_an_edit_to_samebits_redoes_only_the_work_that_uses_it(
    tmp_path, monkeypatch, scene, path, runs_again, draws_again
):
    figure = write_book(tmp_path, scene + PLOT).scene("x")
    run_key, render_key = keys_after_edit(monkeypatch, tmp_path, path).values()
    assert (run_key != figure.run_key, render_key != figure.render_key) == (runs_again, draws_again)


def files_called(work):
    called = set()

    def note(frame, event, _):
        if event == "call" and frame.f_code.co_name != "<module>":
            called.add(frame.f_code.co_filename)

    sys.setprofile(note)
    try:
        work()
    finally:
        sys.setprofile(None)
    inside = (Path(name) for name in called if Path(name).is_relative_to(installation.PACKAGE))
    # book.py only says where things are kept.
    return {path.relative_to(installation.PACKAGE).as_posix() for path in inside} - {"book/book.py"}


@pytest.mark.slow
@pytest.mark.parametrize(
    "scene",
    [
        SOUP + PLOT,
        SOUP + SWEEP,
        SOUP + "[figure]\nsvg = true\nfilmstrip = { frames = 2 }\nanimation = { frames = 2 }\n",
    ],
    ids=["plot", "sweep", "picture"],
)
def test_every_function_that_the_work_calls_is_in_its_key(tmp_path, monkeypatch, scene):
    figure = write_book(tmp_path, scene).scene("x")
    work = {"run_key": runs.result_of} if figure.source.run_keys(figure.scene) else {}
    for key, function in (work | {"render_key": renders.render_now}).items():
        called = files_called(partial(function, figure))
        assert called & {"automata/runtime/simulation.py", "drawing/plots/painting.py"}
        after = {path: keys_after_edit(monkeypatch, tmp_path, path)[key] for path in called}
        assert [path for path in called if after[path] == getattr(figure, key)] == []
