"""A book with a scene of every source, in a sub-folder of a repository, and a change to it."""

import base64
import html
import io
import re
import subprocess

import numpy as np
from PIL import Image

from tests.models.walker import SCENE, source
from tests.support import program

BLOCK = """\
[tiling]
size = [{side}, {side}]
[[automata]]
start = {{ rle = "2o$2o!" }}
[figure]
"""
FIT = """\
import matplotlib.pyplot as plt
import samebits
from scale import SCALE

top = SCALE * (float(open("../outside/top.txt").read()) + float(open("big/zero.txt").read()))
plt.figure(figsize=(2, 1)).gca().plot([0, 1, top])
samebits.record(top=top)
"""
SOUP = '[tiling]\nsize = [16, 12]\n[[automata]]\nrule = "B3/S23"\nstart = { random = 0.4 }\n'
SOUP += "[[commands]]\nstep = 8\n[figure]\n"
SWEEP = '[sweep]\nvary = [{ key = "stride", values = [1.0, 2.0] }]\nreplications = 2\n[figure]'
FILES = {
    ".gitignore": ".samebits\nbig\n__pycache__\n",
    "requirements.txt": "numpy==1.0\nnot-used==1.0\n",
    "samebits.toml": "[figure]\nletters = false\n",
    "../outside/top.txt": "2",
    "big/zero.txt": "0",
    "scripts/fit.py": FIT,
    "scripts/scale.py": "SCALE = 1\n",
    "slow/count.py": "import samebits\nsamebits.record(k=3)\n",
    "models/walker.py": source(),
    "docs_scenes/fit.toml": '[program]\nfile = "scripts/fit.py"\n'
    'inputs = ["../outside/top.txt", "big/*.txt"]\n',
    "docs_scenes/count.toml": 'freeze = true\n[program]\nfile = "slow/count.py"\n',
    "docs_scenes/map.toml": '[image]\nfile = "results/map.png"\n',
    "docs_scenes/walk.toml": SCENE,
    "docs_scenes/strides.toml": SCENE.replace("width = 40", "").replace("[figure]", SWEEP),
    "docs_scenes/plot.toml": SOUP + 'plot = { y_label = "Before" }\n',
    "docs_scenes/large.toml": BLOCK.format(side=2000) + "width = 500\n",
    "docs_scenes/strip.toml": SOUP + "width = 64\nfilmstrip = { frames = 2 }\n",
    "docs_scenes/wide.toml": SOUP + "width = 64\n",
    "docs_scenes/same.toml": BLOCK.format(side=8) + "width = 16\n",
    "docs_scenes/gone.toml": BLOCK.format(side=9) + "width = 18\n",
    "docs_scenes/before.toml": BLOCK.format(side=10) + "width = 20\n",
}
CELL = 1200, 400


def git(folder, *arguments, check=True):
    command = [program("git"), "-c", "user.name=Test", "-c", "user.email=test@example.com"]
    return subprocess.run([*command, *arguments], cwd=folder, check=check, capture_output=True)


def commit(folder):
    git(folder, "add", "--all", ":/")
    git(folder, "commit", "-m", "A change")


def draw_map(book, colour):
    (book.root / "results").mkdir(exist_ok=True)
    Image.new("RGB", (30, 20), colour).save(book.root / "results/map.png")


def change_everything(book):
    book.write("../outside/top.txt", "3")
    book.write("scripts/scale.py", "SCALE = 2\n")
    book.edit("slow/count.py", "k=3", "k=4")
    book.edit("models/walker.py", "self.stride * move", "2 * self.stride * move")
    book.edit("models/walker.py", "version = 1", "version = 2")
    draw_map(book, "teal")
    book.edit("docs_scenes/plot.toml", "Before", "After")
    paint = f"[[commands]]\npaint = {{ cells = [{list(CELL)}] }}\n[figure]"
    book.edit("docs_scenes/large.toml", "[figure]", paint)
    book.edit("docs_scenes/strip.toml", "B3/S23", "B36/S23")
    book.edit("docs_scenes/wide.toml", "width = 64", "width = 32")
    book.write("samebits.toml", '[figure]\nletters = false\nfont = "sans"\n')
    (book.root / "docs_scenes/gone.toml").unlink()
    (book.root / "docs_scenes/before.toml").unlink()
    book.write("docs_scenes/after.toml", FILES["docs_scenes/before.toml"] + 'font = "pixel"\n')


def pixels(file):
    with Image.open(file) as image:
        return np.asarray(image.convert("RGB"))


def pictures(page):
    """The pixels of a review's pictures, by their alt texts."""
    found = re.findall(r'src="data:image/png;base64,([^"]*)" alt="(.*?)"', page)
    return {name: pixels(io.BytesIO(base64.b64decode(data))) for data, name in found}


def words(page, figure=None):
    """The text of a review, or of one figure's section."""
    if figure:
        page = re.search(f'<section id="{figure}">.*?</section>', page, re.DOTALL)[0]
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", page)).split())
