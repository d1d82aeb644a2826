"""Programs' figures on paper, as Poppler reads them."""

import math
import shutil
import subprocess
from xml.etree import ElementTree

import av
import numpy as np
import pypdf
import pytest
from PIL import Image

import samebits
from tests.support import cli, program

PRINT = '[figure]\nformats = ["pdf", "svg"]\nprint = { width = "8.6cm", dpi = 100%s }'
WIDTH = 8.6 / 2.54 * 72
PLOT = "plt.plot([1, 3000], label='first'); plt.xlabel('length'); plt.ylabel('period')"
ANIMATION = """
from matplotlib.animation import FuncAnimation
figure, axes = plt.subplots()
axes.imshow(np.random.default_rng(1).random((30, 30, 3)))
moving = FuncAnimation(figure, lambda i: axes.set_title(f"step{i}"), frames=3, interval=70)
"""
pytestmark = pytest.mark.slow


def words(path):
    """The box of each word, in points."""
    page = subprocess.check_output([program("pdftotext"), "-bbox", path, "-"])
    found = ElementTree.fromstring(page).findall(".//{*}word")
    return {w.text: [float(w.get(k)) for k in ("xMin", "yMin", "xMax", "yMax")] for w in found}


def points_of(word, path):
    sizes = {}

    def note(text, matrix, text_matrix, font, size):
        sizes[text.strip()] = size * math.hypot(*matrix[:2]) * math.hypot(*text_matrix[:2])

    pypdf.PdfReader(path).pages[0].extract_text(visitor_text=note)
    return next(size for text, size in sizes.items() if word in text)


@pytest.mark.parametrize(
    ("before", "after", "keys", "points"),
    [
        ("plt.figure(figsize=(12, 8))", "", "", 10),
        ("plt.figure(layout='constrained')", "", "", 10),
        ("plt.rc('font', size=24); plt.figure(figsize=(14, 9))", "", "", 9),
        ("plt.rc('font', size=4); plt.figure(figsize=(2, 1))", "", "", 9),
        ("plt.figure().add_axes((0.05, 0.05, 0.9, 0.9))", "", "", 10),
        ("", "plt.legend(loc=(1, 0)); plt.savefig('a', bbox_inches='tight')", ", text_size = 7", 7),
    ],
)
def test_each_file_has_the_width_and_readable_text(scripts, before, after, keys, points):
    scripts.program(f"{before}\n{PLOT}\n{after}", rest=PRINT % keys)
    files = scripts.check().pictures
    box = pypdf.PdfReader(files["pdf"]).pages[0].mediabox
    assert box.width == pytest.approx(WIDTH, abs=1e-3)
    assert points_of("length", files["pdf"]) == pytest.approx(points, rel=0.02)
    boxes = np.array(list(words(files["pdf"]).values()))
    assert ((boxes > -1) & (boxes < np.array([box.width, box.height] * 2) + 1)).all()
    fonts = subprocess.check_output([program("pdffonts"), files["pdf"]], text=True)
    assert ("TrueType" in fonts, "Type 3" in fonts) == (True, False)
    width = ElementTree.parse(files["svg"]).getroot().get("width")
    assert float(width.removesuffix("pt")) == pytest.approx(WIDTH, abs=1e-3)
    with Image.open(files["png"]) as image:
        assert (image.width, round(image.info["dpi"][0])) == (339, 100)


def test_a_legend_beside_the_axes_stays_beside_them(scripts):
    legend = "plt.gcf().legend(loc='center right'); plt.subplots_adjust(right=0.75)"
    scripts.program(f"{PLOT}; {legend}; plt.margins(0); plt.xticks([1], ['end'])", rest=PRINT % "")
    boxes = words(scripts.check().pictures["pdf"])
    assert boxes["end"][2] < boxes["first"][0]


def test_printing_changes_neither_the_content_nor_what_the_script_sees(scripts):
    body = f"""
    {PLOT}; plt.axis("equal"); plt.colorbar(plt.scatter([0], [1], c=[2])); plt.savefig("a")
    plt.title("again"); plt.savefig("b")
    samebits.record(size=plt.gcf().get_figwidth(), left=plt.gca().get_position(True).x0)
    plt.figure(layout="constrained"); {PLOT}; plt.axis("equal"); plt.xlim(0, 2); plt.savefig("c")
    """
    contents = []
    for keys in ("", '[figure]\nformats = ["pdf"]', PRINT % ""):
        scripts.program(body, rest=keys)
        contents.append((render := scripts.render()).pin.content)
    assert contents[0] == contents[1] == contents[2]
    assert {"pdf", "b.pdf", "c.svg"} < render.files.keys()
    shutil.rmtree(scripts.root / ".samebits")
    assert scripts.render().files == render.files


def test_an_animation_has_video_a_gif_and_its_poster_as_pdf(scripts):
    keys = '[figure]\nwidth = 201\nformats = ["mp4", "gif", "pdf"]\nanimation = { poster = 1 }'
    scripts.program(ANIMATION, rest=keys)
    files = scripts.check().pictures
    assert "step1" in words(files["pdf"])
    with av.open(files["mp4"]) as file:
        assert (file.duration, file.streams.video[0].frames) == (210_000, 3)
    gif, webp = (np.asarray(Image.open(files[k]).convert("RGB"), int) for k in ("gif", "webp"))
    assert abs(gif - webp).mean() < 8
    assert (gif[0, 0] == 255).all()


def test_a_program_is_saved_in_formats_that_its_scene_lacks(scripts, monkeypatch):
    scripts.program(PLOT)
    monkeypatch.chdir(scripts.root)
    samebits.load("docs_scenes/x.toml").save("a.pdf")
    assert "length" in words("a.pdf")
    cli("run", "docs_scenes/x.toml", "--pdf", "b.pdf")
    cli("verify", "a.pdf", "b.pdf")
    refusal = cli("run", "docs_scenes/x.toml", "--mp4", "a.mp4", status=2).output
    assert "mp4 is for an animation, and this [program] gives none" in refusal
