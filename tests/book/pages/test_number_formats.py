"""The expected texts were worked out by hand."""

import decimal
import math
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from samebits.base.errors import InputError
from samebits.book.pages.tables import format_table
from samebits.book.pages.variables import Quoted
from samebits.scenes.content.number_formats import format_value, format_with_uncertainty

FINITE = st.floats(allow_nan=False, allow_infinity=False)


@pytest.mark.parametrize(
    ("value", "spec", "expected"),
    [
        (2.5, ".2f", "2.50"),
        (-0.001, ".2f", "0.00"),
        (-0.001, "+07.1%", "-000.1%"),
        (-0.0, "", "0.0"),
        (-0.0, "z.1e", "0.0e+00"),
        (1234567, ",", "1,234,567"),
        (3.0, "03d", "003"),
        (7, ".1f", "7.0"),
        ("abc", ">4", " abc"),
    ],
)
def test_formats(value, spec, expected):
    assert format_value(value, spec) == expected


@pytest.mark.parametrize(
    ("value", "spec", "words"),
    [
        (1, "n", "locale"),
        (1, "c", "not a format"),
        (1.5, ".2ff", "not a format"),
        (1.5, "41f", "at most 40"),
        (1.5, ".999999999999f", "at most 40"),
        (1.5, "d", "does not suit the number 1.5"),
        (10**400, ".2f", "does not suit the number"),
        ("abc", ".2f", "does not suit the text 'abc'"),
    ],
)
def test_bad_formats(value, spec, words):
    with pytest.raises(InputError, match=words):
        format_value(value, spec)


@pytest.mark.parametrize(
    ("value", "uncertainty", "spec", "expected"),
    [
        (0.827, 0.119, "", "0.83 ± 0.12"),  # these two are the Particle Data Group's examples
        (0.827, 0.367, "", "0.8 ± 0.4"),
        (1.23456, 0.0354, "", "1.235 ± 0.035"),
        (1.23456, 0.0355, "", "1.23 ± 0.04"),
        (1.23456, 0.0949, "", "1.23 ± 0.09"),
        (1.23456, 0.095, "", "1.23 ± 0.10"),
        (1.23456, 0.95, "", "1.2 ± 1.0"),
        (2.5, 0.05, "", "2.50 ± 0.05"),
        (-2.25, 0.45, "", "-2.3 ± 0.5"),
        (-0.001, 0.5, "", "0.0 ± 0.5"),
        (12345, 678, "", "12,300 ± 700"),
        (299792458, 1.2, "", "299,792,458.0 ± 1.2"),
        (1.2e9, 3e7, "", "(1.200 ± 0.030)e+09"),
        (6.6743e-11, 1.5e-15, "", "(6.67430 ± 0.00015)e-11"),
        (9.9996e-7, 4e-9, "", "(1.000 ± 0.004)e-06"),
        (0, 2e-7, "", "(0.0 ± 2.0)e-07"),
        (2.5, 0, "", "2.5 ± 0"),
        (2.5, 0, ".2f", "2.50 ± 0.00"),
        (9.8123, 0.0234, ".1u", "9.81 ± 0.02"),
        (9.8123, 0.0996, ".2u", "9.81 ± 0.10"),
        (2.675, 0.0234, "+.2f", "+2.67 ± 0.02"),
        (12345, 678, "f", "12300 ± 700"),
        (12345, 678, "e", "(1.23 ± 0.07)e+04"),
        (9996, 67, ".2e", "(1.00 ± 0.01)e+04"),
        (9.8123, 0.0234, ".3g", "9.81 ± 0.02"),
        (0.1234, 0.005, "%", "(12.3 ± 0.5)%"),
    ],
)
def test_uncertainties(value, uncertainty, spec, expected):
    with decimal.localcontext(prec=2, rounding=decimal.ROUND_DOWN):  # which must not matter
        assert format_with_uncertainty(value, uncertainty, spec) == expected


@pytest.mark.parametrize(
    ("uncertainty", "spec", "words"),
    [(-1, "", "negative"), (1, "n", "not a"), (1, ".0u", "not a"), (1e-300, "", "100 digits")],
)
def test_bad_uncertainties(uncertainty, spec, words):
    with pytest.raises(InputError, match=words):
        format_with_uncertainty(1.0, uncertainty, spec)


@given(st.floats(-1e9, 1e9), st.floats(1e-12, 1e12))
def test_rounding_moves_a_pair_by_a_small_part_of_its_uncertainty(value, uncertainty):
    text = format_with_uncertainty(value, uncertainty).replace(",", "")
    *pair, exponent = re.fullmatch(r"\(?(\S+) ± ([\d.]+)\)?(.*)", text).groups()
    for shown, exact in zip(pair, (value, uncertainty), strict=True):
        assert math.isclose(float(shown + exponent), exact, abs_tol=uncertainty / 7)
    assert len(pair[0].partition(".")[2]) == len(pair[1].partition(".")[2])


@given(FINITE, FINITE, st.text("+,_.0129uefg%n<# ", max_size=4))
def test_any_format_gives_text_or_a_message(value, uncertainty, spec):
    for function, arguments in ((format_value, ()), (format_with_uncertainty, (uncertainty,))):
        try:
            text = function(value, *arguments, spec)
        except InputError:
            continue
        assert not re.match(r"\(?-[0.]+( |%|$)", text)


@pytest.mark.parametrize(
    ("text", "is_number", "latex"),
    [
        ("1,234.50", True, "1{,}234.50"),
        ("1.0E+00", True, r"1.0 \times 10^{0}"),
        ("(1.2 ± 0.3)e-07", True, r"(1.2 \pm 0.3) \times 10^{-7}"),
        ("12.5%", True, r"12.5\%"),
        ("1_000", True, r"1\,000"),
        ("a_b </c", False, r"\text{a}\_\text{b }{\lt}\text{/c}"),
    ],
)
def test_latex(text, is_number, latex):
    assert Quoted(text, is_number).as_latex(is_argument=False) == latex


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ([2.5, 10.25, 3], ["2.50", "10.25", "3.00"]),
        ([0.1 + 0.2, -0.0], ["0.3", "0.0"]),
        ([299792458.0, 6.67e-11], ["3.00e+08", "6.67e-11"]),
        ([1 / 3, 200 / 3], ["0.33", "66.67"]),
        ([0.5, 1.234e-9], ["5.00e-01", "1.23e-09"]),
        ([1999, 2000], ["1999", "2000"]),
        ([5, 20000], ["5", "20,000"]),
        ([1.0, None, "inf", "-inf"], ["1", None, "∞", "-∞"]),
        ([0.0, 0.0], ["0", "0"]),
        ([True, None, "inf"], ["true", None, "inf"]),
        ([1.5, "none"], ["1.5", "none"]),
    ],
)
def test_a_column_without_a_format(cells, expected):
    assert format_table({"a": cells}, {})[0].cells == expected
