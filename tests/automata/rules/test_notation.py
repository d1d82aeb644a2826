import pytest
from hypothesis import given
from hypothesis import strategies as st

from samebits.automata.rules.registry import families, parse
from samebits.base.errors import InputError

LIFE_AS_MAP = (
    "MAPARYXfhZofugWaH7oaIDogBZofuhogOiAaIDogIAAgAAWaH7oaIDogGiA6ICAAIAAaIDogIAAgACAAIAAAAAAAA"
)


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
        ("B3/S23|B2-a/S12", ["life | just friends", "23/3|12/2-a", LIFE_AS_MAP + "|B2-a/S12"]),
        ("W30", ["w 30", "Rule 30"]),
        ("Ant RL", ["ant rl", "Langton's ant", "Ant R1L1"]),
        ("Ant L2NNLL2L", ["Ant L2NNL1L2L1"]),
        ("B2-a/S12", ["B2ceikn/S12", "b2-A_s21", "12/2-a", "Just Friends"]),
        ("B2cin4aceikny/S3c4/C5", ["B2nic4-qjrtwz/S43c/5", "3c4/2cin4aceikny/5"]),
        ("B3/S23c4", ["B3/S243c", "B3S23c4"]),
        ("B2/S345/C4", ["B2S345C4"]),
        ("B23/S", ["B2aceikn3/S", "B2-3/S"]),
        ("B3/S23", [LIFE_AS_MAP, LIFE_AS_MAP + "==", "map " + LIFE_AS_MAP[3:] + "/2"]),
        ("R5,C0,M1,S34..58,B34..45,NM", ["r5, c2, s33 .. 57, b34-45", "5,34,45,34,58", "bosco"]),
        ("R2,C3,S1-3,7,B4,NN", ["R2,C3,M1,S8,2..3,4,B4..4,NN", "R2,C3,S1 2 3 7,B4,NN"]),
        ("HexW 6", ["hexw6", "HexW2 6"]),
        ("HexT3 sum 588", ["hext 3 SUM 588", "HexT3sum588"]),
        ("Layer 2/01", ["layered 2 / 01"]),
        ("JACA +B3/S23 -B36/S23 blast 2", ["jaca +23/3 -b36s23 BLAST 2"]),
        ("Turmite 1L1,1L1/1R1,0N0", ["{{{1, 8, 1}, {1, 8, 1}}, {{1, 2, 1}, {0, 1, 0}}}"]),
        ("Turmite 1R20,0L0", ["turmite 1r20, 0l10"]),
        ("WireWorld", ["wire world"]),
        ("RPS 3/2", ["rps3/2", "rock-paper-scissors"]),
        ("GH 3/1", ["Greenberg-Hastings 3/1"]),
        ("ForestFire 0.01/0.0001", ["forest fire .010 / 1e-4"]),
        ("MS,D15;14;13;3;11;5;6;1;7;9;10;2;12;4;8;0", ["margolus critters", "Critters"]),
        ("MS,D0;8;4;3;2;5;9;7;1;6;10;11;12;13;14;15", ["M0,8,4,3,2,5,9,7,1,6,10,11,12,13,14,15"]),
        ("Lenia R=13,T=10,b=1,m=0.15,s=0.015", ["lenia", "Lenia mu=.15; r=13.0; b=[1]; kn=1"]),
        (
            "Lenia R=9,T=10,b=1/2,1,m=0.15,s=0.015,gn=2",
            ["LENIA gn=2, b=0.5,1, R=9", "Lenia R=9 b=[.5 1] gn=2"],
        ),
        ("Sandpile rain 3 settle", ["sandpile RAIN 3 settle"]),
        ("JvN29", ["jvn29", "von Neumann"]),
        (
            "Priority 3: 0|n1>=3&n2=0->1; *->2",
            ["priority 3:0|n2==0 & n1>2 → 1; *|->2;", "Priority 3:\n0|n1>=3&n2=0->1\n*->2"],
        ),
        ("SpectreGlider", ["spectre glider"]),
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
        ("Life|W30", "Life-like or isotropic.*not 'W30'"),
        ("Life|B2-a/S12/C3", "Life-like or isotropic"),
        ("Life|B2S345C4", "Life-like or isotropic"),
        ("Lief|Life", "Did you mean 'Life'"),
        ("W256", "W0 to W255"),
        ("Ant R", "2 to 256 turns"),
        ("Ant RX", "Valid: L, R, L2, R2, N, U"),
        ("B3/S" + "2" * 5000, "at most 4000 characters"),
        ("b3/s23c4", "could give the states or be Hensel's letter"),
        ("B1a/S", "Valid: c, e"),
        ("MAPabc", "86, 22 or 6"),
        ("R501,C0,M1,S1..2,B1..2,NM", "from 1 to 500"),
        ("R2,C0,M1,S5..2,B1..2,NM", "must rise"),
        ("HexW38229", "Put a space"),
        ("Layer 2/012", "a digit is from 0 to 1"),
        ("JACA +B3/S23 -B2/S/C3", "plain Life-like"),
        ("Turmite 1R1,1L0/1R1", "all 2 colours"),
        ("Turmite 1R2,1L0", "a state is from 0 to 0"),
        ("Cyclic 16", "like 'Cyclic 16/1'"),
        ("ForestFire 2/0", "from 0 to 1"),
        ("Margolus Critter", "Did you mean 'Critters'"),
        ("MS,D0;1", "16 entries"),
        ("Lenia R=13,x=2", "Valid: R, T, b"),
        ("Lenia s=0", "s is from"),
        ("Lenia b=1/0", "heights of the rings"),
        ("Priority 3: 0|n3>=1->1", "a state is from 0 to 2"),
        ("Priority 3: 0 n1 1", "cannot read the row"),
    ],
)
def test_refusals(text, message):
    with pytest.raises(InputError, match=message):
        parse(text)


def test_examples_and_names_belong_to_their_family():
    assert len(families()) >= 25
    for family in families().values():
        assert {parse(text)[0].id for text in (*family.examples, *family.names)} == {family.id}


@given(st.data())
def test_a_damaged_rule_is_refused_or_reads_back_as_itself(data):
    for family in families().values():
        text = list(data.draw(st.sampled_from(family.examples)))
        place = data.draw(st.integers(0, len(text) - 1))
        text[place : place + data.draw(st.integers(0, 2))] = data.draw(
            st.text("019,/-:={}aC\n", max_size=2)
        )
        try:
            rule = parse("".join(text))[1]
        except InputError:
            continue
        again = parse(rule.notation)[1]
        assert (again.notation, again.form) == (rule.notation, rule.form)
