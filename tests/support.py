"""What several test modules need."""

import functools
import http.server
import importlib.util
import json
import os
import shutil
import subprocess
import threading
from contextlib import contextmanager
from pathlib import Path

import pytest
from click.testing import CliRunner

import samebits
from samebits.cli import main

ROOT = Path(__file__).parents[1]
THREE_AUTOMATA = ROOT / "docs_scenes" / "worlds" / "three-automata.toml"
VERTEX_FIGURES = {
    "square": "4.4.4.4",
    "hex": "6.6.6",
    "triangle": "3.3.3.3.3.3",
    **{name: name for name in ("3.6.3.6", "4.8.8", "3.12.12", "3.4.6.4", "4.6.12")},
    **{name: name for name in ("3.3.3.4.4", "3.3.4.3.4", "3.3.3.3.6")},
}
TILINGS = list(VERTEX_FIGURES)
BOUNDARIES = ["dead", "wrap", "live"]


def program(name):
    """The path of a program that users may lack. CI must have it, unless it says otherwise."""
    if path := shutil.which(name):
        return path
    return _lacking(name, name)


def axe_core():
    """The text of axe-core's script, which checks a page's accessibility."""
    path = ROOT / "node_modules" / "axe-core" / "axe.min.js"
    if not path.is_file():
        _lacking("axe-core", "axe-core, with `npm install`,")
    return path.read_text("utf-8")


def lifelib():
    """The module of python-lifelib, which compiles C++ when it first loads a rule."""
    if os.name == "nt":
        pytest.skip("python-lifelib needs Cygwin on Windows")
    program("g++")
    if not importlib.util.find_spec("lifelib"):
        _lacking("python-lifelib", "python-lifelib")
    return importlib.import_module("lifelib")


def _lacking(name, what):
    if os.environ.get("CI") and name not in os.environ.get("SAMEBITS_CI_LACKS", "").split():
        pytest.fail(f"{name} is not installed")
    pytest.skip(f"install {what} to run this test")


class _QuietHandler(http.server.SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@contextmanager
def serving(folder):
    """Serve a folder on loopback, and give its address."""
    handler = functools.partial(_QuietHandler, directory=folder)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()


def pdf_text(path):
    """The words of a PDF in reading order, with single spaces between them."""
    command = [program("pdftotext"), "-raw", path, "-"]
    return " ".join(subprocess.check_output(command, encoding="utf-8").split())


def gpu():
    """The adapter that --gpu would use."""
    from samebits.automata.kernels.gpu.device import adapters
    from samebits.automata.runtime.gpu_self_test import require_trusted_gpu

    if not adapters():
        _lacking("vulkan", "a Vulkan driver, such as mesa-vulkan-drivers,")
    return require_trusted_gpu()


def world(*automata, family="square", size=(12, 10), boundary="dead", threads=None, **keys):
    tiling = {"family": family, "size": size, "boundary": boundary}
    return samebits.load({"tiling": tiling, "automata": automata, **keys}, threads=threads)


def soup(rule="B3/S23", chance=0.4, **keys):
    return {"rule": rule, "start": {"random": chance}, **keys}


def cli(*arguments, status=0):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert status in (None, result.exit_code), result.output
    return result


def run_json(*arguments):
    return json.loads(cli("run", *arguments, "--json").stdout)
