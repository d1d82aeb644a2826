"""A small book, built by the real programs. It can be given a copy of the engine to change."""

import inspect
import io
import os
import re
import shutil
import signal
import subprocess
import sys
from contextlib import chdir, redirect_stderr
from pathlib import Path
from unittest.mock import patch

from samebits import tasks
from samebits.base import installation
from tests.support import ROOT, cli

SOUP = """\
[tiling]
size = [16, 12]
[[automata]]
rule = "B3/S23"
start = { random = 0.4 }
[[commands]]
step = 8
[figure]
alt = "A soup."
caption = "Some cells."
width = 64
"""
GLIDER = """\
[tiling]
size = [8, 8]
boundary = "wrap"
[[automata]]
start = { pattern = "glider.rle" }
[figure]
alt = "A glider."
width = 32
animation = { frames = 4, also = ["gif", "apng"] }
"""
FILES = {
    "docs_scenes/soup.toml": SOUP,
    "docs_scenes/ships/glider.toml": GLIDER,
    "docs_scenes/ships/glider.rle": "bo$2bo$3o!\n",
    "docs/index.md": "# Home\n\n![](scene:soup)\n",
    "docs/more/ships.md": "# Ships\n\n![](scene:ships/glider)\n",
    "mkdocs.yml": "site_name: Test\nplugins: [samebits]\ntheme: {name: material, font: false}\n",
}


def _usual_environment():
    programs = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    variables = os.environ | {"PATH": programs, "PYTHONIOENCODING": "utf-8"}
    variables.pop("PYTEST_CURRENT_TEST", None)
    return variables


class Bench:
    def __init__(self, root):
        self.root = Path(root)
        self.environment = _usual_environment()
        self.checkout = None

    @classmethod
    def make(cls, root):
        bench = cls(root)
        for name, text in FILES.items():
            bench.write(name, text)
        shutil.copytree(ROOT / "profiles", root / "profiles")
        shutil.copy(ROOT / "Snakefile", root)
        return bench

    def copy_engine(self, folder="vendor"):
        """Have the book's programs use a copy of the engine and its pins, in one of its folders.

        With "." the book becomes the engine's own, whose gate does every golden run and is slow.
        """
        self.checkout = self.root / folder
        shutil.copytree(installation.PACKAGE, self.checkout / "engine" / "samebits")
        (self.checkout / "pins").mkdir(exist_ok=True)
        for table in (ROOT / "pins").glob("*.txt"):
            shutil.copy(table, self.checkout / "pins")
        self.environment["PYTHONPATH"] = str(self.checkout / "engine")

    def write(self, name, text):
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        (self.root / name).write_text(text, "utf-8")

    def read(self, name):
        return (self.root / name).read_text("utf-8")

    def edit(self, name, old, new):
        """Edit one of the book's files, and make it look older than anything built."""
        assert "engine/" not in name, "change the engine with `inject`"
        assert old in self.read(name)
        self.write(name, self.read(name).replace(old, new))
        os.utime(self.root / name, (1e9, 1e9))

    def inject(self, module, fault, *arguments):
        """Have the book's programs call `fault(module, *arguments)` when they import `module`.

        The fault becomes a new file beside the module, so the keys of renders and of the gate
        notice it as they would an edit there. The keys of compiled kernels do not, so a fault must
        patch nothing that a kernel uses. Only the function is copied: it must import what it needs.

        Returns the file. Deleting it removes the fault.
        """
        if not self.checkout:
            self.copy_engine()
        engine = self.checkout / "engine"
        shutil.copy(Path(__file__).with_name("fault_loader.py"), engine / "sitecustomize.py")
        name = Path(module.__file__).resolve().relative_to(installation.PACKAGE.parent)
        path = engine / name.with_suffix(f".{fault.__name__}.py")
        call = f"{fault.__name__}(module, *{arguments!r})"
        path.write_text(f"{inspect.getsource(fault)}\n{call}\n", "utf-8")
        return path

    def start(self, name, *arguments, **options):
        program = shutil.which(name, path=self.environment["PATH"])
        output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "encoding": "utf-8"}
        return subprocess.Popen(
            [program, *arguments], cwd=self.root, env=self.environment, **output | options
        )

    def run(self, *command, status=0):
        """Run a program, and return its output.

        Starting Python takes longer than most commands, so `samebits` is called in this process,
        unless the book has an engine or variables of its own.
        """
        if command[0] == "samebits" and self.environment == _usual_environment():
            with chdir(self.root):
                output = cli(*command[1:], status=status).output
        else:
            process = self.start(*command)
            output = process.communicate()[0]
            assert process.returncode == status, output
        assert "Traceback" not in output
        return output

    def build(self, status=0):
        return self.run("snakemake", "figures", status=status)

    def build_directly(self, status=0):
        """Do the one job of `build` in this process, which takes a tenth of the time."""
        assert self.environment == _usual_environment(), "only a new process can have these"
        handler = signal.getsignal(signal.SIGINT)
        with (
            chdir(self.root),
            patch.object(sys, "argv", ["tasks", "figures"]),
            redirect_stderr(io.StringIO()) as output,
        ):
            ending = tasks.main()
        signal.signal(signal.SIGINT, handler)
        assert ending == status, output.getvalue()
        return output.getvalue()

    def contents(self, folder):
        paths = (self.root / folder).rglob("*")
        return {p.relative_to(self.root).as_posix(): p.read_bytes() for p in paths if p.is_file()}


def wait_for(process, *texts):
    """Read a process's output until each text has appeared, as often as it is given."""
    output = ""
    while any(output.count(text) < texts.count(text) for text in texts):
        line = process.stdout.readline()
        assert line, f"the output ended before {texts}:\n{output}"
        output += line


def rendered(output):
    return sorted(re.findall(r"^render ([\w/]+)", output, re.M))
