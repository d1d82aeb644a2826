"""A small book with every kind of exhibit."""

from tests.book.bench import GLIDER, SOUP

CONFIG = """\
site_name: Test
plugins: [search, samebits]
nav: [index.md, results.md, gallery.md]
theme:
  name: material
  font: false
  features: [content.code.copy]
  palette:
    - {media: "(prefers-color-scheme: light)", scheme: default}
    - {media: "(prefers-color-scheme: dark)", scheme: slate}
"""
FIT = """\
from pathlib import Path

import matplotlib.pyplot as plt
from tools.scaling import doubled

import samebits

points = [doubled(float(word)) for word in Path("data/points.txt").read_text().split()]
plt.figure("line", figsize=(3, 2)).gca().plot(points)
plt.figure("rest", figsize=(2, 1)).gca().plot(points[::-1])
wide = {f"column_{i}": [1000.5 + i, samebits.result("soup")["population"]] for i in range(12)}
samebits.record(wide=wide)
"""
MODEL = """\
import numpy as np
from stride import STRIDE


class Walk:
    version = 1

    def __init__(self, streams):
        self.x = 0

    def measures(self):
        return {"x": self.x}

    def step(self):
        self.x += STRIDE

    def state(self):
        return self.x

    def picture(self):
        return np.eye(4, dtype=np.uint8) * (self.x % 2)
"""
FILLER = "Words that take up room.\n\n" * 25
FILES = {
    "mkdocs.yml": CONFIG,
    "samebits.toml": '[figure]\nfont = "sans"\n[downloads]\ncode = true\ndata = ["data/*.txt"]\n',
    "docs_scenes/soup.toml": 'title = "Fibonacci"\n'
    + SOUP.replace("Some cells", "An avalanche").replace("width = 64", "width = 480"),
    "docs_scenes/tall.toml": SOUP.replace("16, 12", "8, 40").replace("width = 64", "width = 320"),
    "docs_scenes/plot.toml": SOUP.replace("width = 64", 'plot = {}\ncredit = "By someone."'),
    "docs_scenes/ships/glider.toml": GLIDER.replace("width = 32", "width = 160").replace(
        'also = ["gif", "apng"] }', 'poster = 2 }\nformats = ["pdf", "mp4"]'
    ),
    "docs_scenes/ships/glider.rle": "bo$2bo$3o!\n",
    "docs_scenes/panels.toml": """\
[figure]
alt = "Two worlds."
panels = [{ label = "a", scene = "soup.toml" }, { label = "b", scene = "ships/still.toml" }]
""",
    "docs_scenes/ships/still.toml": GLIDER.partition("width")[0],
    "docs_scenes/walk.toml": """\
[model]
name = "walk:Walk"
[[commands]]
step = 3
[figure]
alt = "A diagonal."
width = 64
""",
    "models/walk.py": MODEL,
    "models/stride.py": "STRIDE = 3\n",
    "models/unrelated.py": "",
    "docs_scenes/fit.toml": """\
[program]
file = "scripts/fit.py"
inputs = ["data/points.txt", "scene:soup"]
[figure]
alt = "A line."
[outputs.rest]
alt = "The line backwards."
[outputs.wide]
caption = "Many columns."
""",
    "scripts/fit.py": FIT,
    "scripts/tools/scaling.py": "from .factor import FACTOR\n\ndoubled = FACTOR.__mul__\n",
    "scripts/tools/factor.py": "FACTOR = 2.0\n",
    "scripts/notes.txt": "Not for readers.\n",
    "scripts/unrelated.py": "",
    "data/points.txt": "1 2 4\n",
    "data/unrelated.txt": "",
    "docs/index.md": f"""\
# Worlds

![](scene:ships/glider) ![](scene:walk) ![](scene:panels)

{FILLER}![](scene:soup)

{FILLER}![](scene:tall)

![](scene:ships/glider)
""",
    "docs/results.md": """\
# The *results*

![](scene:plot)

![](scene:fit)

![](scene:fit#rest)

![](scene:fit#wide)

| A | table | in | Markdown | that | a | phone | must | scroll |
|---|---|---|---|---|---|---|---|---|
| 1 | 2 | 3 | 4 | 5 | 6 | 7 | 8 | 9 |
""",
    "docs/gallery.md": "# Gallery\n\n![](gallery:*)\n",
}
