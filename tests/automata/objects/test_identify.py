"""What a pattern is and what it leaves, against published values and against running it."""

import json

import numpy as np
import pytest

import samebits
from samebits import InputError, MismatchError
from tests.support import cli, run_json, soup, world

GLIDER, R_PENTOMINO = {"rle": "bo$2bo$3o!"}, {"rle": "b2o$2o$bo!"}
PULSAR = {"apgcode": "xp3_co9nas0san9oczgoldlo0oldlogz1047210127401"}
R_ASH = {
    "xs4_33": 8,
    "xq4_153": 6,
    "xp2_7": 4,
    "xs6_696": 4,
    "xs5_253": 1,
    "xs6_356": 1,
    "xs7_2596": 1,
}


def plane(start, rule="Life", family="square", **keys):
    tiling = {"family": family, "boundary": "open"}
    return samebits.load({"tiling": tiling, "automata": [{"rule": rule, "start": start}], **keys})


def test_the_glider_has_its_published_facts():
    hash_before, found = (glider := plane(GLIDER)).hash, glider.identify()
    assert dict(found) == {
        "kind": "ship",
        "apgcode": "xq4_153",
        "period": 4,
        "displacement": [1, 1],
        "min_population": 5,
        "max_population": 5,
        "heat": 4,
        "bounding_box": [3, 3],
        "min_rule": "B3/S23",
        "max_rule": "B3678/S0235678",
        "min_isotropic_rule": "B3aijn/S2ae3jnr",
        "max_isotropic_rule": "B2ikn34-r5-n678/S0234-k5678",
    }
    assert (glider.hash, glider.period(), glider.step(10**12).identify()) == (
        hash_before,
        (0, 4),
        found,
    )


def test_what_does_not_come_back_has_no_facts():
    assert plane(R_PENTOMINO).identify(500).kind == plane(PULSAR).identify(2).kind == "other"
    assert plane({"rle": "2o$o!"}).identify().period is None  # It only becomes a block.
    empty = plane({"rle": "o!"}).step()
    assert (empty.identify().kind, dict(empty.census())["objects"]) == ("empty", {})


@pytest.mark.parametrize(("start", "rule"), [(PULSAR, "Life"), ({"rle": "2A$2B!"}, "B2/S/C3")])
def test_the_range_of_rules_is_exact(start, rule):
    """Switching any one count changes the phases, unless it stays between the two rules."""

    def phases(rule):
        running = world({"rule": rule, "start": start}, size=(24, 24))
        return [running.step().cells_hash for _ in range(found.period)]

    def halves(rule):
        return [set(half[1:]) for half in rule.split("/")[:2]]

    found = plane(start, rule).identify()
    least, most, usual = halves(found.min_rule), halves(found.max_rule), phases(rule)
    assert phases(found.min_isotropic_rule) == phases(found.max_isotropic_rule) == usual
    for half, count in np.ndindex(2, 9):
        changed = halves(found.min_rule)
        changed[half] ^= {str(count)}
        born, stay = ("".join(sorted(counts)) for counts in changed)
        is_within = least[half] <= changed[half] <= most[half]
        assert (phases(f"B{born}/S{stay}" + "/C3" * ("C" in rule)) == usual) == is_within


@pytest.mark.sample(3, rest="slow")
@pytest.mark.parametrize(
    "keys",
    [
        {"tiling": "hex", "rule": "B2/S34"},
        {"tiling": "herringbone", "rule": "B2/S34"},
        {"tiling": "hex", "rule": "B2o/S2m34H"},
        {"tiling": "3.6.3.6"},
        {"rule": "B3/S23/C4"},
        {"kind": "bounded", "tiling": "penrose-kd", "cells": 1000},
        {"kind": "bounded", "cells": 400},
    ],
)
def test_objects_have_the_names_that_hunts_give(keys, tmp_path):
    finds = samebits.run_search({"kind": "hunt", "soups": 12, **keys}, tmp_path / "a.sqlite")
    objects = [find for find in finds if find["kind"] not in ("linear", "other")][:8]
    assert objects
    for find in objects:
        found = (running := samebits.load(find["scene"]).step(3)).identify()
        assert (found.kind, found.apgcode) == (find["kind"], find["name"])
        assert running.census().objects == {find["name"]: 1}
        samebits.load(find["scene"] | {"claims": {"apgcode": found.apgcode, "heat": found.heat}})


def test_a_bounded_grid_counts_only_where_it_makes_a_difference():
    torus = world({"start": GLIDER}, size=(8, 8), boundary="wrap")
    assert {torus.step().identify().apgcode for _ in range(32)} == {"xq4_153"}
    assert torus.census().objects == {"xq4_153": 1}
    assert world({"start": GLIDER}).census().objects == {"xs4_33": 1}
    stripes = world({"start": {"rle": "6o2$6o!"}}, size=(6, 4), boundary="wrap").identify()
    assert (stripes.kind, stripes.apgcode[:6], stripes.bounding_box) == ("still", "xs12_-", None)


def test_the_marks_of_a_history_rule_do_not_count():
    marked = {"rle": ".A$2.C$2AE3$2B.D!"}
    assert plane(marked, "LifeHistory").step(8).identify() == plane(GLIDER).identify()
    assert plane(R_PENTOMINO, "LifeHistory").step(50).census().objects == R_ASH
    for keys in ({"boundary": "wrap", "size": (30, 30)}, {"family": "3.6.3.6"}):
        ours, plain = (world(soup(rule), **keys).step(9) for rule in ("LifeHistory", "Life"))
        assert ours.census() == plain.census()
        assert ours.step(2000).identify() == plain.step(2000).identify()
    with pytest.raises(InputError, match="state 6"):
        plane({"rle": "2A$2A3.F!"}, "LifeHistory").identify()


def test_a_ship_that_leaves_a_trail_has_the_period_of_its_live_cells():
    assert plane(GLIDER, "LifeHistory", claims={"period": 4, "displacement": [1, 1]}).population
    for false in ({"period": 4}, {"period": 8, "displacement": [2, 2]}):
        with pytest.raises(MismatchError, match="claims a period"):
            plane(GLIDER, "LifeHistory", claims=false)


def test_a_hunt_refuses_a_history_rule(here):
    with pytest.raises(InputError, match="Give B3/S23,"):
        samebits.run_search({"kind": "hunt", "rule": "LifeHistory", "soups": 1})


@pytest.mark.parametrize("suffix", ["", "History"])
def test_a_hexagonal_pattern_file_has_the_names_of_hexagons(suffix):
    ship = plane({"rle": f"x = 5, y = 4, rule = B2o/S2m34H{suffix}\no2$4bo$b4o!"}, None)
    cells = [[4, 0], [4, 1], [1, 2], [4, 2], [3, 3], [3, 4]]
    found, native = ship.identify(), plane({"cells": cells}, "B2o/S2m34H", "hex").identify()
    assert (found.kind, found.apgcode, found.heat) == ("ship", native.apgcode, native.heat)
    assert ship.census().objects == {native.apgcode: 1}
    both = ship, ship.copy().step(4)
    corners = [np.argwhere(each.cells % 2).min(0)[::-1] + each.bounds[:2] for each in both]
    assert (found.period, found.displacement) == (4, tuple(corners[1] - corners[0]))


def test_a_census_of_the_r_pentomino():
    found = plane(R_PENTOMINO).census()
    assert (list(found.objects.items()), found.fate) == (list(R_ASH.items()), "settled")
    assert plane(R_PENTOMINO).census(generations=300).fate == "unsettled"
    assert plane({"rle": "2o$2o!"}, "B2/S").census().fate == "overgrown"
    assert world(soup(), size=(60, 60)).census(generations=5).fate == "unsettled"


def test_the_commands_print_what_python_gives(here):
    (here / "r.rle").write_text("x = 3, y = 3\nb2o$2o$bo!")
    for command, source in (("identify", "apgcode:xq4_6frc"), ("census", "r.rle")):
        expected = dict(getattr(samebits.load(source), command)())
        assert json.loads(cli(command, source, "--json").stdout) == expected
    assert cli("identify", "r.rle", "--within", 9).stdout == "kind: other\n"
    assert "  xs4_33: 8\n" in cli("census", "r.rle").stdout
    found = run_json("apgcode:xq4_6frc", "--period", 10)
    assert (found["repeats_from"], found["period"], found["displacement"]) == (0, 4, [0, 2])


def test_a_period_on_the_plane_may_begin_later_and_move():
    assert plane({"rle": "bo$2bo$3o9$o!"}).period() == (1, 4)
    assert plane({"rle": "bo$2bo$3o9$2o$2o!"}).period(50) is None


@pytest.mark.parametrize(
    ("start", "claims", "failure"),
    [
        (PULSAR, {"kind": "oscillator", "heat": 42.67, "bounding_box": [15, 15]}, None),
        (PULSAR, {"heat": 42.7}, "heat = 42.7, and it is 42.67"),
        (PULSAR, {"min_population": 72, "max_population": 72}, "= 72, and it is 48$"),
        (PULSAR, {"min_population": 0}, "= 0, and it is 48"),
        (GLIDER, {"apgcode": "xq4_6frc"}, 'it is "xq4_153"'),
        (GLIDER, {"max_rule": "B3/S23"}, 'it is "B3678/S0235678"'),
        (R_PENTOMINO, {"kind": "still"}, "does not come back"),
        (R_PENTOMINO, {"objects": R_ASH | {"xs4_252": 0}}, None),
        (R_PENTOMINO, {"objects": R_ASH | {"xs4_33": 7}}, "7 of xs4_33, and it leaves 8"),
        (R_PENTOMINO, {"objects": {}}, "0 of xs4_33"),
    ],
)
def test_claims(start, claims, failure):
    if failure:
        with pytest.raises(MismatchError, match=failure):
            plane(start, claims=claims)
    else:
        assert plane(start, claims=claims).population


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: plane(GLIDER, "Bosco"), "cannot take"),
        (lambda: world(soup("B03/S23")), "come from nothing"),
        (lambda: world(soup(), boundary="live"), "boundary live"),
        (lambda: world(soup(), soup()), "one automaton"),
        (lambda: world(soup(steps_per_gen=2)), "one step"),
        (lambda: world(soup(), size=(600, 600)), "limit is 100,000"),
        (lambda: plane({"cells": [[0, 0], [1 << 30, 0]]}), "span"),
    ],
)
def test_refusals(make, message):
    for examine in (samebits.World.identify, samebits.World.census):
        with pytest.raises(InputError, match=message):
            examine(make())
    with pytest.raises(InputError, match="from 1 to"):
        plane(GLIDER).identify(0)
