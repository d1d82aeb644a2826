import pytest
from playwright.sync_api import sync_playwright

from tests.support import program


@pytest.fixture
def page():
    """A page of Chromium, whose scripts must raise no error."""
    path, errors = program("chromium"), []
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=path).new_page()
        page.on("pageerror", lambda error: errors.append(error))
        yield page
    assert not errors
