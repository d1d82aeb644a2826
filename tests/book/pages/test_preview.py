"""A book of programs under `mkdocs serve`, in headless Chromium."""

import socket

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.book.bench import wait_for
from tests.support import program

expect.set_options(timeout=60_000)


@pytest.mark.slow
def test_editing_the_script_of_an_upstream_scene(programs):
    chromium, script = program("chromium"), programs.root / "first/count.py"
    programs.write("docs/index.md", "# Home\n\n![](scene:only)\n\n![](scene:fit#groups)\n")
    script.unlink()
    programs.write("samebits.toml", "[figure]\n")
    with socket.create_server(("127.0.0.1", 0)) as spare:
        address = f"127.0.0.1:{spare.getsockname()[1]}"
    server = programs.start("mkdocs", "serve", "--dev-addr", address)
    try:
        wait_for(server, "Serving on")
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=chromium)
            page = browser.new_page(viewport={"width": 220, "height": 700})
            page.goto(f"http://{address}/")
            card, cell = page.locator(".samebits-card"), page.locator('[id="table-only:t"] td')
            expect(card).to_contain_text("there is no first/count.py")
            script.write_text("import helper, samebits\nsamebits.record(k=helper.k)\n")
            expect(card).to_contain_text("No module named 'helper'")
            programs.write("first/helper.py", "k = 41\n")
            expect(cell).to_have_text("41")
            expect(card).to_contain_text("Draft")
            programs.write("first/helper.py", "k = 512\n")
            expect(cell).to_have_text("512")
            assert page.evaluate("document.documentElement.scrollWidth") <= 220
            wide = page.get_by_role("region", name="Table 2")
            assert wide.evaluate("region => region.scrollWidth > region.clientWidth")
            programs.write("samebits.toml", "[figure]\nfnot = 1\n")
            expect(card.first).to_contain_text("samebits.toml: figure: unknown key")
    finally:
        server.kill()
        server.communicate()
