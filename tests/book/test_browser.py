"""The built site and the live preview, in headless Chromium."""

import io
import shutil
import socket
import time

import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.book.bench import SOUP, Bench, wait_for
from tests.book.preview.serving import until
from tests.book.reading.auditing import LOADED
from tests.support import ROOT, serving

TIMEOUT_SECONDS = 30
expect.set_options(timeout=1000 * TIMEOUT_SECONDS)


@pytest.fixture(scope="module")
def site(browser, tmp_path_factory):
    """This project's own book, served from a folder below the root as GitHub Pages does."""
    book = Bench(tmp_path_factory.mktemp("site"))
    folders = "docs docs_scenes engine examples models pins scripts searches"
    for name in folders.split():
        shutil.copytree(ROOT / name, book.root / name)
    for name in ("mkdocs.yml", "samebits.toml"):
        shutil.copy(ROOT / name, book.root)
    for name in ("renders", "runs", "claims", "functions", "thumbnails"):
        if (ROOT / ".samebits" / name).is_dir():  # as it is in CI, which builds the book first
            shutil.copytree(ROOT / ".samebits" / name, book.root / ".samebits" / name)
    book.run("mkdocs", "build", "--strict")
    with serving(book.root) as root:
        yield book, f"{root}site/"


@pytest.mark.slow
def test_the_built_site(browser, site):
    book, address = site
    page, trouble, images = browser.new_page(viewport={"width": 360, "height": 700}), [], 0
    page.on("console", lambda message: message.type == "error" and trouble.append(message.text))
    page.on("pageerror", lambda error: trouble.append(error))
    page.on("request", lambda r: r.url.startswith((address, "data:")) or trouble.append(r.url))
    for path in sorted((book.root / "site").rglob("index.html")):
        page.goto(address + path.relative_to(book.root / "site").as_posix())
        images += page.evaluate(LOADED)
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, path
    assert trouble == []
    assert images >= 2 * len(list((ROOT / "docs_scenes").rglob("*.toml")))

    def figure(page, name):
        found = page.locator(f'[data-samebits-scene="{name}"]').first
        return found.locator(":is(img, canvas):visible"), found.locator("button.samebits-play")

    page.goto(address + "life/")
    image, button = figure(page, "life/gun")
    page.evaluate(LOADED)
    button.scroll_into_view_if_needed()
    expect(image).to_have_js_property("tagName", "CANVAS")
    first_frame, deadline = image.screenshot(), time.monotonic() + TIMEOUT_SECONDS
    while image.screenshot() == first_frame:
        assert time.monotonic() < deadline, "the animation does not play"
    button.click()
    expect(button).to_have_attribute("title", "Play")

    page.goto(address + "manual/figures/")
    image, button = figure(page, "views/flashing")
    expect(button).to_have_attribute("title", "Play (flashes)")
    assert ".png" in image.get_attribute("src")

    calm = browser.new_page(reduced_motion="reduce")
    calm.on("request", lambda request: ".webp" in request.url and trouble.append(request.url))
    calm.goto(address + "life/")
    calm.evaluate(LOADED)
    expect(figure(calm, "life/gun")[1]).to_have_attribute("title", "Play")
    assert trouble == []


SHOWN = """(figure) => [...figure.querySelectorAll("img")]
  .filter((image) => image.checkVisibility())
  .map((image) => [image.currentSrc, image.width, image.naturalWidth])"""
THEMES = """\
site_name: Test
plugins: [samebits]
theme:
  name: material
  font: false
  palette:
    - {scheme: default, toggle: {icon: material/weather-night, name: Dark}}
    - {scheme: slate, toggle: {icon: material/weather-sunny, name: Light}}
"""


@pytest.mark.slow
def test_plots_suit_the_screen_and_the_theme_and_print_figures_their_text(browser, book):
    book.write("mkdocs.yml", THEMES)
    book.write("docs_scenes/plot.toml", SOUP.replace("width = 64", "plot = {}"))
    paper = 'print = { width = "2in", text_size = 8 }\nformats = ["pdf"]'
    book.write("docs_scenes/paper.toml", SOUP.replace("width = 64", paper))
    book.write("docs/index.md", "# Home\n\n![](scene:plot)\n\n![](scene:paper)\n")
    book.run("samebits", "pins", "accept", "--new")
    book.run("mkdocs", "build", "--strict")
    for width, layout in ((390, "narrow"), (1280, "wide")):
        page = browser.new_page(viewport={"width": width, "height": 800})
        page.goto((book.root / "site" / "index.html").as_uri())
        plot, lightness = page.locator("#figure-plot"), []
        for theme in ("", "-dark"):
            page.evaluate(LOADED)
            [(address, shown, natural)] = plot.evaluate(SHOWN)
            assert f"plot.{layout}{theme}.svg" in address
            assert 15 <= 16 * shown / natural <= 16, "the size of its text"
            picture = Image.open(io.BytesIO(plot.locator("img:visible").screenshot())).convert("L")
            lightness.append((picture.getpixel((0, 0)), *picture.getextrema()))
            page.locator(".md-header__option label:visible").click()
        (light, darkest, _), (dark, _, lightest) = lightness
        assert light - darkest > 150 < lightest - dark
    assert page.locator("#figure-paper").evaluate(SHOWN)[0][1] == 2 * 72 * 16 / 8
    for figure, kinds in (("plot", ["PNG"]), ("paper", ["PDF", "PNG"])):
        links = page.locator(f"#figure-{figure} a[download]")
        assert links.all_text_contents() == [f"{figure}.zip", "scene", *kinds]


@pytest.mark.slow
def test_editing_under_mkdocs_serve(browser, book):
    shutil.rmtree(book.root / ".samebits")
    shutil.rmtree(book.root / "figures")
    book.write("mkdocs.yml", book.read("mkdocs.yml") + "strict: true\n")
    with socket.create_server(("127.0.0.1", 0)) as spare:
        address = f"127.0.0.1:{spare.getsockname()[1]}"
    server = book.start("mkdocs", "serve", "--dev-addr", address)
    try:
        wait_for(server, "Serving on")
        page = browser.new_page()
        page.goto(f"http://{address}/")
        image, card = page.locator("figure img"), page.locator(".samebits-card")
        expect(image).to_have_js_property("naturalWidth", 64)
        expect(card).to_have_count(0)
        book.write("docs_scenes/soup.toml", SOUP.replace("width = 64", "width = 96"))
        expect(image).to_have_js_property("naturalWidth", 96)
        expect(card).to_contain_text("Draft")
        until(lambda: not (book.root / "figures/soup.png").exists())
        book.write("docs_scenes/soup.toml", SOUP.replace("width", "widht"))
        expect(card).to_contain_text("Did you mean 'width'?")
        book.write("docs_scenes/soup.toml", SOUP.replace("width = 64", "width = 80"))
        expect(image).to_have_js_property("naturalWidth", 80)
        book.run("samebits", "pins", "accept", "soup")
        expect(card).to_have_count(0)
    finally:
        server.kill()
        server.communicate()
