"""History, HROT and isotropic hexagonal rules, against references, bgolly and published objects."""

import random

import numpy as np
import pytest

import samebits
from samebits import InputError
from samebits.automata.rules import registry
from tests.automata.kernels.gpu.test_equality import agree
from tests.automata.kernels.test_against_golly import cropped, golly, live
from tests.automata.kernels.test_families import (
    ANY,
    HEXAGONS,
    check,
    threads_and_circuits_for_small_worlds,  # noqa: F401
)
from tests.automata.kernels.unbounded.golly import shared
from tests.reference import families, notations
from tests.reference.notations import HEXAGON, MOORE, VON_NEUMANN, history, life_like
from tests.shapes import plane
from tests.support import BOUNDARIES, soup, world

CALLAHAN = notations.isotropic_hex({"2o"}, {"2m", "3o", "3m", "3p", "4o", "4m", "4p"})


def random_cells(seed, states=(1,), side=14):
    rng = random.Random(seed)
    spots = ((x, y) for x in range(side) for y in range(side))
    return {at: rng.choice(states) for at in spots if rng.random() < 0.5}


def load(folder, rule, cells):
    if isinstance(cells, dict):
        side = range(1 + max(map(max, cells)))
        cells = "$".join("".join(".ABCDEF"[cells.get((x, y), 0)] for x in side) for y in side)
    (folder / "start.rle").write_text(f"x = 0, y = 0, rule = {rule}\n{cells}!\n")
    return samebits.load(folder / "start.rle")


def follows(folder, rule, cells, step, generations=6):
    """Run a pattern file on the open plane, exporting and reading it again half way."""
    load(folder, rule, cells).step(generations // 2).save(folder / "half.rle")
    ours = samebits.load(folder / "half.rle").step(generations - generations // 2)
    for _ in range(generations):
        cells = step(cells)
    assert live(ours) == cropped(cells)
    assert cells


def just_friends(own, around):
    adjacent = any(around[k] and around[k - 1] for k in range(8))
    return int(sum(around) in (1, 2) if own else sum(around) == 2 and not adjacent)


@pytest.mark.sample(4, rest="slow")
@pytest.mark.parametrize(
    ("rule", "twin", "ways"),
    [
        ("LifeHistory", life_like({3}, {2, 3}), MOORE),
        ("b36/s23history", life_like({3, 6}, {2, 3}), MOORE),
        ("B13/S02VHistory", life_like({1, 3}, {0, 2}), VON_NEUMANN),
        ("B2/S34HHistory", life_like({2}, {3, 4}), HEXAGON),
        ("B2o/S2m34HHistory", CALLAHAN, HEXAGON),
        ("B2-a/S12History", just_friends, MOORE),
    ],
)
def test_history_patterns(tmp_path, rule, twin, ways):
    cells = random_cells(rule, [1, 3, 5] * 6 + [2, 4, 6])
    follows(tmp_path, rule, cells, lambda old: notations.step(old, history(twin), ways), 40)


@pytest.mark.parametrize("boundary", BOUNDARIES)
def test_history_and_hexagons_on_grids(boundary):
    for family, size in [("square", (70, 4)), ("3.4.6.4", (3, 3)), ("penrose-kd", 90)]:
        if boundary != "wrap" or family != "penrose-kd":
            twin = families.Local(history(life_like({3}, {2, 3})), plane(family, size), boundary)
            assert check({"rule": "LifeHistory", "start": ANY}, twin, family, size, boundary)
    every = notations.isotropic_hex({"2m", "3o", "4m", "4p"}, {"1", "2p", "3m", "3p", "4o", "6"}, 3)
    rules = {"B2m3o4-o/S12p3-o4o6/3H": every, "B2o/S2m34HHistory": history(CALLAHAN)}
    for rule, local in rules.items():
        twin = families.Ordered((local, HEXAGONS), plane("hex", (9, 8)), boundary)
        assert check({"rule": rule, "start": ANY}, twin, "hex", (9, 8), boundary)


@pytest.mark.parametrize("grid", ["", ":T20,18", ":K20*,18"])
def test_life_history_is_gollys(tmp_path, grid):
    cells = random_cells(grid, [1, 3, 5] * 9 + [2, 4, 6])
    load(tmp_path, f"LifeHistory{grid}", cells).save(tmp_path / "saved.rle")
    ours = samebits.load(tmp_path / "saved.rle").step(300)
    (tmp_path / "LifeHistory.rule").write_bytes((shared() / "Rules/LifeHistory.rule").read_bytes())
    assert live(ours) == golly(tmp_path / "saved.rle", 300, "RuleLoader")


@pytest.mark.parametrize("name", [f"{count}{letter}" for count in "234" for letter in "omp"])
def test_each_of_callahans_letters(tmp_path, name):
    others = {name[0] + letter for letter in "omp"} - {name}
    twin, rule = notations.isotropic_hex({name}, others), f"B{name}/S{name[0]}-{name[1]}H"
    follows(tmp_path, rule, random_cells(name), lambda old: notations.step(old, twin, HEXAGON), 1)


def test_callahans_spaceship_has_period_48(tmp_path):
    """From his "Experiments with a somewhat Life-like hexagonal CA" (1997)."""
    ship = load(tmp_path, "B2o/S2m34H", "obo$b2o$b3obo$2b2o2bo$3bo")
    first, place = live(ship), ship.bounds
    assert [live(ship.step()) == first for _ in range(48)] == [False] * 47 + [True]
    assert ship.bounds != place


CUSTOM = {
    "@891891": "1...1 ..1.. .1.1. ..1.. 1...1",
    "@03ddef": "..... .1111 .1.11 .1111 .1111",
    "W123401323": "123 4.1 323",
    "W1a3291c22": "1b3 2a1 d22",
    "W080102098503840008": "812 9e3 d.8",
}


@pytest.mark.sample(4, rest="slow")
@pytest.mark.parametrize(("code", "drawing"), (notations.DRAWN | CUSTOM).items())
def test_neighbourhoods(tmp_path, code, drawing):
    weights, rng = notations.weights_of(drawing), random.Random(code)
    most, radius = sum(map(abs, weights.values())), max(weights)[0]
    born, stay = ({n for n in range(least, most + 9) if rng.random() < 0.5} for least in (3, 0))
    born |= {2}
    s, b = (",".join(map(str, counts)) for counts in (stay, born))
    for states in (2, 4):

        def step(old, states=states):
            return notations.step_weighted(old, weights, born, stay, states)

        follows(tmp_path, f"R{radius},C{states},S{s},B{b},N{code}", random_cells(code), step)


def test_a_published_spaceship_of_a_weighted_rule(tmp_path):
    """It comes with CAViewer."""
    cells = "3.B$.B3.B$2A3.2A$3A.3A$.A3.A$2.A.A$3.A"
    ship = load(tmp_path, "R2,C3,S6-11,B9-11,NW0010003330130310333000010", cells)
    first, place = live(ship), ship.bounds
    assert live(ship.step(100)) == first
    assert ship.bounds != place


@pytest.mark.parametrize("rule", ["R2,C3,S1,B1-2,N@881011H", "B2o/S2m34HHistory", "B2mo/S2m34/C3H"])
def test_the_open_plane_of_hexagons_is_a_large_grid(rule):
    automaton = {
        "rule": rule,
        "start": {"cells": [[x + 60, y + 60] for x, y in random_cells(rule)]},
    }
    endless, grid = (
        world(automaton, family="hex", size=(140, 140), boundary=b) for b in ("open", "dead")
    )
    populations = [endless.step(n).population == grid.step(n).population > 0 for n in (1, 2, 11)]
    assert all(populations)


def test_weights_of_states(tmp_path):
    weights = notations.weights_of("1b3 2a1 d22")

    def step(old):
        return notations.step_weighted(old, weights, range(3, 8), range(7), 4, (0, 2, 1, 15))

    follows(tmp_path, "R1,C4,S0-6,B3-7,NW1a3291c22,021f", random_cells(1, (1, 2, 3)), step)


@pytest.mark.parametrize("boundary", BOUNDARIES)
def test_weights_at_a_boundary(boundary):
    def rule(own, around):
        count = sum(
            w * (0, 3, 1)[s] for w, s in zip((-2, 3, 1, 2, 2, -4, 2, 1), around, strict=True)
        )
        return families.decayed(own, own < 2 and 2 <= count - 3 * own <= 9, 3)

    twin = families.Ordered((rule, MOORE), plane("square", (70, 4)), boundary)
    automaton = {"rule": "R1,C3,S2-9,B2-9,NW1a3291c22,031", "start": ANY}
    assert check(automaton, twin, "square", (70, 4), boundary)


@pytest.mark.parametrize(("family", "code"), [("hex", "H"), ("triangle", "L")])
@pytest.mark.parametrize("boundary", BOUNDARIES)
def test_a_neighbourhood_on_its_own_tiling_is_all_within_range(family, code, boundary):
    rule = 2, 2, 0, {4, 7, 8, 13, 16}, {5, 6, 9, 12, 14}, False
    twin = families.LargerThanLife(rule, plane(family, (5, 7)), boundary)
    assert check(
        soup(f"R2,C2,S4,7-8,13,16,B5-6,9,12,14,N{code}"), twin, family, (5, 7), boundary, 2
    )


@pytest.mark.parametrize("full", ["", ",12"])
def test_b0_at_a_range_shows_the_cells_that_differ_from_the_background(tmp_path, full):
    rule, cells = f"R2,C2,S2,5-9{full},B0-3,7,NN", random_cells(full)
    start = {"cells": [[x + 20, y + 20] for x, y in cells]}
    literal = world({"rule": rule, "start": start}, size=(54, 54), boundary="wrap")
    if full:  # the pattern is drawn on a live background
        holes = [[x, y] for y, x in np.argwhere(literal.cells == 0).tolist()]
        literal = world({"rule": rule, "start": {"cells": holes}}, size=(54, 54), boundary="wrap")
    load(tmp_path, rule, cells).step(3).save(tmp_path / "later.rle")
    later = literal.step(7).cells
    differing = {(x, y): 1 for y, x in np.argwhere(later != later[0, 0]).tolist()}
    assert live(samebits.load(tmp_path / "later.rle").step(4)) == cropped(differing) != {}


@pytest.mark.parametrize(
    "spellings",
    [
        "R2,C2,S9-18,B4 r2b000008s03ff00 r2b4t4s10t19 R2,C0,M1,S10..19,B4..4,NM R2,S9-18,B4,",
        "R2,C100,S9-18,B3-4 g100r2b00000cs03ff00 g100r2b3t4s10t19",
        "R1,C2,S0,2,4-6,B3 r1b04s3az r1,c0,s0,2,4,5,6,b3,nm",
        "R2,C2,S2,B3,N* R2,C0,M0,S2..2,B3..3,N* R2,C0,M1,S3..3,B3..3,N*",
        "LifeHistory B3/S23History 23/3history life_history",
        "B2o/S2m34H b2os2m34h 2m34/2oH B2-mp/S2m3omp4H",
        "B2omp/S34H B2/S34H",
    ],
)
def test_spellings_of_one_rule(spellings):
    [notation] = {registry.parse(text)[1].notation for text in spellings.split()}
    assert registry.parse(notation)[1].notation == notation


@pytest.mark.parametrize(
    ("rule", "tiling"),
    [
        ("LifeHistory", {"family": "3.6.3.6"}),
        ("B2-a/S12History", {}),
        ("B2o/S2m34HHistory", {"family": "hex"}),
        ("B2mo/S2m34/C3H", {"family": "hex"}),
        ("R3,C3,S2,4,B2,3,N3", {"family": "hex"}),
        ("R1,C4,S0-6,B3-7,NW1a3291c22,021f", {}),
    ],
)
def test_the_gpu_agrees(tmp_path, rule, tiling):
    for boundary in BOUNDARIES:
        scene = {"tiling": tiling | {"size": [21, 12], "boundary": boundary}}
        assert agree(scene | {"automata": [{"rule": rule, "start": ANY}]}, tmp_path, (1, 2, 9))


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ("LifeSuper", "a Super rule"),
        ("B3/S23Investigator", "an Investigator rule"),
        ("Hutton32", "32 states"),
        ("B4/S345LV", "notation for triangles"),
        ("2PCA4,0,2,4,12,8,5,9,7,1,6,10,11,3,13,14,15", "partitioned"),
        ("B3/S23/F0/K2/L1", "BSFKL"),
        ("B2/S/D", "deficient"),
        ("23/3/0-1-1", "extended Generations"),
        ("3D5..7/6", "three dimensions"),
        ("Lenia R=13,m=0.1,s=0.1,m=0.2,s=0.2", "several kernels"),
        ("R2,C2,S2,B3History", "History rule of higher range"),
        ("B2/S/C3History", "two states"),
        ("B03/S23History", "B0 does not go with History"),
        ("R1,C2,S2,B3,NL", "on triangles"),
        ("R1,C2,S2,B3,N@58L", "neighbourhoods of triangles"),
        ("R1,C2,S2,B3,NQ", "unknown neighbourhood 'NQ'"),
        ("R2,C2,S2,B3,N@58", "takes 6 hexadecimal digits, not 2"),
        ("R1,C3,S2,B3,NW111101111,01", "each of the 3 states"),
        ("R1,C2,S2,B3,NW111101111,11", "dead cells"),
        ("R1,C2,M1,S2..2,B3..3,NG", "write M0"),
        ("R15,C2,S2,B3,NG", "the limit is 65,535"),
        ("R2,C3,S2,B0", "needs two states"),
        ("R5,C2,S2,B3:T8,8", "at least 10 by 10"),
        ("r2b08s03", "6 hexadecimal digits"),
        ("B1o/SH", "letter after 1"),
    ],
)
def test_what_is_refused_is_named(tmp_path, rule, message):
    with pytest.raises(InputError, match=message):
        load(tmp_path, rule, "3o")


@pytest.mark.parametrize(
    "header",
    [
        "x=3, y=1, h=-1, v=0, rule=B2/S",
        "x = 3, y = 1, rule = B2/S, h = -1, v = 0",
        "x = 3 y = 1 skip = 10 RULE = B2/S fps = 5",
        "x = 3, y = 1, color = red, rule = R1,C2,S,B2,N#, gen = 4,",
    ],
)
def test_extra_fields_in_a_header(tmp_path, header):
    (tmp_path / "a.rle").write_text(f"{header}\n3o!")
    assert samebits.load(tmp_path / "a.rle").step().population == 4


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.rle", "x = 3, y = 1, rules = B2/S\n3o!", "line 1: rules is not a field"),
        ("a.rle", "x = 3, y = 1, r = B2/S\n3o!", "r is not a field"),
        ("a.rle", "x = 3, y = 1, B2/S\n3o!", "write the header"),
        ("a.rle", "x = 3, y = 1, rule = B2/S, rule = Life\n3o!", "two rules"),
        ("a.rle", "3D version=1 size=40\nx=1 y=1 z=1 rule=3D5/6\no!", "RLE3"),
        ("a.json", '{"rng_state": 1, "automata": []}', "scene of JETCARP"),
        ("a.json", '[{"params": {}, "cells": "o!"}]', "Lenia creatures"),
        ("a.vti", "<VTKFile/>", "Ready"),
        ("a.table", "n_states:2", "rule file"),
    ],
)
def test_a_file_that_is_refused_is_named(tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=message):
        samebits.load(tmp_path / name)


def test_a_creature_of_several_kernels_is_refused_and_its_neighbours_are_not(here):
    kernel = '{"R": 5, "T": 10, "b": "1", "m": 0.2, "s": 0.03}'
    one = f'{{"name": "One", "params": {kernel}, "cells": "3o!"}}'
    two = f'{{"name": "Two", "params": [{kernel}, {kernel}], "cells": ["3o!"]}}'
    (here / "zoo.json").write_text(f"[{one}, {two}]")
    assert world({"start": {"lenia": "zoo.json", "name": "One"}}).population == 3
    with pytest.raises(InputError, match="'Two' is for Lenia with several kernels"):
        world({"start": {"lenia": "zoo.json", "name": "Two"}})
