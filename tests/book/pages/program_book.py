"""A small book of programs."""

import html
import re

FIT = """\
import matplotlib.pyplot as plt
import samebits

top = samebits.parameters().get("top", 2)
plt.figure("line", figsize=(1, 1)).gca().plot([0, 1, top])
plt.figure("left over", figsize=(2, 1)).gca().plot([3, 1, 2])
samebits.record(g=9.8123, g_err=0.0234, half=2.5, big=6.6743e11, big_err=1.5e7, n=12345)
samebits.record(note="*a* <b>b</b> {scene:fit g} {half} [c](d) &amp; {: .e}")
samebits.record(day=2459000.1234, mole=6.02214076e23, days={"start": [2459000.1234, 0.5]})
samebits.record(line=[1, 2], rows={"i": range(250)})
cities = ["Oslo", "New York", "<i>12:30</i>"]
samebits.record(groups={"city": cities, "mean": [2.5, None, -0.001], "n": [1, 2, 3]})
"""
NOTE = "*a* <b>b</b> {scene:fit g} {half} [c](d) &amp; {: .e}"
FILES = {
    "scripts/fit.py": FIT,
    "docs_scenes/fit.toml": """\
[program]
file = "scripts/fit.py"
[figure]
alt = "A line."
caption = "It is {g:.2f}."
[outputs.left-over]
alt = "A dip."
caption = "Of {n} points."
[outputs.groups]
caption = "Means, with {g±g_err}."
formats = { mean = ".2f" }
headers = { mean = "The <mean>" }
""",
    "first/count.py": "import samebits\nsamebits.record(k=3)\n",
    "docs_scenes/count.toml": '[program]\nfile = "first/count.py"\n',
    "second/only.py": """\
import samebits

samebits.record(t={'k': [samebits.result('count')['k']]})
""",
    "docs_scenes/only.toml": """\
freeze = true
[program]
file = "second/only.py"
inputs = ["scene:count"]
[figure]
caption = "Alone."
""",
    "docs/index.md": "# Home\n\n![](scene:only)\n",
    "mkdocs.yml": "site_name: Test\nplugins: [samebits]\ntheme: {name: material, font: false}\n",
}


def text(page):
    """What a reader sees of some HTML, without the parts that are folded away."""
    page = re.sub(r"<details.*?</details>", "", page, flags=re.DOTALL)
    return html.unescape(re.sub(r"<[^>]*>", "", page)).replace("\xa0", " ")
