"""What an author writes in captions and around figures."""

import re

import markdown
import pytest

from samebits.automata.patterns import rle
from samebits.base.errors import InputError
from samebits.book.book import Book
from samebits.book.pages.extension import FigureExtension
from samebits.book.pages.figure_store import FigureStore
from samebits.book.pages.html import WEB, Pages
from samebits.book.pages.markup.builder import SingleDocument
from samebits.book.pages.words import Words, translations
from tests.book.pages.program_book import text

MATHS = r'<span class="arithmatex">\(%s\)</span>'
CAPTIONS = {
    "*a* **b** `c * d`": "<em>a</em> <strong>b</strong> <code>c * d</code>",
    "**{cells}** cells": "<strong>192</strong> cells",
    r"$\frac{population}{cells}$": MATHS % r"\frac{population}{cells}",
    r"$$\frac{population}{cells}$$": MATHS % r"\frac{population}{cells}",
    r"$a_1 * b_1 * \sqrt{cells:d} < {cells}$": MATHS % r"a_1 * b_1 * \sqrt{192} &lt; 192",
    r"$5 or $6, \$x\$, `$y$`, \*z\*": "$5 or $6, $x$, <code>$y$</code>, *z*",
    "<b>x</b> &amp; ![i](j.png)": "&lt;b&gt;x&lt;/b&gt; &amp;amp; ![i](j.png)",
    "# 1. - > x": "# 1. - &gt; x",
    "[w](https://a.example/?n={cells}&m=$a$)": '<a href="https://a.example/?n=192&amp;m=$a$">w</a>',
    "[](scene:a)": '<a href="/#figure-a">Figure\xa01</a>',
}


def test_captions(convert):
    page = convert("![](scene:a)", " | ".join(CAPTIONS))
    caption = re.search(r"</h6> (.*?)\s*</div>", page, re.S)[1]
    assert caption.split(" | ") == list(CAPTIONS.values())


@pytest.mark.parametrize(
    ("caption", "message"),
    [
        (r"$ \frac{population}{cells} $", r"frac\{population\} is outside maths"),
        ("[x](javascript:go)", "its caption links to 'javascript:go'"),
        ("[x](absent.md)", "its caption links to 'absent.md'"),
        ("[x](scene:b)", "which no page shows"),
    ],
)
def test_faults_in_captions(convert, caption, message):
    with pytest.raises(InputError, match=message):
        convert("![](scene:a)", caption)


def test_words_stand_apart_from_a_row_of_figures(convert):
    page = convert("One *two ![](scene:a) ![](scene:b) three* ![](scene:c)  \nfour")
    outline = re.sub(r"<figure.*?</figure>", "F", page, flags=re.S).replace("\n", "")
    assert outline == (
        '<div><p>One <em>two </em></p><div class="samebits-row"><div>F</div><div>F</div></div>'
        '<p><em> three</em> </p><div class="samebits-one"><div>F</div></div><p><br />four</p></div>'
    )


def test_attributes_and_links(convert):
    image = '![](scene:a "Of {scene:a cells}"){ align=left width=90 height=50 loading=lazy .x }'
    page = convert(f"[{image} words](scene:b)\n\n![](scene:b)")
    assert '<div class="samebits-left x" style="float: left; max-width: 90px;">' in page
    picture = re.search(r'<a href="/#figure-b">(<img [^<>]*>)</a>', page)[1]
    for attribute in ('title="Of 192"', 'loading="lazy"', "max-height: 50px"):
        assert attribute in picture
    assert '<a href="/#figure-b"> words</a>' in page


@pytest.mark.parametrize(
    "page",
    [
        "![](scene:a)\n/// caption\nOwn *words*, {scene:a cells}.\n///",
        "![](scene:a)\n/// figure-caption\nOwn *words*, {scene:a cells}.\n///",
        '<figure markdown="span">\n![](scene:a)\n'
        '<figcaption markdown="span">Own *words*, {scene:a cells}.</figcaption>\n</figure>',
        '<figure markdown="span">\n![](scene:a)\n'
        "<figcaption>Own <em>words</em>, 192.</figcaption>\n</figure>",
    ],
)
def test_a_page_gives_the_caption(convert, page):
    built = convert(page)
    assert built.count("<figure") == built.count("<figcaption") == 1
    assert text(built).split() == ["Figure", "1.", "Own", "words,", "192."]
    assert "<em>words</em>" in built


def test_figures_for_the_two_colour_schemes_share_a_number(convert):
    pair = "![](scene:a#only-light)\n![](scene:b#gh-dark-mode-only)\n/// caption\nBoth.\n///"
    page = text(convert(f"{pair}\n\n![](scene:c)"))
    assert re.findall(r"Figure (\d)\.\s+(\w+)", page) == [("1", "Both")] * 2 + [("2", "Some")]


@pytest.mark.parametrize(
    ("page", "message"),
    [
        ('![](scene:a){ srcset="b.png" }', "a takes no srcset"),
        ("![](scene:a){ align=top }", "Give left, right or center"),
        ("# [![](scene:a)](x.md)", "only in its own words"),
        ("[![](gallery:*)](x.md)", "has links of its own"),
        ("[words](scene:absent)", "there is no scene"),
    ],
)
def test_what_cannot_be_kept_is_refused(convert, page, message):
    with pytest.raises(InputError, match=message):
        convert(page)


def test_a_heading_may_show_a_quote_as_code(convert):
    assert "<code>{scene:a cells}</code>" in convert("# Write `{scene:a cells}`")


def test_a_preview_shows_the_error_of_a_worded_link(new_book):
    pages = Pages(FigureStore(Book(new_book.root), True, print), Words())
    builder = SingleDocument(pages, "/")
    builder.after_page = lambda: None  # as in a preview, which goes on
    page = markdown.markdown("[words](scene:absent)", extensions=[FigureExtension(builder)])
    assert 'words <mark class="samebits-error">there is no scene' in page


def test_the_sites_language_and_its_own_words(convert):
    page = "[](scene:a)\n\n![](scene:a)"
    assert text(convert(page, words=Words("de-AT"))).count("Abbildung 1") == 2
    assert text(convert(page, words=Words("nl", {"Figure": "<Fig>"}))).count("<Fig> 1") == 2
    for own, message in [({"Figur": "x"}, "Did you mean"), ({"Table": "{n}"}, "names in braces")]:
        with pytest.raises(InputError, match=message):
            Words("en", own)


def test_translations_are_whole():
    asked = re.findall(r"""\bword\(["'](.*?)["']""", (WEB / "macros.html").read_text("utf-8"))
    assert set(asked) <= translations().keys()
    for english, others in translations().items():
        assert others.keys() == translations()["Figure"].keys()
        for other in others.values():
            assert set(re.findall(r"\{\w+\}", other)) == set(re.findall(r"\{\w+\}", english))


@pytest.mark.parametrize(
    ("comments", "credit"),
    [
        ("#C [[ ZOOM 8 AUTOSTART ]]\n", "Glider."),
        ("#C Found [[ THEME 6\n#C GPS 4 ]] in 1970.\n", "Glider. Found in 1970."),
        ("#C Old. [[ LOOP 4\n", "Glider. Old."),
        ("#C See [[Gosper gun]] and [[1, 2]].\n", "Glider. See [[Gosper gun]] and [[1, 2]]."),
    ],
)
def test_viewers_scripts_stay_out_of_credits(comments, credit):
    assert rle.parse(f"#N Glider\n{comments}bo$2bo$3o!\n[[ LOOP 40 ]]\n").credit == credit
