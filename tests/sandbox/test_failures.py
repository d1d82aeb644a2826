"""However a model ends, that is its scene's error."""

import itertools
import os
import subprocess
import sys
import time
from contextlib import suppress
from types import SimpleNamespace

import psutil
import pytest

from samebits.book import checking
from samebits.book.book import Book
from samebits.sandbox import workers
from tests.book.bench import SOUP
from tests.support import cli

posix = pytest.mark.skipif(os.name == "nt", reason="these use POSIX's signals and libc")
ENDINGS = {
    "sys.exit(0)": ("SystemExit", True),
    "os._exit(0)": ("ended its process, with status 0", True),
    "ctypes.CDLL(None).exit(0)": ("ended its process, with status 0", False),
    "ctypes.string_at(8)": ("crashed: Segmentation fault", True),
    "os.abort()": ("crashed: Abort", True),
    "os.kill(os.getpid(), 9)": ("most likely because memory ran out", False),
    "np.ones(1 << 58)": ("ran out of memory", True),
}


@posix
@pytest.mark.parametrize("ending", ENDINGS)
def test_the_error_names_the_scene_and_the_line(project, ending):
    words, has_line = ENDINGS[ending]
    project.plant(ending)
    project.write("docs_scenes/soup.toml", SOUP)
    soup, model = checking.check_figures(Book(project.root))
    assert soup.render.record.generation == 8
    place = project.place_of("def __init__") * has_line
    assert model.broken.startswith(f"docs_scenes/x.toml: {place}")
    assert words in model.broken
    assert words in cli("run", project.root / "docs_scenes/x.toml", status=2).output


def set_clock(monkeypatch, clock):
    """Let a test decide how much time the caller of a worker sees pass."""
    monkeypatch.setattr(workers, "time", SimpleNamespace(monotonic=clock))


@posix
@pytest.mark.parametrize("loop", ["time.sleep(999)", "sum(iter(int, 1))"])
def test_a_step_that_never_ends(project, monkeypatch, loop):
    """The clock stands still until the model has reached the line that hangs."""
    monkeypatch.setenv("SAMEBITS_TIMEOUT", "0.7")
    project.plant(f"Path('stuck').touch() or {loop}")
    seconds = itertools.count()
    set_clock(monkeypatch, lambda: next(seconds) if (project.root / "stuck").exists() else 0)
    place = project.place_of("def __init__")
    assert f"{place}the code has finished no step for 0.7 s" in project.build()


@pytest.mark.slow
def test_a_long_run_of_short_steps_has_no_limit(project, monkeypatch):
    """Each step takes one second on the caller's clock, and waits until the caller has seen it."""
    monkeypatch.setenv("SAMEBITS_TIMEOUT", "3")
    top = (
        "def tick():\n"
        "    with open('clock', 'a') as clock: clock.write('s'); size = clock.tell()\n"
        "    while os.path.getsize('clock') == size: time.sleep(0.01)\n"
        "    time.sleep(0.25)  # a quicker step might send no heartbeat"
    )
    project.plant("1", top)
    path = project.root / "models/reader.py"
    path.write_text(path.read_text().replace("pass", "tick()"))
    with (project.root / "docs_scenes/x.toml").open("a") as scene:
        scene.write("[[commands]]\nstep = 8\n")
    project.write("clock", "")

    def clock():
        ticks = (project.root / "clock").read_text()
        if ticks.endswith("s"):
            with (project.root / "clock").open("a") as file:
                file.write(".")
        return ticks.count("s")

    set_clock(monkeypatch, clock)
    assert project.build() == 1
    assert clock() >= 8


def is_running(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "darwin", reason="there a model's programs are not ended")
def test_nothing_outlives_a_killed_command(project):
    """The model starts a program, and then holds the GIL for ever."""
    program = "subprocess.Popen([sys.executable, '-c', 'import time; time.sleep(999)'])"
    project.plant(f"Path('pid').write_text(str({program}.pid)) and sum(iter(int, 1))")
    command = [sys.executable, "-m", "samebits", "run", "docs_scenes/x.toml"]
    with subprocess.Popen(command, cwd=project.root) as process:
        while not (project.root / "pid").exists() and process.poll() is None:
            time.sleep(0.05)
        children = psutil.Process(process.pid).children(recursive=True)
        process.kill()
    assert len(children) >= 2
    give_up = time.monotonic() + 120  # only a failure takes this long
    while any(map(is_running, children)) and time.monotonic() < give_up:
        time.sleep(0.05)
    assert not any(map(is_running, children))
