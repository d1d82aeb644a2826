import html
import re

import pytest

from samebits.base.errors import InputError
from samebits.book.book import Book
from samebits.book.review import accepting
from tests.book.pages.program_book import NOTE, text


def test_numbers_in_prose_headings_and_maths(convert):
    page = convert(
        "# At {scene:fit g+-g_err}\n\n"
        "{scene:fit half:.2f} *{scene:fit g ± g_err:.1u}* {scene:fit n:_} {scene:fit n:*^9}\n"
        "{scene:fit groups.mean.Oslo} {scene:fit groups.n.New York:02}\n"
        "{scene:fit groups.mean[-1]:.2f} {scene:fit groups.n.<i>12:30</i>:.1f}\n\n"
        "$x^{scene:fit n:,.1f} = {scene:fit big±big_err}$"
    )
    assert text(page).split("\n") == [
        "At 9.812 ± 0.023",
        "2.50 9.81 ± 0.02 12_345 **12345**",
        "2.5 02",
        "0.00 3.0",
        r"\(x^{12{,}345.0} = (6.67430 \pm 0.00015) \times 10^{11}\)",
    ]


def test_a_quote_has_only_digits_that_the_pin_holds(programs, convert):
    page = convert("{scene:fit day:.2f} {scene:fit mole} {scene:fit days.start[1]:.6f}")
    assert text(page) == "2459000.12 6.02e+23 0.500000"
    programs.edit("docs_scenes/fit.toml", "[figure]", "tolerance = 1e-12\n[figure]")
    list(accepting.accept(Book(programs.root), ["fit"], False, ""))
    assert text(convert("{scene:fit day:.4f}")) == "2459000.1234"


def test_recorded_text_stays_text(programs, convert):
    programs.edit("docs_scenes/fit.toml", "It is {g:.2f}.", "{note}")
    quote = "{scene:fit note}"
    page = convert(f"[TOC]\n\n# {quote}\n\n{quote}\n\n**{quote}**\n\n![{quote}](scene:fit)")
    assert text(page).count(NOTE) == 5
    assert html.unescape(re.search('alt="(.*?)"', page)[1]) == NOTE
    assert "<b>" not in page
    assert "<b>" not in convert(f"${quote}$", generic=False)


@pytest.mark.parametrize(
    ("caption", "expected"),
    [
        (r"$T^2$ against $\ell$: {g:.2f} m/s²", r"\(T^2\) against \(\ell\): 9.81 m/s²"),
        (
            r"$\frac{g}{n} \sqrt[3]{g} x_{n±1} y_{1:n}$",
            r"\(\frac{g}{n} \sqrt[3]{g} x_{n±1} y_{1:n}\)",
        ),
        (
            r"$\frac{g:.1f}{2} = {n} \approx {g±g_err}$",
            r"\(\frac{9.8}{2} = 12{,}345 \approx 9.812 \pm 0.023\)",
        ),
        (r"\(2^{scene:count k}\) {groups.n.New York}", r"\(2^{3}\) 2"),
        (
            "{{g}} {{g:.2f}} {1, 2} from $5 to {n} or $6",
            "{g} {g:.2f} {1, 2} from $5 to 12,345 or $6",
        ),
    ],
)
def test_captions_with_maths(programs, convert, caption, expected):
    programs.edit("docs_scenes/fit.toml", '"It is {g:.2f}."', f"'{caption}'")
    assert text(convert("![](scene:fit)")).strip() == f"Figure 1. {expected}"


@pytest.mark.parametrize(
    ("expression", "words"),
    [
        ("g:n", "{scene:fit g:n}: the format 'n' depends on the locale"),
        ("g:99999999999999999999999999f", "at most 40"),
        ("note:.2f", "does not suit the text"),
        ("g±g_er", "'g_er'. Did you mean 'g_err'?"),
        ("day:.4f", "2459000.1234 has digits that the pin does not hold"),
        ("days.start[0]:.3f", "Print fewer digits, or lower `tolerance`"),
        ("day±g_err:.4f", "may move by 0.0025"),
        ("g±note", "two finite numbers"),
        ("hash", "unknown number of fit: 'hash'"),
        ("groups.mean", "groups.mean is 3 cells"),
        ("groups.mean[1]", "is empty"),
        ("groups.mean[3]", "groups.mean has 3 rows"),
        ("groups.mean.New Yrok", "Did you mean 'groups.mean.New York'?"),
        ("gruops.mean[0]:.2f", "Did you mean 'groups.mean'?"),
    ],
)
def test_a_bad_quote_is_refused_wherever_it_is(programs, convert, expression, words):
    quote = f"{{scene:fit {expression}}}"
    programs.edit("docs_scenes/fit.toml", "It is {g:.2f}.", f"{{{expression}}}")
    for page in (quote, f"${quote}$", f"![{quote}](scene:fit#left-over)", "![](scene:fit)"):
        with pytest.raises(InputError, match=f"this page: .*{re.escape(words)}"):
            convert(page)
