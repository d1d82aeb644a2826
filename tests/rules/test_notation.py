import pytest
from hypothesis import given
from hypothesis import strategies as st

from samebits.errors import InputError
from samebits.rules.registry import families, parse


@pytest.mark.parametrize(
    ("notation", "spellings"),
    [
        (
            "B3/S23",
            ["b3/s23", "23/3", "S23/B3", "B3S23", " B3 / S32 ", "life", "B3/S2,3", "23/3/2"],
        ),
        ("B2/S/C3", ["/2/3", "b2/s/3", "B2/S/G3", "Brians brain"]),
        ("B3678/S34678", ["day and night", "Day&Night"]),
        ("B3,10/S2,3", ["B10,3/S23"]),
        ("B10,/S2,3", ["B10/S2,3"]),
        ("B/S", ["/"]),
        ("W30", ["w 30", "Rule 30"]),
        ("Ant RL", ["ant rl", "Langton's ant", "Ant R1L1"]),
        ("Ant L2NNLL2L", ["Ant L2NNL1L2L1"]),
    ],
)
def test_every_spelling_is_written_back_as_one(notation, spellings):
    assert {parse(text)[1].notation for text in [notation, *spellings]} == {notation}


@given(st.sets(st.integers(0, 63)), st.sets(st.integers(0, 19)), st.integers(2, 256))
def test_the_written_form_reads_back_as_the_same_table(born, stay, states):
    halves = ["".join(f"{n}," for n in half) for half in (born, stay)]
    rule = parse(f"B{halves[0]}/S{halves[1]}/C{states}")[1]
    assert {n for n, new in enumerate(rule.form.table[0]) if new} == born
    assert parse(rule.notation)[1].form == rule.form


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Lief", "Did you mean 'Life'"),
        ("", "B3/S23"),
        ("B3/S23/C1", "2 to 256 states"),
        ("B3/S23/C257", "2 to 256 states"),
        ("B3,64/S", "at most 63"),
        ("B10/S2", "one count or two"),
        ("B3,4/S12", "one count or two"),
        ("W256", "W0 to W255"),
        ("Ant R", "2 to 256 turns"),
        ("Ant RX", "Valid: L, R, L2, R2, N, U"),
        ("B3/S" + "2" * 2000, "at most 1000 characters"),
    ],
)
def test_refusals(text, message):
    with pytest.raises(InputError, match=message):
        parse(text)


def test_examples_and_names_belong_to_their_family():
    for family in families().values():
        assert {parse(text)[0].id for text in (*family.examples, *family.names)} == {family.id}
