"""Builds that are stopped, that overlap or that cannot write."""

import os
import re
import shutil
import signal
from contextlib import contextmanager, suppress
from functools import partial

import pytest

from samebits.base import jit
from samebits.book import cancellation, checking
from samebits.book.book import Book
from samebits.book.cache import renders
from tests.book import faults
from tests.book.bench import SOUP, rendered, wait_for
from tests.models.walker import SCENE, source

TIMEOUT_SECONDS = 120
"""Only a build that would never end should take this long to stop."""


def hear_ctrl_c():
    """A program that was started in the background inherits an order to ignore it."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


@contextmanager
def endless_build(book, *command):
    """Start a build in a new process group, which is killed if the test leaves it running."""
    with book.start(*command, start_new_session=True, preexec_fn=hear_ctrl_c) as build:
        try:
            yield build
        finally:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(build.pid, signal.SIGKILL)


@pytest.mark.slow
@pytest.mark.skipif(os.name == "nt", reason="Windows has no such signals")
@pytest.mark.parametrize("name", ["SIGKILL", "SIGINT"])
def test_a_build_that_is_stopped_publishes_nothing_partial_and_the_next_carries_on(book, name):
    finished, unfinished = ["a", "b", "c"], ["x", "y", "z"]
    scene = SOUP.replace("width = 64", "width = 64\nanimation = { frames = 3 }")
    for seed, figure in enumerate(finished + unfinished):
        book.write(f"docs_scenes/{figure}.toml", f"seed = {seed}\n{scene}")
    book.run("samebits", "pins", "accept", "--new")
    for figure in finished + unfinished:
        shutil.rmtree(book.root / ".samebits/renders" / figure)
    before = book.contents("figures")
    fault = book.inject(checking, faults.hang_before_storing, unfinished)
    with endless_build(book, "snakemake", "figures") as build:
        wait_for(build, "<hanging>", *["<stored>"] * len(finished))
        os.killpg(build.pid, getattr(signal, name))
        build.communicate(timeout=TIMEOUT_SECONDS)
    assert book.contents("figures") == before
    fault.unlink()
    book.write("figures/.0123.partial", "what a kill while copying leaves")
    assert rendered(book.build()) == unfinished
    names = book.contents("figures")
    assert len(names) == len(before) + 2 * len(finished + unfinished)
    pictures = [name for name in names if not name.startswith("figures/numbers.")]
    assert book.run("samebits", "verify", *pictures).count(": ok") == len(pictures)


@pytest.mark.slow
def test_a_site_that_fails_leaves_the_last_one_whole(book):
    book.run("snakemake")
    site = book.contents("site")
    book.write("docs/index.md", "# Home\n\n[broken](absent.md)\n")
    assert "the site was not built" in book.run("snakemake", status=1)
    assert book.contents("site") == site


def test_a_node_with_another_processor_renders_under_the_planned_key(book):
    here, planner = Book(book.root), Book(book.root)
    planner.processor = "00000000"
    assert renders.cached(planner.scene("soup")) is None
    book.run("python", "-m", "samebits.tasks", "--build", "1-00000000", "render", "soup")
    assert isinstance(render := renders.cached(planner.scene("soup")), renders.Render)
    assert render == renders.cached(here.scene("soup"))


@pytest.mark.sample(3, rest="thorough")
@pytest.mark.slow
@pytest.mark.skipif(os.name == "nt", reason="Windows has no such signals")
@pytest.mark.parametrize("command", [("snakemake", "figures"), ("samebits", "pins", "check")])
@pytest.mark.parametrize("end", ["Ctrl-C", "mend the scene"])
def test_a_render_that_would_never_end_is_given_up(book, command, end):
    book.edit("docs_scenes/soup.toml", "step = 8", "step = 100_000_000_000_000")
    book.inject(cancellation, faults.report_heartbeats)
    with endless_build(book, *command) as build:
        wait_for(build, "render soup")
        wait_for(build, "<heartbeat>")
        if end == "Ctrl-C":
            build.send_signal(signal.SIGINT)
        else:
            book.write("docs_scenes/soup.toml", SOUP)
        assert "Traceback" not in build.communicate(timeout=TIMEOUT_SECONDS)[0]
    assert build.returncode != 0


@pytest.mark.sample(2, rest="thorough")
@pytest.mark.slow
@pytest.mark.skipif(os.name == "nt", reason="Windows has no such signals")
@pytest.mark.parametrize(
    "command", [("snakemake",), ("mkdocs", "build"), ("samebits", "pins", "check")]
)
@pytest.mark.parametrize("busy", ["a model", "the compiler"])
def test_one_ctrl_c_ends_a_build_whatever_it_is_doing(book, command, busy):
    book.write("models/walker.py", source(step="os.write(2, b'<stepping>\\n'); sum(iter(int, 1))"))
    book.write("docs_scenes/walk.toml", SCENE)
    if busy == "a model":
        book.inject(cancellation, faults.wait_for_tasks_to_stop)
    else:
        book.inject(jit, faults.compile_for_ever)
    with endless_build(book, *command) as build:
        wait_for(build, "<stepping>" if busy == "a model" else "<compiling>")
        os.killpg(build.pid, signal.SIGINT)
        output = build.communicate(timeout=TIMEOUT_SECONDS)[0]
    assert build.returncode != 0
    assert "Traceback" not in output
    is_placed = re.search(r"walk was stopped, at (step \d, )?models/walker.py:17", output)
    assert bool(is_placed) == (busy == "a model")


@pytest.mark.slow
def test_two_builds_at_once_both_end_well(book):
    before = book.contents("figures")
    for folder in (".samebits", "figures"):
        shutil.rmtree(book.root / folder)
    book.inject(checking, faults.pause_before_rendering)
    reading_end, writing_end = os.pipe()
    builds = [book.start("snakemake", stdin=reading_end) for _ in range(2)]
    try:
        for build in builds:
            wait_for(build, "<paused>")
    finally:
        os.close(reading_end)
        os.close(writing_end)  # both go on, each with every figure to render
    outputs = [build.communicate()[0] for build in builds]
    assert [build.returncode for build in builds] == [0, 0], outputs
    assert book.contents("figures") == before
    assert "soup.png" in book.read("site/index.html")


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such limit")
@pytest.mark.slow
def test_writes_that_fail_as_on_a_full_disk_lose_nothing_and_name_the_file(book):
    import resource

    def failure(*command):
        limit = partial(resource.setrlimit, resource.RLIMIT_FSIZE, (300, 300))
        output = book.start("samebits", *command, preexec_fn=limit).communicate()[0]
        assert (len(output.splitlines()), book.contents(".")) == (1, before), output
        return output

    book.run("samebits", "search", "pile", "--grains", "9")
    book.run("samebits", "run", "figures/soup.png", "--gens", "1", "--png", "a.png")
    before = book.contents(".")
    assert "a.png: File too large" in failure("run", "figures/soup.png", "--png", "a.png")
    assert "the catalogue catalogue.sqlite: " in failure("search", "pile", "--grains", "10")
    assert "samebits: p: File too large" in failure("pack", "export", "p")
