"""Which of a script's figures are taken, and how they are drawn."""

import shutil

import numpy as np
import pytest
from matplotlib.colors import to_hex
from PIL import Image

from samebits.drawing.encoders import raster
from tests.support import ROOT, cli

POSTER_59 = ROOT / "tests/stored/poster-59"
ANIMATION = """
from matplotlib.animation import FuncAnimation, PillowWriter
figure, axes = plt.subplots(figsize=(1, 1))
[line] = axes.plot([0, 1], [0, 1])
moving = FuncAnimation(figure, lambda i: line.set_ydata([0, i / 3]), {frames}, interval=80)
"""


@pytest.mark.sample(3, rest="slow")
@pytest.mark.parametrize(
    ("body", "labels"),
    [
        ("plt.plot([1]); plt.figure('more'); plt.plot([2]); plt.figure()", ["1", "more"]),
        ("plt.plot([1]); plt.show(); plt.plot([1]); plt.show()", ["1", "2"]),
        ("plt.plot([1]); plt.savefig('out/a.png'); plt.savefig('a.pdf', transparent=True)", ["a"]),
        ("plt.plot([1]); plt.savefig('a'); plt.clf(); plt.plot([2]); plt.savefig('b')", ["a", "b"]),
        (
            "plt.plot([1]); plt.savefig('a b.png'); plt.plot([2]); plt.savefig('A B')",
            ["a-b", "A-B-2"],
        ),
        ("plt.plot([1]); plt.close(); plt.plot([2]); plt.gcf().show(); plt.close()", ["1"]),
        ("f = plt.Figure(); f.subplots().plot([1]); f.savefig('own.svg')", ["own"]),
        ("import pandas; pandas.Series([1, 2]).plot.bar()", ["1"]),
    ],
)
def test_figures_that_are_left_open_shown_or_saved(scripts, body, labels):
    scripts.program(body)
    render = scripts.render()
    assert list(render.labelled) == labels
    assert list(render.files) == ["png", *(f"{label}.png" for label in labels[1:])]
    assert {path.name for path in scripts.root.iterdir()} == {"scripts", "docs_scenes", ".samebits"}


def test_a_figure_is_drawn_as_it_was_when_it_was_saved(scripts):
    body = """
        for name, colour in {"a": "red", "b": "blue"}.items():
            plt.figure(1, figsize=(3, 2), clear=True).add_axes((0, 0, 1, 1), facecolor=colour)
            plt.savefig(name, transparent=True)
    """
    scripts.program(body, rest="[figure]\nwidth = 90\nsvg = true")
    files = scripts.check().pictures
    first, second = (np.asarray(Image.open(files[kind])) for kind in ("png", "b.png"))
    assert first.shape == (60, 90, 3)
    assert (first[30, 45].tolist(), second[30, 45].tolist()) == ([255, 0, 0], [0, 0, 255])
    assert "#0000ff" in files["b.svg"].read_text()


def test_what_is_saved_to_memory_or_a_temporary_file_can_be_read_back(scripts):
    body = """
        import io, tempfile
        from matplotlib.backends.backend_pdf import PdfPages
        plt.figure(figsize=(2, 1)).subplots()
        plt.savefig(file := io.BytesIO(), dpi=10)
        plt.savefig(path := tempfile.mkdtemp() + "/a.png", dpi=20)
        with PdfPages(io.BytesIO()) as pages:
            pages.savefig()
        file.seek(0)
        samebits.record(widths=[plt.imread(each).shape[1] for each in (file, path)])
    """
    scripts.program(body)
    render = scripts.render()
    assert (render.recorded.find("widths.widths"), len(render.labelled)) == ([20, 40], 1)


@pytest.mark.sample(3, rest="slow")
@pytest.mark.parametrize(
    ("ending", "ms"),
    [
        ("", 80),
        ("plt.show()", 80),
        ("moving.save('a.mp4', fps=25); plt.show()", 40),
        ("moving.save('a.gif', PillowWriter(fps=10))", 100),
    ],
)
def test_an_animation_keeps_its_frames_and_their_time(scripts, ending, ms):
    scripts.program(ANIMATION.format(frames=4) + ending, rest="[figure.animation]\nposter = -1")
    files = scripts.check().pictures
    frames = list(raster.decode(files["webp"].read_bytes()))
    assert (sorted(files), [frame.ms for frame in frames]) == (["png", "webp"], [ms] * 4)
    assert (next(raster.decode(files["png"].read_bytes())).pixels == frames[-1].pixels).all()


@pytest.mark.parametrize(
    ("poster", "shown"), [(-1, 6), (-7, 0), (5, 5), (7, None), (59, None), (-8, None)]
)
def test_the_poster_is_counted_among_the_scripts_own_frames(scripts, poster, shown):
    rest = f'[figure]\nformats = ["svg"]\nanimation = {{ poster = {poster} }}'
    scripts.program((POSTER_59 / "scripts/x.py").read_text(), rest=rest)
    verdict = scripts.check()
    if shown is None:
        assert f"a frame from 0 to 6, or -1 for the last, not {poster}" in verdict.broken
        return
    colour = to_hex((shown / 8, 0, 0))
    with Image.open(verdict.pictures["png"]) as image:
        assert image.convert("RGB").getpixel((3, 3)) == tuple(bytes.fromhex(colour[1:]))
    assert not shown or f"fill: {colour}" in verdict.pictures["svg"].read_text()


def test_a_stored_poster_of_59_still_counts_on_from_the_start(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(POSTER_59, tmp_path / "book"))
    cli("verify", "x.png")
    cli("run", "x.png", "--png", "again.png")
    with Image.open("x.png") as stored, Image.open("again.png") as again:
        assert stored.convert("RGB").tobytes() == again.convert("RGB").tobytes()


def test_a_change_in_a_late_frame_moves_the_pin(scripts):
    scripts.program(ANIMATION.format(frames=[0, 1, 2]))
    scripts.accept()
    scripts.program(ANIMATION.format(frames=[0, 1, 2.5]))
    assert "frame 2" in scripts.check().drift.text


def test_an_animation_without_an_end_is_refused(scripts):
    scripts.program(ANIMATION.format(frames=None))
    assert "has no end" in scripts.check().broken


def test_the_size_of_a_picture_is_limited(scripts):
    scripts.program("plt.figure(figsize=(200, 2)).subplots()")
    assert "past the limits" in scripts.check().broken


@pytest.mark.parametrize(("ms", "flashes"), [(50, True), (400, False)])
def test_a_flashing_animation_is_marked(scripts, ms, flashes):
    body = f"""
        from matplotlib.animation import FuncAnimation
        figure = plt.figure(figsize=(3, 2))
        a = FuncAnimation(figure, figure.set_facecolor, ["black", "white"], interval={ms})
    """
    scripts.program(body)
    assert scripts.render().flashes == flashes


def test_a_labelled_figure_may_not_take_another_scenes_file(scripts):
    scripts.program("plt.plot([1]); plt.figure('more'); plt.plot([2])")
    scripts.program("plt.plot([3])", "x.more")
    assert "the scene x.more" in scripts.check().broken


def test_a_zoom_under_an_equal_aspect_moves_the_pin(scripts):
    body = "plt.plot([0, 9]); plt.axis('equal'); plt.xlim(-{0}, {0}); plt.tight_layout()"
    scripts.program(body.format(9))
    scripts.accept()
    scripts.program(body.format(1))
    assert "limits" in scripts.check().drift.text
