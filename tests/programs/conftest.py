import pytest

from tests.programs.script_book import ScriptBook


@pytest.fixture
def scripts(tmp_path):
    return ScriptBook(tmp_path / "caf\u00e9 book")
