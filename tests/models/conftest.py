import pytest

from tests.models.walker import Folder


@pytest.fixture
def folder(here):
    """The current folder, with a small model and its scene."""
    return Folder(here)
