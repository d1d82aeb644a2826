import compileall
import os
import sys
from collections import Counter

import pytest
from hypothesis import HealthCheck, settings

from samebits.base import installation

# The first example of a test may wait for a compile.
_PATIENT = {"deadline": None, "suppress_health_check": list(HealthCheck)}
settings.register_profile("seeded", derandomize=True, max_examples=60, **_PATIENT)
settings.register_profile("explore", derandomize=False, max_examples=2000, **_PATIENT)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "seeded"))

pytest.register_assert_rewrite("tests.support", "tests.book.bench")


def pytest_configure(config):
    meaning = "keep every n-th case of a test, from the first, and give the others the mark `rest`"
    config.addinivalue_line("markers", f"sample(n, rest): {meaning}")
    # Hundreds of tests start Python, so keep bytecode even under PYTHONDONTWRITEBYTECODE.
    sys.dont_write_bytecode = False
    if not hasattr(config, "workerinput"):
        compileall.compile_dir(installation.PACKAGE, quiet=2)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    seen = Counter()
    for item in items:
        if sample := item.get_closest_marker("sample"):
            if seen[item.function] % sample.args[0]:
                item.add_marker(sample.kwargs["rest"])
            seen[item.function] += 1


@pytest.fixture
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def folder(here):
    """The current folder, with a small model and its scene."""
    from tests.models.walker import Folder

    return Folder(here)


@pytest.fixture(scope="module")
def browser():
    """Chromium, whose WebGPU runs in software where there is no GPU."""
    from playwright.sync_api import sync_playwright

    from tests.support import program

    path = program("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--enable-unsafe-webgpu"])
