import os
import shutil
import signal
import time
from functools import partial

import pytest

from samebits.base import checksums
from tests.book.bench import SOUP, rendered
from tests.models.walker import SCENE, source

COUNT = 24


def hear_ctrl_c():
    """A program that was started in the background inherits an order to ignore it."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


@pytest.mark.slow
@pytest.mark.skipif(os.name == "nt", reason="Windows has no such signals")
@pytest.mark.parametrize("name", ["SIGKILL", "SIGINT"])
def test_a_build_that_is_stopped_publishes_nothing_partial_and_the_next_carries_on(book, name):
    for seed in range(COUNT):
        scene = SOUP.replace("width = 64", "width = 500\nanimation = { frames = 10 }")
        book.write(f"docs_scenes/many/{seed}.toml", f"seed = {seed}\n{scene}")
    book.run("samebits", "pins", "accept", "--new")
    for path in (book.root / ".samebits/renders/many").rglob("*.*"):
        path.unlink()

    def finished():
        return len(list((book.root / ".samebits/renders/many").rglob("*.json")))

    before = book.contents("figures")
    build = book.start("snakemake", "figures", start_new_session=True, preexec_fn=hear_ctrl_c)
    while finished() < 4 and build.poll() is None:
        time.sleep(0.002)
    os.killpg(build.pid, getattr(signal, name))
    build.communicate()
    done = finished()
    assert 2 <= done < COUNT
    assert book.contents("figures") == before
    book.write("figures/.0123.partial", "what a kill while copying leaves")
    assert len(rendered(book.build())) == COUNT - done
    pictures = [*book.contents("figures")]
    assert book.run("samebits", "verify", *pictures).count(": ok") == len(pictures) == 5 + 2 * COUNT


def test_a_site_that_fails_leaves_the_last_one_whole(book):
    book.run("snakemake")
    site = book.contents("site")
    book.write("docs/index.md", "# Home\n\n[broken](absent.md)\n")
    assert "the site was not built" in book.run("snakemake", status=1)
    assert book.contents("site") == site


def test_a_node_with_another_processor_renders_under_the_planned_key(book):
    result = next((book.root / ".samebits/renders/soup").glob("*.json"))
    book.run("python", "-m", "samebits.tasks", "--build", "1-00000000", "render", "soup")
    assert checksums.read(result.with_stem(result.stem[:-8] + "0" * 8)) == checksums.read(result)


@pytest.mark.slow
@pytest.mark.skipif(os.name == "nt", reason="Windows has no such signals")
@pytest.mark.parametrize("command", [("snakemake", "figures"), ("samebits", "pins", "check")])
@pytest.mark.parametrize("end", ["Ctrl-C", "mend the scene"])
def test_a_render_that_would_never_end_is_given_up(book, command, end):
    book.edit("docs_scenes/soup.toml", "step = 8", "step = 100_000_000_000_000")
    build = book.start(*command, preexec_fn=hear_ctrl_c)
    try:
        assert any("render soup" in line for line in build.stdout)
        time.sleep(2)
        if end == "Ctrl-C":
            build.send_signal(signal.SIGINT)
        else:
            book.write("docs_scenes/soup.toml", SOUP)
        assert "Traceback" not in build.communicate(timeout=60)[0]
    finally:
        build.kill()
    assert build.returncode != 0


@pytest.mark.slow
@pytest.mark.skipif(os.name == "nt", reason="Windows has no such signals")
@pytest.mark.parametrize(
    "command", [("snakemake",), ("mkdocs", "build"), ("samebits", "pins", "check")]
)
@pytest.mark.parametrize("busy", ["a model", "the compiler"])
def test_one_ctrl_c_ends_a_build_whatever_it_is_doing(book, command, busy):
    book.write("models/walker.py", source(step="Path('begun').touch(); sum(iter(int, 1))"))
    book.write("docs_scenes/walk.toml", SCENE)
    if busy == "the compiler":
        book.environment["SAMEBITS_CACHE"] = str(book.root / "cache")
    build = book.start(*command, start_new_session=True, preexec_fn=hear_ctrl_c)
    try:
        while build.poll() is None and not [
            *book.root.glob("begun"),
            *book.root.glob("cache/*/*/*.nbc"),
        ]:
            time.sleep(0.05)
        os.killpg(build.pid, signal.SIGINT)
        output = build.communicate(timeout=10)[0]
    finally:
        build.kill()
    assert build.returncode != 0
    assert "Traceback" not in output
    assert ("walk was stopped, at models/walker.py:17" in output) == (busy == "a model")


@pytest.mark.slow
def test_two_builds_at_once_both_end_well(book):
    before = book.contents("figures")
    for folder in (".samebits", "figures"):
        shutil.rmtree(book.root / folder)
    builds = [book.start("snakemake") for _ in range(2)]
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
