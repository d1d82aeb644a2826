"""Whole builds by Snakemake, against the time in which it starts and does nothing.

The engine under test is the one that Python imports, so PYTHONPATH can name an older checkout.
ONLY=new, ONLY=ours or ONLY=large runs one of the three books.
"""

import itertools
import os
import shutil
from collections.abc import Callable
from pathlib import Path

from benchmarks.measuring import output, race, shown, timed
from benchmarks.scale import SCENE
from samebits.base.installation import SHIPPED

COLUMNS = "Work", "Time", "`snakemake --version`", "Times that"
PAGES, FIGURES_ON_A_PAGE = 60, 50
_OTHER_SCENE = """tiling = { family = "3.6.3.6", size = [40, 24] }
automata = [{ rule = "B2/S345/C4", start = { random = 0.3 } }]
commands = [{ step = 60 }]
figure = { alt = "Another rule, on another tiling." }
"""
start = timed(lambda: output("snakemake", "--version"))


def row(work: str, ours: float, one_start: float) -> None:
    print(f"| {work} | {shown(ours)} | {shown(one_start)} | {ours / one_start:.1f} |")


def build(book: Path, *arguments: str, **variables: Path) -> Callable[[], float]:
    settings = (f"{name}={value}" for name, value in variables.items())
    command = "env", *settings, "snakemake", *arguments
    return timed(lambda: output(*command, cwd=book))


def first_build(work: str, book: Path, **variables: Path) -> None:
    """Nothing is compiled, gated or rendered."""
    before = start()
    ours = build(book, SAMEBITS_CACHE=book.with_name(f"{book.name}-cache"), **variables)()
    row(work, ours, (before + start()) / 2)


def new_books(folder: Path) -> None:
    output("samebits", "init", starter := folder / "starter")
    output("snakemake", cwd=shutil.copytree(starter, folder / "for-bytecode"))
    first_build("A new book's first build", starter)
    output("samebits", "init", other := folder / "other")
    (other / "docs_scenes/soup.toml").write_text(_OTHER_SCENE)
    output("samebits", "pins", "accept", "soup", cwd=other)
    shutil.rmtree(other / ".samebits")
    first_build("The same with a second rule family and tiling", other)


def our_book(folder: Path) -> None:
    output("git", "clone", SHIPPED, clone := folder / "clone")
    first_build("Our book from a fresh clone", clone, PYTHONPATH=clone / "engine")
    idle = build(
        clone, "figures", PYTHONPATH=clone / "engine", SAMEBITS_CACHE=folder / "clone-cache"
    )
    row("Nothing to do, in our book", *race(idle, start, rounds=3))


def write_large_book(book: Path) -> None:
    output("samebits", "init", book)
    for name in ("docs_scenes", "docs", "pins"):
        shutil.rmtree(book / name)
    (book / "docs").mkdir()
    for page in range(PAGES):
        (book / f"docs_scenes/{page}").mkdir(parents=True)
        seeds = range(page * FIGURES_ON_A_PAGE, (page + 1) * FIGURES_ON_A_PAGE)
        for seed in seeds:
            (book / f"docs_scenes/{page}/{seed}.toml").write_text(SCENE.format(seed=seed))
        figures = "".join(f"\n![](scene:{page}/{seed})\n" for seed in seeds)
        (book / f"docs/{page or 'index'}.md").write_text(f"# Page {page}\n{figures}")
    output("samebits", "pins", "accept", "--new", cwd=book)


def large_book(folder: Path) -> None:
    write_large_book(book := folder / "large")
    size, edits = f"{PAGES * FIGURES_ON_A_PAGE:,} scenes", itertools.count()
    row(f"Nothing to do, at {size}", *race(build(book, "figures"), start, rounds=3))

    def edit_and_build() -> float:
        with (book / "docs/index.md").open("a") as page:
            page.write(f"\n{(words := f'Edit number {next(edits)}.')}\n")
        seconds = build(book)()
        assert words in (book / "site/index.html").read_text("utf-8")
        return seconds

    row(f"One edit to the site, at {size}", *race(edit_and_build, start, rounds=3))


def main(folder: Path) -> None:
    # An installed package has its bytecode, so keep that here if it may not be written in place.
    if os.environ.pop("PYTHONDONTWRITEBYTECODE", None):
        os.environ["PYTHONPYCACHEPREFIX"] = str(folder / "bytecode")
    start()
    for name, measure in (("new", new_books), ("ours", our_book), ("large", large_book)):
        if os.environ.get("ONLY", name) == name:
            measure(folder)
