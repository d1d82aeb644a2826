"""The button "Run here" in a built site. tests/automata/browser has what the driver does."""

import re

import pytest
from playwright.sync_api import expect

from samebits.book.pins.pin import read_pin
from tests.book.bench import FILES, SOUP, Bench
from tests.book.reading.auditing import SCREENS, serious_findings, watch
from tests.support import serving

pytestmark = pytest.mark.slow
CONFIG = """\
site_name: Test
plugins: [samebits]
extra_css: [assets/samebits.css]
extra_javascript: [assets/samebits.js]
markdown_extensions:
  - samebits:
      build_id: !!python/object/apply:secrets.token_hex []
theme:
  name: material
  font: false
  palette:
    - {media: "(prefers-color-scheme: light)", scheme: default}
    - {media: "(prefers-color-scheme: dark)", scheme: slate}
"""
PAGE = "# Ships\n\n" + "\n\n".join(f"![](scene:{n})" for n in ("ships/glider", "ant", "frozen"))


@pytest.fixture(scope="module")
def book(tmp_path_factory):
    book = Bench(tmp_path_factory.mktemp("run"))
    ant = SOUP.replace("B3/S23", "Langton's Ant")
    scenes = {"docs_scenes/ant.toml": ant, "docs_scenes/frozen.toml": f"freeze = true\n{SOUP}"}
    for name, text in (FILES | scenes | {"mkdocs.yml": CONFIG, "docs/more/ships.md": PAGE}).items():
        book.write(name, text)
    book.run("samebits", "pins", "accept", "--new")
    return book


@pytest.fixture(scope="module", params=["mkdocs", "zensical"])
def address(book, request):
    book.run(request.param, "build")
    with serving(book.root) as root:
        yield f"{root}site/"


def figure(page, name):
    return page.locator(f'figure[data-samebits-scene="{name}"]')


def test_nothing_is_loaded_before_the_press_and_closing_brings_the_picture_back(
    book, address, browser
):
    with browser.new_page() as page:
        trouble, asked = watch(page, address), []
        page.on("request", lambda request: asked.append(request.url))
        page.goto(f"{address}more/ships/", wait_until="networkidle")
        assert not [url for url in asked if re.search("/(runs|drivers)/", url)]
        glider = figure(page, "ships/glider")
        for _ in range(2):
            glider.get_by_role("button", name="Run here", exact=True).click()
            expect(glider).to_have_attribute("data-verified", "true", timeout=60_000)
            pinned = read_pin(book.root / "pins/figures/ships/glider.toml").states["3"]
            assert glider.get_attribute("data-hash") == pinned
            expect(glider.locator(".samebits-player")).to_be_hidden()
            glider.get_by_role("button", name="Close").click()
            expect(glider.locator(".samebits-player")).to_be_visible()
            expect(glider.get_by_role("button", name="Run here")).to_be_focused()
            assert glider.get_attribute("data-verified") is None
        expect(figure(page, "ant")).to_contain_text("It cannot run here: a GPU does not run ants.")
        expect(page.get_by_role("button", name="Run here")).to_have_count(1)
        assert trouble == []


@pytest.mark.sample(3, rest="thorough")
@pytest.mark.parametrize(("width", "scheme"), SCREENS[::3])
def test_a_running_figure_fits_the_screen_and_passes_axe(address, browser, width, scheme):
    with browser.new_page(viewport={"width": width, "height": 800}, color_scheme=scheme) as page:
        page.goto(address)
        page.get_by_role("button", name="Run here").click()
        expect(figure(page, "soup")).to_have_attribute("data-verified", "true", timeout=60_000)
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert [found for found in serious_findings(page) if "md-" not in found] == []


@pytest.mark.sample(3, rest="thorough")
@pytest.mark.parametrize(
    ("script", "presses"),
    [("delete Navigator.prototype.gpu", 0), ("navigator.gpu.requestAdapter = async () => null", 1)],
)
def test_a_browser_without_webgpu_has_the_player_and_a_reason(address, browser, script, presses):
    with browser.new_page() as page:
        page.add_init_script(script)
        page.goto(f"{address}more/ships/")
        glider = figure(page, "ships/glider")
        for _ in range(presses):
            glider.get_by_role("button", name="Run here").click()
        expect(glider).to_contain_text("It cannot run here: this browser offers no WebGPU")
        expect(glider.locator(".samebits-player")).to_be_visible()


def test_only_the_site_has_the_data(book, address):
    found = [path.relative_to(book.root).as_posix() for path in book.root.glob("[!.]*/**/*.bin")]
    assert sorted(found) == ["site/assets/runs/ships/glider.bin", "site/assets/runs/soup.bin"]
