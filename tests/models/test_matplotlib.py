"""Models whose picture is a matplotlib figure."""

import io
import json
import os
import re
import subprocess
import sys

import matplotlib as mpl
import numpy as np
import pypdf
import pytest
from matplotlib import pyplot
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

import samebits
from samebits.base.errors import InputError, MismatchError
from samebits.book.book import Book
from samebits.book.pins.drift import find_drift
from samebits.book.pins.pin import make_pin
from samebits.book.review import page
from samebits.drawing.encoders import raster
from samebits.scenes import registry
from samebits.scenes.figures import verifying
from samebits.scenes.reading import scene_files
from tests.programs.script_book import ScriptBook
from tests.support import cli

INCHES = 2, 1


class Counter:
    version = 1

    def __init__(self, streams):
        self.n = 0

    def step(self):
        self.n += 1

    def state(self):
        return self.n

    def measures(self):
        return {"n": self.n}


class Fresh(Counter):
    colour, label, bump = "red", "t", 0

    def picture(self):
        figure = Figure(INCHES)
        axes = figure.add_subplot(xlabel=self.label, xticks=[], yticks=[], ylim=(0, 9))
        axes.plot([0, self.n + self.bump * (self.n == 3)], color=self.colour)
        return figure


class Pyplot(Counter):
    def picture(self):
        pyplot.gcf().set_size_inches(INCHES)
        pyplot.axes(xlabel="t", xticks=[], yticks=[], ylim=(0, 9))
        pyplot.plot([0, self.n], color="red")
        return pyplot.gcf()


class Kept(Counter):
    def __init__(self, streams):
        super().__init__(streams)
        self.figure = pyplot.figure(figsize=INCHES)
        self.axes = self.figure.add_subplot(xlabel="t", xticks=[], yticks=[], ylim=(0, 9))
        [self.line] = self.axes.plot([0, 0], color="red")

    def picture(self):
        self.line.set_ydata([0, self.n])
        return self.figure


@pytest.fixture(autouse=True)
def no_open_figures():
    pyplot.close("all")
    yield
    pyplot.close("all")


def load(model, **figure):
    keys = {"model": {"name": model}, "commands": [{"step": 2}], "figure": figure}
    return samebits.load(keys)


def by_matplotlib(n):
    (model := Fresh(None)).n = n
    (figure := model.picture()).set_dpi(100)
    (canvas := FigureCanvasAgg(figure)).draw()
    return np.asarray(canvas.buffer_rgba())


def pin_of(world):
    scene = world._running.scene
    return make_pin(scene, *registry.source_of(scene).run_and_draw(scene, world._context), "")


def verify(path, world):
    verifying.verify(path, *scene_files.read(path), world._context)


@pytest.mark.parametrize("model", [Fresh, Pyplot, Kept])
def test_each_frame_is_what_matplotlib_draws_and_no_figure_stays_open(tmp_path, model):
    world = load(model, width=200, font="sans", animation={"frames": 3, "every": 2})
    world.save(tmp_path / "a.webp")
    frames = raster.decode((tmp_path / "a.webp").read_bytes())
    for frame, n in zip(frames, (2, 4, 6), strict=True):
        assert np.abs(frame.pixels.astype(int) - by_matplotlib(n)).max() < 8
    assert Image.open(io.BytesIO(world._repr_png_())).size == (200, 100)
    assert (world.generation, pyplot.get_fignums()) == (2, [])


@pytest.mark.slow
@pytest.mark.parametrize("tolerances", [None, {}])
def test_the_pin_holds_what_is_shown_and_not_the_pixels(monkeypatch, tolerances):
    monkeypatch.setattr(Fresh, "tolerances", tolerances, raising=False)
    world = load(Fresh, width=200, animation={"frames": 3}, formats=["svg"])
    pinned = pin_of(world)
    assert bool(pinned.states) == (tolerances is None) != bool(pinned.values)
    for name, value, clause in [
        ("colour", "blue", "axes 0, line 0.* changed from .*ff0000.* to .*0000ff"),
        ("label", "time", "x axis, label changed from 't' to 'time'"),
        ("bump", 1e-4, r"frame 1, axes 0, line 0, y at \[1\] moved by 0.0001"),
    ]:
        with monkeypatch.context() as patch:
            patch.setattr(Fresh, name, value)
            drift = find_drift(pinned, pin_of(world))
        assert drift.layer == "pixels"
        assert re.search(clause, drift.text)
    before, save = np.asarray(world.picture()), Figure.savefig
    monkeypatch.setattr(Figure, "savefig", lambda *a, **k: save(*a, **k, facecolor="grey"))
    assert not np.array_equal(before, world.picture())
    assert find_drift(pinned, pin_of(world)) is None
    monkeypatch.setattr(Fresh, "step", lambda self: setattr(self, "n", self.n + 2))
    assert find_drift(pinned, pin_of(world)).layer == "state"


@pytest.mark.parametrize(
    ("tolerances", "passes"),
    [({}, False), ({"n": 1e-3}, True), ({"picture": 1e-3}, True), ({"n": 1, "picture": 0}, False)],
)
def test_a_models_tolerances_apply_to_its_curves(monkeypatch, tolerances, passes):
    monkeypatch.setattr(Fresh, "tolerances", tolerances, raising=False)
    pinned = pin_of(world := load(Fresh, width=200, animation={"frames": 2}))
    monkeypatch.setattr(Fresh, "bump", 1e-5)
    assert pinned.stands_for(pin_of(world)) == passes


@pytest.mark.parametrize("kind", ["png", "svg", "pdf", "gif"])
def test_a_file_verifies_until_the_figure_changes(tmp_path, monkeypatch, kind):
    world = load(Fresh, width=200, animation={"frames": 2})
    world.save(path := tmp_path / f"a.{kind}")
    verify(path, world)
    monkeypatch.setattr(Fresh, "label", "time")
    with pytest.raises(MismatchError, match="from 't' to 'time'"):
        verify(path, world)


def test_print_gives_the_width_on_paper_and_real_text(tmp_path):
    world = load(Fresh, print={"width": "3in", "dpi": 100})
    world.save(tmp_path / "a.pdf")
    [sheet] = pypdf.PdfReader(tmp_path / "a.pdf").pages
    assert (sheet.mediabox.width, sheet.extract_text().strip()) == (pytest.approx(216), "t")
    assert world.picture().width == 300


def test_frames_for_print_have_one_size_though_their_labels_grow(tmp_path):
    class Growing(Fresh):
        label = property(lambda self: "\n".join("t" * self.n))

    load(Growing, print={"width": "2in", "dpi": 50}).save(
        tmp_path / "a.gif", animation={"frames": 3}
    )
    assert Image.open(tmp_path / "a.gif").n_frames > 1


@pytest.mark.parametrize("model", [Fresh, Kept])
def test_the_users_matplotlibrc_changes_nothing(monkeypatch, model):
    plain = np.asarray(load(model).picture())
    for key, value in {"lines.linewidth": 9, "savefig.facecolor": "blue"}.items():
        monkeypatch.setitem(mpl.rcParamsOrig, key, value)
        monkeypatch.setitem(mpl.rcParams, key, value)
    assert np.array_equal(load(model).picture(), plain)
    assert mpl.rcParams["lines.linewidth"] == 9


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"marks": [{"text": "a", "at": [0, 0]}]}, "figure.marks is not for"),
        ({"legend": True}, "figure.legend is not for"),
        ({"palette": "night"}, "figure.palette is not for"),
        ({"zoom": 2}, "figure.zoom is not for"),
        ({"filmstrip": {"frames": 2}}, "cannot be a panel"),
    ],
)
def test_keys_that_cannot_apply_are_refused(keys, message):
    with pytest.raises(InputError, match=message):
        load(Fresh, **keys).picture()


class Piling(Kept):
    def picture(self):
        self.axes.plot([self.n], "o")
        return self.figure


class Straying(Kept):
    def picture(self):
        pyplot.clf()
        pyplot.plot([0, self.n])
        return self.figure


class Resizing(Counter):
    def picture(self):
        return Figure((self.n, 1))


class Switching(Counter):
    def picture(self):
        return Figure(INCHES) if self.n == 2 else np.ones((2, 2), int)


class Misspelt(Fresh):
    label = r"$\nosuch$"


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (Piling, "called again: axes 0, line 3"),
        (Straying, "self.axes.plot, not plt.plot"),
        (Resizing, "changes its size in step 3"),
        (Switching, "changes its type in step 3"),
        (Misspelt, "(?s)drawing the figure of step 2.*nosuch"),
    ],
)
def test_a_picture_that_cannot_be_pinned_is_refused(tmp_path, model, message):
    with pytest.raises(InputError, match=message):
        load(model, animation={"frames": 2}).save(tmp_path / "a.webp")
    assert (pyplot.get_fignums(), list(tmp_path.iterdir())) == ([], [])


def test_another_picture_is_asked_for_once_in_a_frame(tmp_path):
    calls = []

    class Plain(Counter):
        def picture(self):
            calls.append(self.n)
            return np.full((2, 2), self.n)

    load(Plain, width=8, animation={"frames": 3}).save(tmp_path / "a.webp")
    assert calls == [2, 3, 4]


MODEL = """\
import time
import matplotlib.pyplot as plt

plt.rcParams["lines.linewidth"] = 4

class Wave:
    version = 1
    def __init__(self, streams): self.n = 0
    def step(self): self.n += 1
    def state(self): return self.n
    def measures(self): return {}
    def picture(self):
        figure, axes = plt.subplots(figsize=(2, 1))
        axes.plot([0, self.n, 1])
        axes.set_title("Before")
        return figure
"""
SCENE = '[model]\nname = "wave:Wave"\n[[commands]]\nstep = 2\n[figure]\nanimation.frames = 2\n'


@pytest.fixture
def book(here):
    (book := ScriptBook(here)).write("models/wave.py", MODEL)
    book.write("docs_scenes/x.toml", SCENE + 'formats = ["pdf", "svg"]\n')
    return book


@pytest.mark.slow
def test_a_new_title_fails_is_reviewed_and_is_accepted_with_the_same_version(book):
    book.accept()
    assert any(
        "4" in entry for place, entry in book.render().pin.content.items() if "line 0" in place
    )
    book.write("models/wave.py", MODEL.replace("Before", "After"))
    assert "from 'Before' to 'After'" in book.check().errors[0]
    html, count = page.review(Book(book.root), None)
    assert (count, html.count("data:image/webp")) == (1, 2)
    assert (book.accept(), book.check().errors) == (["x"], [])


@pytest.mark.slow
def test_a_file_saved_under_a_matplotlibrc_verifies_in_the_sandbox(book, tmp_path_factory):
    (settings := tmp_path_factory.mktemp("home") / "matplotlibrc").write_text("axes.grid: True")
    code = "import samebits; samebits.load('docs_scenes/x.toml').save('a.png')"
    variables = os.environ | {"MATPLOTLIBRC": str(settings)}
    subprocess.run([sys.executable, "-c", code], env=variables, check=True)
    cli("verify", "a.png")


@pytest.mark.slow
def test_the_audit_finds_nothing_in_a_figure_that_repeats(book):
    assert json.loads(cli("audit", "docs_scenes/x.toml", "--json").stdout)["finding"] is None


@pytest.mark.thorough
def test_the_audit_finds_a_title_that_tells_the_time(book):
    book.write("models/wave.py", MODEL.replace('"Before"', "str(time.time_ns())"))
    report = json.loads(cli("audit", "docs_scenes/x.toml", "--json", status=1).stdout)
    assert report["finding"]["field"].startswith("in its picture, axes 0, title")
