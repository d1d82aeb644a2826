"""A book of scripts, checked in this process."""

import json
from textwrap import dedent

from samebits.book import checking
from samebits.book.book import Book
from samebits.book.review import accepting

TOP = "import matplotlib.pyplot as plt\nimport numpy as np\nimport samebits\n"


class ScriptBook:
    def __init__(self, root):
        self.root, self.said = root, []

    def write(self, name, text):
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        (self.root / name).write_text(str(text), "utf-8")

    def program(self, body, name="x", top="", rest="", **keys):
        """Write a scene and its script, whose own text begins on line 4."""
        keys.setdefault("file", f"scripts/{name}.py")
        self.write(keys["file"], TOP + dedent(body).lstrip("\n"))
        lines = "".join(f"{key} = {json.dumps(value)}\n" for key, value in keys.items())
        self.write(f"docs_scenes/{name}.toml", f"{top}\n[program]\n{lines}{rest}")

    def check(self, name="x", thaw=False):
        """The verdict. `said` then has why the scene was rendered, if it was."""
        self.said.clear()
        [verdict] = checking.check_figures(Book(self.root, thaw=thaw), [name], self.said.append)
        self.said[:] = (line for line in self.said if " is still running " not in line)
        return verdict

    def render(self, name="x"):
        verdict = self.check(name)
        assert verdict.broken is None, verdict.broken
        return verdict.render

    def accept(self, *names):
        return list(accepting.accept(Book(self.root), names or ["x"], False, ""))
