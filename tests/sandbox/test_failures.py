"""However a model ends, that is its scene's error."""

import os
import signal
import subprocess
import sys
import time

import psutil
import pytest

from samebits.book import checking
from samebits.book.book import Book
from tests.book.bench import SOUP
from tests.support import cli

pytestmark = pytest.mark.skipif(os.name == "nt", reason="these use POSIX's signals and libc")
ENDINGS = {
    "sys.exit(0)": ("SystemExit", True),
    "os._exit(0)": ("ended its process, with status 0", True),
    "ctypes.CDLL(None).exit(0)": ("ended its process, with status 0", False),
    "ctypes.string_at(8)": ("crashed: Segmentation fault", True),
    "os.abort()": ("crashed: Abort", True),
    "os.kill(os.getpid(), 9)": ("most likely because memory ran out", False),
    "np.ones(1 << 58)": ("ran out of memory", True),
}


@pytest.mark.parametrize("ending", ENDINGS)
def test_the_error_names_the_scene_and_the_line(project, ending):
    words, has_line = ENDINGS[ending]
    project.plant(ending)
    project.write("docs_scenes/soup.toml", SOUP)
    soup, model = checking.judge(Book(project.root))
    assert soup.result.numbers.generation == 8
    place = project.place_of("def __init__") * has_line
    assert model.broken.startswith(f"docs_scenes/x.toml: {place}")
    assert words in model.broken
    assert words in cli("run", project.root / "docs_scenes/x.toml", status=2).output


@pytest.mark.parametrize("loop", ["time.sleep(99)", "sum(iter(int, 1))"])
def test_a_step_that_never_ends(project, monkeypatch, loop):
    monkeypatch.setenv("SAMEBITS_TIMEOUT", "0.7")
    project.plant(loop)
    assert f"{project.place_of('def __init__')}it has finished no step for 0.7 s" in project.build()


def test_a_long_run_of_short_steps_has_no_limit(project, monkeypatch):
    monkeypatch.setenv("SAMEBITS_TIMEOUT", "1")
    project.plant("1")
    path = project.root / "models/reader.py"
    path.write_text(path.read_text().replace("pass", "time.sleep(0.01)"))
    with (project.root / "docs_scenes/x.toml").open("a") as scene:
        scene.write("[[commands]]\nstep = 80\n")
    assert project.build() == 1


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="only there are a model's programs ended")
def test_nothing_outlives_a_killed_command(project):
    project.plant(
        "Path('pid').write_text(str(subprocess.Popen(['sleep', '99']).pid)) and time.sleep(99)"
    )
    command = [sys.executable, "-m", "samebits", "run", "docs_scenes/x.toml"]
    with subprocess.Popen(command, cwd=project.root) as process:
        while not (project.root / "pid").exists() and process.poll() is None:
            time.sleep(0.05)
        children = psutil.Process(process.pid).children(recursive=True)
        process.send_signal(signal.SIGKILL)
    assert len(children) >= 3
    alive = psutil.wait_procs(children, timeout=3)[1]
    assert [child for child in alive if child.status() != psutil.STATUS_ZOMBIE] == []
