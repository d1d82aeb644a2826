import subprocess
import sys

import pytest

from tests.sandbox.project import Project


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path / "caf\u00e9 book")


@pytest.fixture(scope="session")
def landlock():
    code = "from samebits.sandbox import linux; raise SystemExit(not linux.confine(['/'], []))"
    if subprocess.call([sys.executable, "-c", code]):
        pytest.skip("this needs a Linux kernel with Landlock")
