"""A small built site in Chromium, as a reader uses it."""

import io
import re
import subprocess

import av
import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.book.reading.auditing import LOADED, SCREENS, serious_findings, watch
from tests.support import pdf_text, program, serving

pytestmark = pytest.mark.slow
AWAITING_PLAYER = (
    "figure:has(a.samebits-play[hidden]):not(:has(.samebits-player, button.samebits-play))"
)
UNFOLD = "document.querySelectorAll('details').forEach((details) => (details.open = true))"


@pytest.fixture(scope="module")
def address(published):
    with serving(published.root) as root:
        yield f"{root}site/"


@pytest.fixture
def visit(browser, address):
    """Opens a page. The test fails if that has an error, or asks another host for anything."""
    visited = []

    def visit(path="", width=1280, **options):
        page = browser.new_page(viewport={"width": width, "height": 800}, **options)
        visited.append((page, watch(page, address)))
        page.goto(address + path)
        expect(page.locator(AWAITING_PLAYER)).to_have_count(0)
        return page

    yield visit
    for page, trouble in visited:
        page.close()
        assert trouble == []


def figure(page, name):
    return page.locator(f'[id="figure-{name}"]')


@pytest.mark.sample(3, rest="thorough")
@pytest.mark.parametrize(("width", "scheme"), SCREENS)
def test_pages_fit_the_screen_and_pass_axe(visit, width, scheme):
    for path in ("gallery/", "results/", ""):
        page = visit(path, width, color_scheme=scheme)
        page.evaluate(UNFOLD)
        assert page.evaluate(LOADED) > 3
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert serious_findings(page) == []
    page.get_by_role("button", name="Enlarge: Figure 4").click()
    assert serious_findings(page) == []


def test_each_copy_button_copies_its_own_block(visit):
    for path, count in (("", 12), ("results/", 11)):
        page = visit(path, permissions=["clipboard-read", "clipboard-write"])
        page.evaluate(UNFOLD)
        ids = page.evaluate("[...document.querySelectorAll('[id]')].map(({ id }) => id)")
        assert len(ids) == len(set(ids))
        expect(blocks := page.locator("figure pre")).to_have_count(count)
        for block in blocks.all():
            block.get_by_role("button").click()
            copied = page.evaluate("navigator.clipboard.readText()")
            assert copied.strip() == block.locator("code").text_content().strip()


@pytest.mark.parametrize(("width", "query"), [(1280, "avalanche"), (390, "Fibonacci")])
def test_a_search_hit_lands_on_the_figure(visit, width, query):
    page = visit("results/", width)
    if width == 390:
        page.locator(".md-header__button[for=__search]").click()
    page.locator(".md-search__input").press_sequentially(query)
    page.locator(".md-search-result__link", has_text="Figure 4. Fibonacci.").click()
    expect(figure(page, "soup").locator("img")).to_be_in_viewport(ratio=0.99)
    expect(figure(page, "soup").locator(".samebits-caption")).to_be_in_viewport()
    assert page.get_by_role("article").get_by_role("heading").count() == 1


def test_buttons_have_names_of_their_own_and_suit_a_finger(visit):
    page = visit("", 390)
    for name in ("Pause: Figure 1", "Enlarge: Figure 1"):
        expect(figure(page, "ships/glider").get_by_role("button", name=name)).to_be_visible()
    expect(figure(page, "soup").locator("summary")).to_have_accessible_name(
        re.compile(r"Scene \w{16}: Figure 4")
    )
    controls = page.locator("figure :is(summary, .samebits-button, .samebits-player button)").all()
    assert min(control.bounding_box()["height"] for control in controls) >= 44


@pytest.mark.parametrize(("path", "name"), [("", "soup"), ("results/", "plot")])
def test_a_phone_enlarges_a_figure(visit, path, name):
    page = visit(path, 390, color_scheme="dark")
    small = figure(page, name).locator("img:visible")
    (button := figure(page, name).get_by_role("button", name="Enlarge")).press("Enter")
    large = page.get_by_role("dialog").locator("img")
    assert large.get_attribute("src") == small.evaluate("image => image.currentSrc")
    assert large.bounding_box()["width"] > 1.4 * small.bounding_box()["width"]
    assert large.bounding_box()["x"] >= 0, "or its left side could not be scrolled to"
    page.keyboard.press("Escape")
    expect(button).to_be_focused()
    small.click()
    page.get_by_role("button", name="Close: Figure").click()
    expect(page.locator("dialog")).to_have_count(0)


def test_opening_a_scene_moves_no_figure_of_its_row(visit):
    page = visit()
    summaries = page.locator(".samebits-row summary").all()
    before = [summary.bounding_box() for summary in summaries]
    summaries[1].click()
    assert [summary.bounding_box() for summary in summaries] == before
    assert len(before) == 3


def test_a_picture_keeps_its_own_colours_at_twice_the_density(visit, published):
    page = visit(device_scale_factor=2)
    shot = Image.open(io.BytesIO(figure(page, "soup").locator("img").screenshot()))
    inside = shot.crop((4, 4, shot.width - 4, shot.height - 4))
    drawn = Image.open(published.root / "figures/soup.png")
    shown, real = ({c for _, c in i.convert("RGB").getcolors(1 << 16)} for i in (inside, drawn))
    assert shown <= real


def test_printing_gives_stills_and_keeps_figures_whole(visit, published, tmp_path):
    page = visit()
    playing = figure(page, "ships/glider").locator("canvas")
    expect(playing).to_be_visible()
    still = Image.open(published.root / "figures/ships/glider.png").convert("RGB")
    for height in (7, 9, 11):
        page.pdf(path=(pdf := tmp_path / f"{height}.pdf"), width="8in", height=f"{height}in")
        subprocess.run(
            [program("pdfimages"), "-png", "-p", pdf, tmp_path / f"{height}"], check=True
        )
        sheets = subprocess.check_output([program("pdftotext"), pdf, "-"], text=True).split("\f")
        captions = [sheet.count("Figure") for sheet in sheets]
        pictures = [len(list(tmp_path.glob(f"{height}-{i + 1:03}-*"))) for i in range(len(sheets))]
        assert pictures == captions
        printed = [Image.open(path).convert("RGB") for path in tmp_path.glob(f"{height}-*")]
        assert [picture.tobytes() for picture in printed].count(still.tobytes()) == 2
        assert not re.search("Pause|Enlarge|Scene", pdf_text(pdf))
    expect(playing).to_be_visible()


def test_a_wide_table_is_printed_to_its_last_column(visit, tmp_path):
    visit("results/").pdf(path=tmp_path / "a.pdf")
    assert "011.5" in pdf_text(tmp_path / "a.pdf").replace(" ", "")


def test_the_gallery_has_headings_and_small_pictures(visit):
    page = visit("gallery/")
    headings = page.get_by_role("article").get_by_role("heading", level=2)
    assert headings.all_inner_texts() == ["Worlds", "The results", "Other figures"]
    page.evaluate(LOADED)
    sizes = page.evaluate("[...document.images].map((i) => [i.naturalWidth, i.naturalHeight])")
    assert len(sizes) == 9
    assert all(width <= 360 and height <= 270 for width, height in sizes)
    page.get_by_role("link", name="Fibonacci").click()
    expect(figure(page, "soup")).to_be_in_viewport()


def test_links_download_the_video_the_pdf_and_the_archive(visit, published):
    page, saved = visit(), {}
    figure(page, "ships/glider").locator("summary").click()
    for text in ("MP4", "PDF", "glider.zip"):
        with page.expect_download() as started:
            figure(page, "ships/glider").get_by_role("link", name=text).click()
        saved[started.value.suggested_filename] = started.value.path()
    with av.open(saved["glider.mp4"]) as video:
        assert len(list(video.decode(video=0))) >= 4
    subprocess.run([program("qpdf"), "--check", saved["glider.pdf"]], check=True)
    for name, folder in (("pdf", "figures"), ("zip", "site/docs_scenes")):
        original = published.root / folder / f"ships/glider.{name}"
        assert saved[f"glider.{name}"].read_bytes() == original.read_bytes()
