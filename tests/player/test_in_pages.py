"""The player in a built site, in Chromium."""

import itertools

import pytest
from playwright.sync_api import expect

from tests.book.bench import Bench
from tests.book.reading.auditing import SCREENS, serious_findings, watch
from tests.book.reading.small_book import CONFIG, FILLER, MODEL
from tests.player.pictures import SOUP, frames_of, pixels_of, shows
from tests.support import serving

pytestmark = pytest.mark.slow
STROBE = """\
[tiling]
size = [4, 4]
boundary = "wrap"
[[automata]]
rule = "B0/S"
start = { random = 0.0 }
[figure]
alt = "A strobe."
width = 400
animation = { frames = 2, ms = 200 }
"""
SCRIPT = """\
import matplotlib.pyplot as plt
from matplotlib.animation import FuncAnimation

figure, axes = plt.subplots(figsize=(3, 2))
axes.set(xlim=(0, 9), ylim=(0, 9))
(dot,) = axes.plot([], [], "o")
animation = FuncAnimation(figure, lambda i: dot.set_data([i // 2], [i // 2]), 8, interval=80)
"""
FILES = {
    "mkdocs.yml": CONFIG.replace("nav: [index.md, results.md, gallery.md]\n", "")
    .replace("content.code.copy", "navigation.instant")
    .replace("}", ", toggle: {icon: material/circle, name: Theme}}")
    + """\
site_url: !ENV SITE_URL
extra_css: [assets/samebits.css]
extra_javascript: [assets/samebits.js]
markdown_extensions:
  - samebits:
      build_id: !!python/object/apply:secrets.token_hex []
""",
    "samebits.toml": "",
    "docs_scenes/soup.toml": SOUP,
    "docs_scenes/slow.toml": STROBE,
    "docs_scenes/fast.toml": STROBE.replace("200", "50"),
    "docs_scenes/dot.toml": '[program]\nfile = "dot.py"\n[figure]\nalt = "A dot."\n',
    "dot.py": SCRIPT,
    "docs_scenes/walk.toml": '[model]\nname = "walk:Walk"\n[[commands]]\nstep = 3\n'
    '[figure]\nalt = "A walk."\nwidth = 64\nanimation = { frames = 4 }\n',
    "models/walk.py": MODEL.replace("from stride import STRIDE", "STRIDE = 1"),
    "docs/index.md": f"# Home\n\n![](scene:soup)\n\n{FILLER * 2}![](scene:dot)\n\n[On](more.md)\n",
    "docs/more.md": "# More\n\n[![](scene:walk)](index.md)\n\n"
    "![](scene:slow) ![](scene:fast) ![](scene:soup)\n",
}
COUNT_PAINTS = """async (canvas) => {
  const context = canvas.getContext("2d"), times = [];
  const draw = context.drawImage.bind(context);
  context.drawImage = (...given) => (times.push(performance.now()), draw(...given));
  await new Promise((resolve) => setTimeout(resolve, 1500));
  return times;
}"""


@pytest.fixture(scope="module")
def book(tmp_path_factory):
    book = Bench(tmp_path_factory.mktemp("player"))
    for name, text in FILES.items():
        book.write(name, text)
    with serving(book.root) as root:
        book.run("samebits", "pins", "accept", "--new")
        book.address = root
        for builder in ("zensical", "mkdocs"):
            book.environment["SITE_URL"] = f"{book.address}{builder}/"
            book.run(builder, "build", "--strict")
            (book.root / "site").rename(book.root / builder)
        yield book


@pytest.fixture
def visit(browser, book):
    visited = []

    def visit(path="mkdocs/", width=1280, **options):
        page = browser.new_page(viewport={"width": width, "height": 800}, **options)
        visited.append((page, watch(page, book.address)))
        page.goto(book.address + path)
        return page

    yield visit
    for page, trouble in visited:
        page.close()
        assert trouble == []


def button(place, name):
    return place.get_by_role("button", name=f"{name}:")


def number(place):
    return int(place.locator(".samebits-time b").text_content())


@pytest.mark.parametrize(
    ("name", "ms", "unit", "first", "every"),
    [("soup", 50, "Generation", 100, 3), ("dot", 80, "Frame", 0, 1)],
)
def test_each_frame_is_pillows_in_any_order(visit, book, name, ms, unit, first, every):
    figure = visit(reduced_motion="reduce").locator(f"#figure-{name}")
    frames = frames_of(book.root / f"figures/{name}.webp", ms)
    figure.scroll_into_view_if_needed()
    expect(scrubber := figure.get_by_role("slider", name=unit)).to_be_visible()
    assert scrubber.get_attribute("max") == str(len(frames) - 1)
    for index in [*range(len(frames)), *(i * 11 % len(frames) for i in range(12))]:
        scrubber.fill(str(index))
        assert shows(figure.locator("canvas"), frames[index]), index
        assert number(figure) == first + index * every


def test_pausing_stepping_and_keys(visit, book):
    page, frames = visit(), frames_of(book.root / "figures/soup.webp", 50)
    figure, canvas = page.locator("#figure-soup"), page.locator("#figure-soup canvas")
    expect(figure.locator(".samebits-time b")).not_to_have_text(["100"])
    expect(canvas).to_be_visible()
    button(figure, "Pause").click()
    paused = (number(figure) - 100) // 3
    page.wait_for_timeout(200)
    assert pixels_of(canvas) == frames[paused]
    for name, index in (("Next frame", paused + 1), ("Previous frame", paused)):
        button(figure, name).click()
        assert shows(canvas, frames[index % 40])
    for key, index in (("Home", 0), ("ArrowLeft", 39), ("ArrowRight", 0), ("End", 39)):
        page.keyboard.press(key)
        assert shows(canvas, frames[index])
    for key, speed in (("+", "2"), ("+", "4"), ("+", "4"), ("-", "2")):
        page.keyboard.press(key)
        expect(figure.get_by_role("combobox", name="Speed")).to_have_value(speed)
    page.keyboard.press("k")
    expect(button(figure, "Pause")).to_be_visible()
    page.emulate_media(reduced_motion="reduce")
    expect(button(figure, "Play")).to_be_visible()


def test_nothing_is_fetched_unseen_or_unasked(visit):
    fetched = (
        "performance.getEntriesByType('resource').flatMap((r) => r.name.match(/\\w+.webp/) ?? [])"
    )
    page = visit()
    expect(page.locator("#figure-soup canvas")).to_be_visible()
    assert page.evaluate(fetched) == ["soup.webp"]
    page.locator("#figure-dot").scroll_into_view_if_needed()
    expect(page.locator("#figure-dot canvas")).to_be_visible()
    assert page.locator("#figure-soup canvas").evaluate(COUNT_PAINTS) == []
    calm = visit(reduced_motion="reduce")
    expect(calm.locator("#figure-soup .samebits-time")).to_have_text("Generation 121")
    calm.wait_for_timeout(200)
    assert calm.evaluate(fetched) == []


def test_speed_makes_nothing_flash(visit):
    page = visit("mkdocs/more/")
    expect(button(page.locator("#figure-fast"), "Play (flashes)")).to_be_visible()
    figure = page.locator("#figure-slow")
    figure.get_by_role("combobox").select_option("4")
    expect(button(figure, "Pause")).to_be_visible()
    times = figure.locator("canvas").evaluate(COUNT_PAINTS)
    assert len(times) > 1
    assert min(b - a for a, b in itertools.pairwise(times)) >= 1000 / 6


@pytest.mark.parametrize("way", ["Enlarge", "Full screen"])
def test_a_larger_view_keeps_the_frame_and_the_controls(visit, book, way):
    page, frames = visit(reduced_motion="reduce"), frames_of(book.root / "figures/soup.webp", 50)
    figure, dialog = page.locator("#figure-soup"), page.get_by_role("dialog", name="Figure 1")
    expect(button(figure, "Play")).to_be_visible()
    button(figure, way).click()
    assert dialog.locator("canvas").bounding_box()["width"] >= 900
    assert shows(dialog.locator("canvas"), frames[7])
    button(dialog, "Next frame").click()
    assert page.evaluate("!!document.fullscreenElement") == (way == "Full screen")
    assert serious_findings(page) == []
    button(dialog, "Close").click()
    expect(button(figure, way)).to_be_focused()
    assert shows(figure.locator("canvas"), frames[8])
    assert figure.locator("canvas").bounding_box()["width"] == 600
    page.wait_for_function("!document.fullscreenElement")


@pytest.mark.sample(7, rest="thorough")
@pytest.mark.parametrize("builder", ["mkdocs", "zensical"])
@pytest.mark.parametrize(("width", "scheme"), SCREENS)
def test_instant_navigation_links_and_small_screens(visit, builder, width, scheme):
    page = visit(f"{builder}/", width, color_scheme=scheme, has_touch=True)
    expect(page.locator("#figure-soup canvas")).to_be_visible()
    page.evaluate("window.isSamePage = true")
    page.get_by_role("link", name="On", exact=True).tap()
    button(walk := page.locator("#figure-walk"), "Pause").tap()
    walk.get_by_role("slider", name="Step").fill("2")
    assert number(walk) == 5
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert serious_findings(page) == []
    walk.locator("canvas").tap()
    expect(page.get_by_role("heading", name="Home")).to_be_visible()
    assert page.evaluate("window.isSamePage")


def test_a_run_in_the_browser_pauses_and_hides_it(visit):
    page = visit()
    expect((figure := page.locator("#figure-soup")).locator("canvas")).to_be_visible()
    figure.evaluate("f => f.dispatchEvent(new Event('samebits-run'))")
    expect(button(figure, "Play")).to_be_visible()
    figure.evaluate("f => f.classList.add('samebits-running')")
    expect(figure.locator("img:visible, canvas:visible, input:visible")).to_have_count(0)
    page.emulate_media(media="print")
    expect(figure.locator("img")).to_be_visible()
    expect(figure.locator("canvas")).to_be_hidden()


def test_the_browser_plays_what_the_player_cannot_read(browser, book):
    page = browser.new_page()
    page.route("**/*.webp?*", lambda route: route.fulfill(body=b"not a WebP file"), times=1)
    for address in (f"{book.address}mkdocs/", (book.root / "mkdocs/index.html").as_uri()):
        page.goto(address)
        page.wait_for_function("document.querySelector('figure img').currentSrc.includes('.webp')")
        expect((figure := page.locator("#figure-soup")).locator("canvas, input")).to_have_count(0)
        button(figure, "Pause").click()
        assert ".png" in figure.locator("img").get_attribute("src")
    page.close()


def test_a_preview_swaps_the_animation(visit, book):
    page = visit(reduced_motion="reduce")
    (figure := page.locator("#figure-soup")).get_by_role("slider").fill("0")
    assert shows(figure.locator("canvas"), frames_of(book.root / "figures/soup.webp", 50)[0])
    figure.locator("a.samebits-play").evaluate("a => (a.href = 'figures/dot.webp')")
    assert shows(figure.locator("canvas"), frames_of(book.root / "figures/dot.webp", 80)[0])
