"""`mkdocs serve` on a small book, seen in headless Chromium."""

import os
import re
import shutil
import signal
import time
from urllib.request import urlopen

import psutil
import pytest
from playwright.sync_api import expect

from samebits.base import files
from tests.book.bench import SOUP
from tests.book.preview.serving import TIMEOUT_SECONDS, serving, until
from tests.book.reading.auditing import SCREENS, serious_findings, watch
from tests.models.walker import SCENE, source

pytestmark = pytest.mark.slow
expect.set_options(timeout=1000 * TIMEOUT_SECONDS)
ENDLESS_SOUP = SOUP.replace("step = 8", "step = 100_000_000_000_000")
SCRIPT = """\
import pathlib, samebits
k = int(pathlib.Path("data/k.txt").read_text())
while k == 0:
    pass
samebits.record(k=k)
"""
PROGRAM = '[program]\nfile = "scripts/k.py"\ninputs = ["data/k.txt"]\n'
HOLD_REBUILDS = """\
import os, time
def on_files(files, config):
    while os.path.exists("hold"):
        time.sleep(0.05)
"""
CLEAR_CACHE = """\
import os
def on_env(env, config, files):
    if os.path.exists("clear"):
        os.remove("clear")
        os.rename(".samebits", "cleared")
"""
WITH_THEMES = """\
site_name: Test
plugins: [samebits]
theme:
  name: material
  font: false
  palette:
    - media: "(prefers-color-scheme: light)"
      scheme: default
      primary: white
      toggle: {icon: material/weather-night, name: Dark}
    - media: "(prefers-color-scheme: dark)"
      scheme: slate
      primary: black
      toggle: {icon: material/weather-sunny, name: Light}
"""
posix = pytest.mark.skipif(os.name == "nt", reason="Windows has no such signals")


def card(page, scene):
    of_scene = f'[data-samebits-scene="{scene}"]'
    return page.locator(f".samebits-card{of_scene}:visible, {of_scene} .samebits-card:visible")


def expect_picture(page, scene, width):
    image = page.locator(f'figure[data-samebits-scene="{scene}"] img')
    expect(image).to_have_js_property("naturalWidth", width)


def add_walker(book, **gaps):
    book.write("models/walker.py", source(**gaps))
    book.write("docs_scenes/walk.toml", SCENE)
    book.write("docs/index.md", "# Home\n\n![](scene:soup)\n\n![](scene:walk)\n")


def test_a_cold_start_answers_while_a_scene_never_ends(page, book):
    shutil.rmtree(book.root / ".samebits")
    shutil.rmtree(book.root / "figures")
    book.write("docs_scenes/soup.toml", ENDLESS_SOUP)
    with serving(book, "--strict") as server:
        page.goto(server.url)
        expect(card(page, "soup")).to_contain_text(re.compile(r"running for \d+ s, at step [1-9]"))
        page.goto(f"{server.url}more/ships/")
        expect_picture(page, "ships/glider", 32)
        page.goto(server.url)
        book.write("docs_scenes/soup.toml", SOUP.replace("width = 64", "width = 96"))
        expect_picture(page, "soup", 96)
        expect(card(page, "soup")).to_contain_text("Draft")
        assert "soup was stopped" in server.log()
        assert "figures/ships/glider.png" in book.contents("figures")
        assert "figures/soup.png" not in book.contents("figures")
        assert not (book.root / "site").exists()
        book.run("samebits", "pins", "accept", "soup")
        expect(card(page, "soup")).to_have_count(0)
        until((book.root / "figures/soup.png").exists)


def test_pages_and_new_pictures_do_not_wait_for_a_rebuild(page, book):
    book.write("hook.py", HOLD_REBUILDS)
    settings = book.read("mkdocs.yml") + "hooks: [hook.py]\nsite_url: http://localhost/sub/\n"
    book.write("mkdocs.yml", settings)
    with serving(book, "--strict") as server:
        book.write("hold", "")
        book.write("docs/index.md", "# Rebuilt\n\n![](scene:soup)\n")
        until(lambda: server.log().count("Building documentation") == 2)
        page.goto(server.url)
        book.write("docs_scenes/soup.toml", SOUP.replace("width = 64", "width = 96"))
        expect_picture(page, "soup", 96)
        expect(card(page, "soup")).to_contain_text("Draft")
        book.write("docs_scenes/soup.toml", SOUP.replace("width", "widht"))
        expect(card(page, "soup")).to_contain_text("Did you mean 'width'?")
        book.write("docs_scenes/soup.toml", SOUP)
        expect_picture(page, "soup", 64)
        expect(card(page, "soup")).to_have_count(0)
        expect(page.locator("h1")).to_have_text("Home")
        (book.root / "hold").unlink()
        expect(page.locator("h1")).to_have_text("Rebuilt")
        book.write("docs/index.md", "A link to [nothing](absent.md) fails a strict build.")
        until(lambda: "error happened during the rebuild" in server.log())
        page.reload()
        expect_picture(page, "soup", 64)


@posix
def test_a_model_that_comes_late_loops_and_runs_out_of_memory(page, book):
    add_walker(book)
    shutil.rmtree(book.root / "models")
    with serving(book) as server:
        page.goto(server.url)
        expect(card(page, "walk")).to_contain_text("there is no models/walker.py")
        book.write("models/walker.py", source(step="sum(iter(int, 1))"))
        expect(card(page, "walk")).to_contain_text("models/walker.py:17")
        book.write("docs_scenes/soup.toml", SOUP.replace("width = 64", "width = 96"))
        expect_picture(page, "soup", 96)
        book.write("models/walker.py", source(step="raise MemoryError"))
        expect(card(page, "walk")).to_contain_text("ran out of memory")
        book.write("models/walker.py", source(step="os.kill(os.getpid(), 9)"))
        expect(card(page, "walk")).to_contain_text("most likely because memory ran out")
        book.write("models/walker.py", source())
        expect_picture(page, "walk", 40)


@posix
def test_a_renderer_that_is_killed_or_does_not_stop(page, book):
    def renderers():
        children = psutil.Process(server.pid).children(recursive=True)
        return [child for child in children if "preview.renderer" in " ".join(child.cmdline())]

    book.write("docs_scenes/soup.toml", ENDLESS_SOUP)
    with serving(book) as server:
        page.goto(server.url)
        expect(card(page, "soup")).to_contain_text("at step")
        renderers()[0].suspend()
        book.write("docs_scenes/soup.toml", SOUP)
        expect_picture(page, "soup", 64)
        book.write("docs_scenes/soup.toml", ENDLESS_SOUP)
        expect(card(page, "soup")).to_contain_text("at step")
        renderers()[0].kill()
        expect(card(page, "soup")).to_contain_text("most likely because memory ran out")
        book.write("docs_scenes/soup.toml", SOUP.replace("width = 64", "width = 96"))
        expect_picture(page, "soup", 96)


def test_a_run_stops_when_its_data_changes_and_not_for_its_title(page, book):
    book.write("scripts/k.py", SCRIPT)
    book.write("docs_scenes/k.toml", PROGRAM)
    book.write("docs/index.md", "# Home\n\n![](scene:k)\n")
    with serving(book) as server:
        page.goto(server.url)
        expect(card(page, "k")).to_contain_text("No such file")
        book.write("data/k.txt", "0")
        expect(card(page, "k")).to_contain_text(re.compile("running.*scripts/k.py:"))
        starts = server.log().count("render k")
        # By rename, or the server might find the file empty, and rightly stop the run.
        files.write(book.root / "docs_scenes/k.toml", f'title = "New"\n{PROGRAM}'.encode())
        book.write("docs/index.md", "# Later\n\nIt is {scene:k k}.\n")
        expect(page.locator("h1")).to_have_text("Later")
        assert server.log().count("render k") == starts
        book.write("data/k.txt", "7")
        expect(page.locator("article")).to_contain_text("It is 7.")


def test_folders_and_files_that_go_and_come_back(page, book, tmp_path):
    with serving(book) as server:
        page.goto(server.url)
        for folder, lack in (("docs_scenes", "there is no scene"), ("pins", "pins")):
            kept = shutil.move(book.root / folder, tmp_path / "kept")
            expect(page.locator("article")).to_contain_text(lack)
            shutil.copytree(kept, book.root / folder)
            shutil.rmtree(kept)
            expect(page.locator("article")).not_to_contain_text(lack)
            expect_picture(page, "soup", 64)
        book.write("samebits.toml", "[figure]\nfnot = 1\n")
        expect(card(page, "soup")).to_contain_text("unknown key")
        (book.root / "samebits.toml").unlink()
        expect(card(page, "soup")).to_have_count(0)
        start = '{ pattern = "../patterns/new.rle" }'
        book.write("docs_scenes/soup.toml", SOUP.replace("{ random = 0.4 }", start))
        expect(card(page, "soup")).to_contain_text("new.rle")
        book.write("patterns/new.rle", "3o!\n")
        expect(card(page, "soup")).to_contain_text("Draft")
        shutil.rmtree(book.root / ".samebits")
        book.write("docs/index.md", "# Later\n\n![](scene:soup)\n")
        expect(page.locator("h1")).to_have_text("Later")
        expect_picture(page, "soup", 64)


def test_a_cache_that_is_cleared_in_the_middle_of_a_rebuild(page, book):
    book.write("hook.py", CLEAR_CACHE)
    book.write("mkdocs.yml", book.read("mkdocs.yml") + "hooks: [hook.py]\n")
    with serving(book) as server:
        page.goto(server.url)
        expect_picture(page, "soup", 64)
        book.write("clear", "")
        book.write("docs/index.md", "# Later\n\n![](scene:soup)\n")
        expect(page.locator("h1")).to_have_text("Later")
        expect_picture(page, "soup", 64)
        assert (book.root / "cleared").is_dir()


def test_a_failing_model_that_writes_beside_itself_comes_to_rest(page, book):
    add_walker(book, step="open('models/log.txt', 'a').write('.'); 1 / 0")
    with serving(book) as server:
        page.goto(server.url)
        expect(card(page, "walk")).to_contain_text("ZeroDivisionError")
        until(lambda: "Reloading browsers" in server.log().splitlines()[-1])
        log = server.log()
        time.sleep(3)
        assert server.log() == log


@posix
@pytest.mark.parametrize("end", ["SIGINT", "SIGKILL"])
def test_no_process_outlives_the_server(page, book, end):
    add_walker(book, step="sum(iter(int, 1))")
    book.write("docs_scenes/soup.toml", ENDLESS_SOUP)
    with serving(book) as server:
        page.goto(server.url)
        expect(card(page, "walk")).to_contain_text("models/walker.py:17")
        expect(card(page, "soup")).to_contain_text("at step")
        children = psutil.Process(server.pid).children(recursive=True)
        assert len(children) >= 4
        server.send_signal(getattr(signal, end))
        server.wait(TIMEOUT_SECONDS)
        until(lambda: not any(map(is_alive, children)))


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_the_cards_fit_and_pass_an_audit(page, book):
    book.write("docs_scenes/soup.toml", ENDLESS_SOUP)
    book.write("docs_scenes/bad.toml", "[figur]\n")
    shown = (
        "![](scene:soup)",
        "{scene:soup population}",
        "![](scene:bad)",
        "![](scene:ships/glider)",
    )
    book.write("docs/index.md", "\n\n".join(["# Home", *shown]))
    book.write("mkdocs.yml", WITH_THEMES)
    with serving(book) as server:
        trouble = watch(page, server.url)
        for width, scheme in SCREENS:
            page.set_viewport_size({"width": width, "height": 800})
            page.emulate_media(color_scheme=scheme)
            page.goto(server.url)
            expect(page.locator("body")).to_have_attribute(
                "data-md-color-scheme", "slate" if scheme == "dark" else "default"
            )
            expect(card(page, "soup")).to_contain_text("at step")
            assert page.evaluate("document.documentElement.scrollWidth") <= width
            assert serious_findings(page) == []
            page.evaluate("localStorage.clear()")
            page.goto("about:blank")  # or Material would store the scheme again
        assert trouble == []


def test_without_live_reload_the_one_build_has_its_figures(book):
    book.write("docs_scenes/soup.toml", SOUP.replace("width = 64", "width = 96"))
    with serving(book, "--no-livereload") as server, urlopen(server.url) as answer:
        assert b'width="96"' in answer.read()
