import html
import re

import markdown
import pytest

from samebits.base.errors import InputError
from samebits.scenes.reading import scene_files
from tests.book.bench import SOUP, rendered

WORDS = """<script>alert("x")</script> & 'single' 2 * 3 &amp; <b> {braces} {population}"""


def text(page):
    return html.unescape(re.sub(r"<[^>]*>", "", page)).replace("\xa0", " ")


@pytest.mark.slow
def test_numbers_references_quotes_and_the_report_of_unused_figures(book):
    book.write("docs_scenes/spare.toml", SOUP)
    book.run("samebits", "pins", "accept", "--new")
    book.write("mkdocs.yml", book.read("mkdocs.yml") + "nav: [more/ships.md, index.md]\n")
    book.write(
        "docs/more/ships.md",
        "# Ships\n\nSee [](scene:soup), [the *soup*](scene:soup) and `[](scene:x) {scene:x y}`.\n"
        "It has {scene:ships/glider population} cells of {scene:soup cells}.\n\n"
        "![Own words](scene:ships/glider)\n\n![](gallery:s*)\n\n    ![](scene:code)\n",
    )
    assert "no page shows these figures, galleries aside: spare" in book.run(
        "mkdocs", "build", "--strict"
    )
    ships, home = book.read("site/more/ships/index.html"), book.read("site/index.html")
    assert "See Figure 2, the soup and [](scene:x) {scene:x y}.\nIt has 5 cells of 192." in text(
        ships
    )
    assert 'href="../../#figure-soup"' in ships
    assert 'alt="Own words"' in ships
    assert 'id="figure-soup"' in home
    assert "Figure 2. Some cells." in text(home)
    assert SOUP in text(home)
    command = re.search(r"samebits run .* --expect \w{16}", text(home))[0]
    book.run(*command.split())
    assert scene_files.read(book.root / "soup.png") == scene_files.read(
        book.root / "figures/soup.png"
    )


def test_a_caption_with_html_and_quotes_stays_text(book):
    words = f"title = '''{WORDS}'''\n" + SOUP.replace('"Some cells."', f"'''{WORDS}'''")
    book.write("docs_scenes/soup.toml", words.replace('"A soup."', f"'''{WORDS}'''"))
    book.write("docs/index.md", "# Home\n\n![](scene:soup)\n\n![](gallery:*)\n")
    book.run("mkdocs", "build", "--strict")
    page = book.read("site/index.html")
    assert "<script>alert" not in page
    assert re.search(re.escape(f"Figure 1. {WORDS[:-12]}") + r"\d+\n", text(page))
    assert html.unescape(
        re.search(r'<img src="[^"]*soup.png[^"]*" alt="([^"]*)"', page)[1]
    ).startswith(WORDS[:-12])


def test_faults_in_pages_are_all_named(book):
    book.edit("docs_scenes/soup.toml", 'alt = "A soup."', "")
    book.write("docs/more/ships.md", "![](scene:suop) {scene:soup period} [](scene:ships/glider)")
    output = book.run("mkdocs", "build", status=1)
    assert "index.md: soup has no alt text" in output
    assert "more/ships.md: there is no scene docs_scenes/suop.toml. Did you mean 'soup'?" in output
    assert "'period'. Valid: generation, seed, hash, cells_hash" in output
    assert "ships/glider, which no page shows" in output


@pytest.mark.slow
@pytest.mark.parametrize(
    ("new", "message"), [("step = 9", "the scene has changed"), ("step = ", "not valid TOML")]
)
def test_mkdocs_alone_refuses_a_draft_and_a_broken_scene(book, new, message):
    book.edit("docs_scenes/soup.toml", "step = 8", new)
    assert message in book.run("mkdocs", "build", status=1)
    assert not (book.root / "site").exists()


def test_claims_are_checked_without_rendering(book):
    scene = book.read("docs_scenes/ships/glider.toml")
    book.write("docs_scenes/ships/glider.toml", scene + "[claims]\nperiod = 32\n")
    assert rendered(book.build_directly()) == []
    book.write("docs_scenes/ships/glider.toml", scene + "[claims]\nperiod = 64\n")
    assert "it repeats after 32" in book.build_directly(status=1)
    assert "cannot override" in book.run("samebits", "pins", "accept", "ships/*", status=1)


def test_the_extension_works_without_mkdocs(book, monkeypatch):
    monkeypatch.chdir(book.root)
    page = markdown.markdown("[](scene:soup)\n\n![](scene:soup)", extensions=["samebits"])
    assert 'src="/figures/soup.png' in page
    assert text(page).count("Figure 1") == 2


@pytest.mark.slow
def test_quotes_stand_anywhere_in_markdown_and_are_refused_elsewhere(book):
    five = "{scene:ships/glider population}"
    book.write("mkdocs.yml", book.read("mkdocs.yml") + "markdown_extensions: [attr_list]\n")
    book.edit("docs_scenes/soup.toml", "Some cells.", f"Not {five}.")
    page = f"# Has {five}\n\n[the *{five}* cells](scene:soup)\n\n"
    page += f"![Of {five}](scene:soup){{ width=90 }}\n"
    book.write("docs/index.md", page)
    book.run("mkdocs", "build", "--strict")
    built = book.read("site/index.html")
    for part in (
        '"./#figure-soup">the <em>5</em> cells</a>',
        'alt="Of 5"',
        "Not 5.",
        "max-width: 90px",
    ):
        assert part in built
    assert text(built).count("Has 5") > 1
    book.write("docs/index.md", f"# See [](scene:soup)\n\n<div>{five}</div>\n")
    output = book.run("mkdocs", "build", status=1)
    assert "only in its own words" in output
    assert "not inside raw HTML" in output


@pytest.mark.slow
def test_what_would_leave_a_wrong_site_is_refused(book):
    assert "--dirty would leave" in book.run("mkdocs", "build", "--dirty", status=1)
    book.write("docs/figures/soup.png", "mine")
    assert "rename your own file" in book.run("mkdocs", "build", status=1)


@pytest.mark.parametrize("generic", [True, False])
def test_quotes_in_maths(book, monkeypatch, generic):
    def converted(page):
        settings = {"pymdownx.arithmatex": {"generic": generic}}
        return markdown.markdown(
            page, extensions=["samebits", *settings], extension_configs=settings
        )

    monkeypatch.chdir(book.root)
    monkeypatch.setattr(
        "samebits.book.pages.variables.numbers", lambda _: {"n": "1,024", "p": "2.5e-07"}
    )
    page = converted("$N = {scene:soup n}$\n\n$$\n2^{scene:soup n} + {scene:soup p}\n$$")
    assert "N = 1{,}024" in page
    assert r"2^{1{,}024} + 2.5 \times 10^{-7}" in page
    for wrong in (
        "$N = {scene:soup m}$",
        "{Scene:soup n}",
        "{scene:soup n",
        "<div>{scene:soup n}<code></code></div>",
    ):
        with pytest.raises(InputError):
            converted(wrong)
