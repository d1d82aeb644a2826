"""examples/paper, built by its own rule with pdfLaTeX."""

import os
import re
import shutil
from collections import Counter
from itertools import product

import numpy as np
import pytest
from pypdf import PdfReader

from tests.book.bench import Bench
from tests.support import ROOT, pdf_text, program

pytestmark = [pytest.mark.slow, pytest.mark.skipif(os.name == "nt", reason="needs a POSIX shell")]
AROUND = [step for step in product((-1, 0, 1), repeat=2) if step != (0, 0)]
GUN = """\
........................#...........
......................#.#...........
............##......##............##
...........#...#....##............##
##........#.....#...##..............
##........#...#.##....#.#...........
..........#.....#.......#...........
...........#...#....................
............##......................
"""


@pytest.fixture
def paper(tmp_path):
    program("pdflatex")
    built = shutil.ignore_patterns(".samebits", ".snakemake", "paper.pdf", "paper.aux")
    bench = Bench(shutil.copytree(ROOT / "examples/paper", tmp_path / "my paper", ignore=built))
    shutil.rmtree(bench.root / "figures", ignore_errors=True)
    return bench


def life(cells, generations, side=2**30):
    for _ in range(generations):
        near = Counter(((x + i) % side, (y + j) % side) for x, y in cells for i, j in AROUND)
        cells = {cell for cell, n in near.items() if n == 3 or (n == 2 and cell in cells)}
    return cells


def half_full_soups(generations):
    """The mean density of the paper's soups, and its standard error."""
    starts = np.random.default_rng(1).random((16, 64, 64)) < 0.5
    soups = ({tuple(cell) for cell in np.argwhere(start).tolist()} for start in starts)
    densities = [len(life(soup, generations, 64)) / 64**2 for soup in soups]
    return np.mean(densities), np.std(densities, ddof=1) / 4


def check_numbers(text):
    gun = {(x, y) for y, row in enumerate(GUN.split()) for x, c in enumerate(row) if c == "#"}
    assert f"generation 60. With its first two gliders it has {len(life(gun, 60))} live" in text
    assert f"N(300) = {len(life(gun, 300))}." in text
    assert f"the formula gives {(56 * 2 + 28) / 2**9:.4f}," in text
    for generations in (1, 100):
        shown = re.search(rf"ρ\({generations}\) = (0\.\d+) ?± ?(0\.\d+)", text).groups()  # noqa: RUF001
        digits = len(shown[1]) - 2
        assert shown == tuple(f"{each:.{digits}f}" for each in half_full_soups(generations))
    assert "??" not in text


def text_sizes(page):
    """The size in points of each piece of text on a PDF's page."""
    sizes = {}

    def note(text, matrix, text_matrix, _, size):
        sizes[text.strip()] = size * np.hypot(*matrix[:2]) * np.hypot(*text_matrix[:2])

    page.extract_text(visitor_text=note)
    return sizes


def check_figures(paper):
    log = paper.read("paper.log")
    assert "Overfull" not in log
    widths = re.findall(r"Requested size: ([\d.]+)pt", log)
    assert [float(width) / 72.27 * 2.54 for width in widths] == pytest.approx([8.6] * 3, abs=0.01)
    for figure, word in ("gun", "queen bees"), ("growth", "Generation"), ("soups", "Initial"):
        sizes = text_sizes(PdfReader(paper.root / f"figures/{figure}.pdf").pages[0])
        assert [size for text, size in sizes.items() if word in text] == pytest.approx([8], abs=0.2)


def test_the_paper_is_true_and_stops_for_a_wrong_name_or_figure(paper):
    paper.run("snakemake")
    check_numbers(pdf_text(paper.root / "paper.pdf"))
    check_figures(paper)
    assert "Nothing to be done" in paper.run("snakemake")

    paper.write("paper.tex", paper.read("paper.tex").replace("{gun}{rule}", "{gun}{ruel}"))
    assert "no value named 'ruel'" in paper.run("snakemake", status=1)
    assert not (paper.root / "paper.pdf").exists()

    paper.write("paper.tex", paper.read("paper.tex").replace("ruel", "rule"))
    paper.edit("scripts/soups.py", "linewidth=1", "linewidth=2")
    assert "soups: its code has changed" in paper.run("snakemake", status=1)
    assert not any((paper.root / name).exists() for name in ("paper.pdf", "figures/numbers.tex"))
