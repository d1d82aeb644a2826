import datetime
from collections import namedtuple
from fractions import Fraction

import numpy as np
import pandas as pd
import polars as pl
import pytest

from samebits.base.errors import InputError
from samebits.programs.recording import Recording
from samebits.scenes.content.comparing import content_difference
from samebits.scenes.content.csv_files import columns_as_csv
from samebits.scenes.content.feeds import Feed
from samebits.scenes.content.precision import Precision
from samebits.scenes.content.sketching import as_content, sketch_parts

TABLE = {"kind": ["a", "b"], "n": [1, 2], "mean": [0.1, None]}
Row = namedtuple("Row", list(TABLE))
ROWS = [("a", 1, 0.1), ("b", 2, np.nan)]


def recorded(value):
    (recording := Recording()).add("x", value)
    return recording


@pytest.mark.parametrize(
    "table",
    [
        TABLE,
        {"kind": np.array(["a", "b"]), "n": range(1, 3), "mean": np.float32([0.1, np.nan])},
        [Row(*row)._asdict() for row in ROWS],
        [Row(*row) for row in ROWS],
        [{"kind": "a", "n": 1, "mean": 0.1}, {"kind": "b", "n": 2}],
        np.array(ROWS, [("kind", "U1"), ("n", "i4"), ("mean", "f8")]),
        pd.DataFrame(TABLE),
        pd.DataFrame(TABLE).set_index("kind"),
        pd.DataFrame(TABLE).set_index(["kind", "n"])["mean"],
        pd.DataFrame(TABLE).convert_dtypes().astype({"kind": "category"}),
        pl.DataFrame(TABLE),
    ],
    ids=range(11),
)
def test_each_form_of_a_table_gives_the_same_columns(table):
    assert repr(recorded(table).tables) == repr({"x": TABLE})


@pytest.mark.parametrize(
    ("value", "table"),
    [
        ({"a": 1, "b": np.inf}, {"name": ["a", "b"], "value": [1, "inf"]}),
        ({"a": {"m": 1}, "b": {"m": True}}, {"name": ["a", "b"], "m": [1, True]}),
        (np.arange(4).reshape(2, 2), {"0": [0, 2], "1": [1, 3]}),
        ([["a", 1], ["b", 2]], {"0": ["a", "b"], "1": [1, 2]}),
        (np.ma.array([1.0, 2.0], mask=[0, 1]), {"x": [1.0, None]}),
        ({"day": [datetime.date(2020, 1, 2)]}, {"day": ["2020-01-02"]}),
        (pd.Series([5, 6], index=[10, 20], name="v"), {"index": [10, 20], "v": [5, 6]}),
        (pd.DataFrame({"v": [1.5]}).agg(["min"]), {"index": ["min"], "v": [1.5]}),
    ],
    ids=range(8),
)
def test_other_tables(value, table):
    assert repr(recorded(value).tables) == repr({"x": table})


@pytest.mark.parametrize(
    ("value", "number"),
    [(np.int8(3), 3), (np.array(2.5), 2.5), (np.True_, 1), (Fraction(1, 4), 0.25), (2**70, 2**70)],
)
def test_numbers_become_pythons(value, number):
    assert repr(recorded(value).measures) == repr({"x": number})


@pytest.mark.parametrize(
    ("value", "words"),
    [
        (np.inf, "finite"),
        (1j, "not a complex"),
        (None, "not a NoneType"),
        ({1, 2}, "not a set"),
        ([[1], [1, 2]], "rows differ in length"),
        ({"a": [1], "b": [1, 2]}, "columns differ in length"),
        ({"a": [1], "b": 2}, "a list for each column"),
        ({"a": [[1]]}, "not a list"),
        ({"a": range(10**6 + 1)}, "at most 1,000,000 cells"),
        ("\udc80", "Unicode"),
    ],
    ids=range(10),
)
def test_what_cannot_be_kept_is_refused(value, words):
    with pytest.raises(InputError, match=words):
        recorded(value)


def test_another_scene_gets_copies_with_their_types():
    recording, array = recorded(TABLE | {"far": [1.0, -np.inf]}), np.ones((2, 2, 2), np.float32)
    recording.add("cube", array)
    array[:] = 0
    fed = Feed({}, {}, recording.tables, recording.array_files()).as_mapping()
    assert (fed["cube"].dtype, fed["cube"].sum()) == (np.float32, 8)
    expected = pd.DataFrame(TABLE | {"far": [1.0, -np.inf]})
    pd.testing.assert_frame_equal(pd.DataFrame(fed["x"]), expected)


def test_text_in_a_csv_is_no_formula():
    table = {"=head": ["@SUM(A1)", "-inf", -1, None, True]}
    assert columns_as_csv(table).split() == [
        b"'=head",
        b"'@SUM(A1)",
        b"-inf",
        b"-1",
        b'""',
        b"true",
    ]


@pytest.mark.parametrize(
    "form", [lambda x: x[0], lambda x: {"c": x}, lambda x: pd.DataFrame({"c": x}), pl.Series]
)
def test_the_last_bit_of_a_float32_is_noise(form):
    def content(values):
        return as_content(sketch_parts(recorded(form(values)).parts(), 1e-9))

    values = np.sqrt(np.float32([2, 3]))
    assert content_difference(content(values), content(np.nextafter(values, 9))) is None
    assert content_difference(content(values), content(values * np.float32(1.001)))


@pytest.mark.parametrize("cells", [[1, 2, 3], [None, 2.0, 3.0], ["a", 2.0, 3.0]])
def test_a_changed_cell_is_named_by_its_row(cells):
    was, now = (recorded({"c": [*cells[:2], cells[2] + more]}).parts() for more in (0, 1))
    found = content_difference(*(as_content(sketch_parts(each, 1e-9)) for each in (was, now)))
    assert found.startswith("the table x, column c at [2] moved by 1")


def pin_of(values, tolerance=1e-9):
    recording = Recording()
    for name, value in values.items():
        recording.add(name, value)
    return as_content(sketch_parts(recording.parts(), tolerance))


FORMS = {
    "number": lambda x, _: {"x": x},
    "dict": lambda x, others: {"x": {"c": others[0], "G": x}},
    "array": lambda x, others: {"x": np.array([others[0], x])},
    "long column": lambda x, others: {"x": {"c": [*others, x, None, 0.0]}},
    "long array": lambda x, others: {"x": np.r_[others, x].reshape(-1, 2)},
    "merged numbers": lambda x, others: {f"n{i}": v for i, v in enumerate([x, *others])},
    "merged columns": lambda x, others: {
        "x": {f"c{i}": [v] * 29 + [x if i == 7 else 1.0] for i, v in enumerate(others[:200])}
    },
}


@pytest.mark.parametrize("tolerance", [0, 1e-9, 1e-3])
@pytest.mark.parametrize("value", [6.674e-11, 2.0**-39, -1e-300, 2459000.25])
@pytest.mark.parametrize(
    "form", [pytest.param(form, marks=[pytest.mark.slow] * ("merged" in form)) for form in FORMS]
)
def test_each_number_is_held_by_its_own_size(form, value, tolerance):
    others = 299792458.0 * np.linspace(1, 2, 399)
    pinned = pin_of(FORMS[form](value, others), tolerance)
    assert any(entry.startswith("merged") for entry in pinned.values()) == ("merged" in form)

    def after(factor, others=others):
        return content_difference(pinned, pin_of(FORMS[form](value * factor, others), tolerance))

    assert after(1 - 2.0**-52, np.nextafter(others, 0)) is None
    assert after(1 + tolerance / 2) is None
    for factor in (1 + (1.1 * tolerance or 1e-10), 2.0**-20, -1, 0):
        assert after(factor), factor


def test_a_cell_of_a_long_column_is_named():
    old, new = (pin_of({"x": {"p": [0.5] * 40 + [p]}}) for p in (1e-12, 1e-30))
    assert content_difference(old, new) == (
        "the table x, column p at [40] changed by a factor of 1.00e-18"
    )


def test_the_pin_says_how_closely_it_holds_each_number():
    table = {"rough": np.float32([1, 2]), "fine": [1.0, 2.0]}
    precision = Precision(pin_of({"t": table} | {f"n{i}": i / 3 for i in range(400)}))
    assert [precision.share(name) for name in ("n7", "t.fine", "t.rough")] == [1e-9, 1e-9, 9.54e-7]
