"""Symmetric soups, linear growth, giving a rule up, and how records are listed and shown."""

import json
import shutil
import tomllib

import numpy as np
import pytest

import samebits
from samebits.automata.objects import names
from samebits.automata.patterns import apgcodes
from samebits.automata.tilings.point_groups import point_groups
from samebits.search import interface, settings
from samebits.search.growth import find_linear_growth
from samebits.search.objects import ObjectNamer
from samebits.search.results.common_names import LIFE_NAMES
from samebits.search.rule_space import RuleSpace
from samebits.search.soups import OpenSoups
from tests.search.searching import contents, run, search_of
from tests.support import ROOT, cli

PULSAR = "xp3_co9nas0san9oczgoldlo0oldlogz1047210127401"
MOVES = {
    "half turn": lambda cells: cells[::-1, ::-1],
    "quarter turn": np.rot90,
    "+": np.flipud,
    "|": np.fliplr,
    "x": np.transpose,
    "/": lambda cells: cells[::-1, ::-1].T,
}
# For each of apgsearch's names: how many of MOVES keep a soup, and how many of its sides are even.
SQUARE = {"C2_1": (1, 0), "C2_2": (1, 1), "C2_4": (1, 2), "C4_1": (2, 0), "C4_4": (2, 2)}
SQUARE |= {"D2_+1": (1, 0), "D2_+2": (1, 1), "D2_x": (1, 0), "D8_1": (6, 0), "D8_4": (6, 2)}
SQUARE |= {"D4_+1": (3, 0), "D4_+2": (3, 1), "D4_+4": (3, 2), "D4_x1": (3, 0), "D4_x4": (3, 2)}


def listed(*options):
    return json.loads(cli("records", "list", "--json", *options).stdout)


@pytest.mark.parametrize("name", SQUARE)
def test_soups_on_squares_have_apgsearchs_symmetries_and_no_more(name):
    cells = samebits.load(search_of("hunt", symmetry=name.lower()).soup_scene(3)).cells
    rows, columns = cells.nonzero()
    cells = cells[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1]
    kept = {key for key, move in MOVES.items() if np.array_equal(move(cells), cells)}
    assert (len(kept), sum(side % 2 == 0 for side in cells.shape)) == SQUARE[name]
    if name[:2] in ("D2", "D4"):
        assert (bool(kept & {"+", "|"}), bool(kept & {"x", "/"})) == ("+" in name, "x" in name)
    assert ("half turn" in kept) == (name[:2] != "D2")
    assert point_groups("square").keys() == SQUARE.keys()


@pytest.mark.parametrize(
    ("tiling", "count"),
    # Conjugacy classes of finite subgroups in the wallpaper groups p6m, p4m, p4g and p6.
    [
        ("hex", 13),
        ("triangle", 13),
        ("3.6.3.6", 13),
        ("4.8.8", 15),
        ("3.3.4.3.4", 5),
        ("3.3.3.3.6", 5),
    ],
)
def test_soups_elsewhere_have_the_symmetry_that_is_named(tiling, count):
    space = RuleSpace.of(tiling, "B3/S23")
    unit = space.open_grid.unit
    middles = np.array([complex(*np.mean(outline, axis=0)) for outline in unit.polygons])
    assert len(point_groups(tiling)) == count
    for name in point_groups(tiling):
        u, v, tile, _ = OpenSoups(space, settings.HuntSettings(side=6, symmetry=name)).soup(0).T
        points = middles[tile] + u * unit.width + v * complex(unit.skew, unit.height)
        points -= points.mean()
        furthest = points[abs(points) > abs(points).max() - 1e-6]
        turns, mirrors = (
            sum(
                abs((each * to / each[abs(points).argmax()])[:, None] - points).min(1).max() < 1e-6
                for to in furthest
            )
            for each in (points, points.conj())
        )
        order = int(name[1:].partition("_")[0])
        assert (turns, mirrors) == ((order, 0) if name[0] == "C" else (order // 2, order // 2))


def test_a_symmetric_soup_of_several_states_is_that_of_its_scene():
    rule = "Priority 3: 0|n1=2->1; 1|n0<=5->2"
    cells = samebits.load(search_of("hunt", rule=rule, symmetry="C4_4").soup_scene(0)).cells
    rows, columns = cells.nonzero()
    cells = cells[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1]
    assert np.array_equal(np.rot90(cells), cells)
    assert set(cells.ravel().tolist()) == {0, 1, 2}


GUN = "24bo$22bobo$12b2o6b2o12b2o$11bo3bo4b2o12b2o$2o8bo5bo3b2o$2o8bo3bob2o4bobo$10bo5bo7bo$11bo3bo$12b2o!"  # noqa: E501


@pytest.mark.parametrize(
    ("rule", "rle", "generation", "wanted"),
    [
        ("B3/S23", GUN, 600, (30, 5)),
        # Callahan's ten cells become a block-laying switch engine, Catagolue's yl144_1_16.
        ("B3/S23", "6bo$4bob2o$4bobo$4bo$2bo$obo!", 4000, (144, 16)),
        ("B3/S23", "b2o$2o$bo!", 4000, None),
        ("B36/S23", "2b3o$bo2bo$o3bo$o2bo$3o!", 3000, None),  # the replicator
        ("B3/S012345678", "b2o$2o$bo!", 200, None),
    ],
)
def test_linear_growth_has_its_published_period(rule, rle, generation, wanted):
    world = samebits.load({"automata": [{"rule": rule, "start": {"rle": rle}}]})
    cells = np.array([(x, y, 0, 1) for y, x in np.argwhere(world.cells)])
    plane = RuleSpace.of("square", rule).make_plane(settings.HuntSettings())
    assert find_linear_growth(plane, cells, generation, 1024) == wanted


@pytest.mark.parametrize(("tiling", "rule"), [("square", "B2/S/C4"), ("3.6.3.6", "B3/S23")])
def test_populations_are_those_of_the_engines_world(tiling, rule):
    space, chosen = RuleSpace.of(tiling, rule), settings.HuntSettings(side=6)
    soups = OpenSoups(space, chosen)
    world = samebits.load(soups.scene(0, 19))
    ours = space.make_plane(chosen).populations(soups.soup(0), range(20, 30))
    assert ours.tolist() == [world.step().population for _ in range(10)]


def test_a_hunt_finds_the_puffer_of_period_170_in_morley(here):
    cli("search", "hunt", "--rule", "B368/S245", "--soups", 70, "--generations", 3000)
    (puffer,) = listed("--kind", "linear")
    assert (puffer["name"], puffer["facts"]["period"]) == ("yl170_8", 170)
    cli("records", "scene", "yl170_8", "--to", "puffer.toml")
    world = samebits.load("puffer.toml")
    assert -world.population + world.step(170).population >= 8
    assert not listed("--kind", "other")


EXPLODING = {"rule": "B2/S2", "population": 600, "trial": 8}


def test_an_exploding_rule_is_given_up_whatever_the_steps_and_shards(here):
    run(here / "whole", "hunt", threads=2, soups=10**9, **EXPLODING)
    for number in (1, 2, 3):
        run(here / "parts", "hunt", batch=10**9, shard=(number, 3), soups=10**9, **EXPLODING)
    cli("jobs", "merge", "parts")
    assert contents("catalogue.sqlite") == contents("whole")
    report = cli("jobs", "report").stdout
    assert "unsettled: 8 of 8 soups" in report
    assert "given up after 8 soups" in report
    cli("pack", "export", "pack")
    cli("pack", "verify", "pack", "--all")
    finds = run(here / "all", "hunt", soups=12, **EXPLODING | {"trial": 0})
    assert {f.record.name: f.count for f in finds if f.record.kind == "other"} == {
        "zz_overgrown": 12
    }


def test_unsettled_soups_are_on_one_line_and_have_no_share(here):
    lines = cli("search", "hunt", "--soups", 30, "--generations", 300).stdout
    data = json.loads(cli("jobs", "report", "--json").stdout)
    assert data["unsettled"] == len(listed("--kind", "other")) > 5
    assert f"unsettled: {data['unsettled']} of 30 soups" in lines
    assert "zz_" not in lines
    words = cli("jobs", "report", "--all").stdout.split()
    assert sum(float(word[:-1]) for word in words if word[-1] == "%") == pytest.approx(100, abs=0.1)


@pytest.mark.parametrize("code", LIFE_NAMES)
def test_a_common_name_is_of_a_canonical_apgcode(code):
    apgcodes.check_under_life(code)
    namer = ObjectNamer(RuleSpace.of("square", "B3/S23"))
    assert namer.record_of(names.decode_name(code, 1), 16).name == code


def test_records_have_their_least_population_a_common_name_and_a_soup(here):
    cli("search", "hunt", "--soups", 160)
    pulsar = json.loads(cli("records", "show", "Pulsar").stdout)
    assert (pulsar["name"], pulsar["facts"]["population"]) == (PULSAR, 48)
    cli("records", "soup", "pulsar", "--to", "soup.toml")
    (automaton,) = tomllib.loads((here / "soup.toml").read_text())["automata"]
    assert automaton["name"] == f"soup {pulsar['soup']}"
    world = samebits.load("soup.toml").step(5000)
    populations = [world.step().population for _ in range(6)]
    assert populations[:2] != populations[2:4]  # Something in it has a period of 3.
    cli("search", "hunt", "--soups", 5, "--rule", "B36/S23")
    assert {find["common_name"] for find in listed("--rule", "highlife")} == {None}
    assert json.loads(cli("records", "show", "block").stdout)["rule"] == "B3/S23"


def test_filters(here):
    cli("search", "hunt", "--soups", 160)
    cli("search", "ants", "--colours", 2, "--steps", 20_000)
    for options, wanted in {
        "--kind oscillator --period 3..": [PULSAR],
        "--kind ship --kind highway --population ..5": ["xq4_153"],
        "--period 104": ["Ant RL"],
        "--name B*HIVE": ["xs6_696"],
        "--name xs4_* --tiling square --rule life": ["xs4_33", "xs4_252"],
        "--count 800..": ["xs4_33", "xp2_7"],
        "--job hunt --limit 1": ["xs4_33"],
        "--tiling hex": [],
    }.items():
        assert [find["name"] for find in listed(*options.split())] == wanted
    assert "(pulsar)" in cli("records", "list", "--period", 3).stdout
    for options in ("--period 9..3", "--count many", "--kind glider", "--rule B9/X", "--tiling x"):
        assert options.split()[1] in cli("records", "list", *options.split(), status=2).output
    assert "their soups, not ants" in cli("records", "soup", "Ant RL", status=2).output


def test_a_ships_picture_is_in_the_phase_that_it_claims(here):
    cli("search", "hunt", "--soups", 7)
    cli("records", "scene", "middleweight spaceship", "--to", "ship.toml")
    scene = tomllib.loads((here / "ship.toml").read_text())
    world = samebits.load("ship.toml").step(scene["figure"]["animation"]["poster"])
    assert world.generation > 0
    assert world.population == scene["claims"]["population"] == 11


def test_a_job_of_earlier_methods_keeps_their_meaning(here):
    search = interface.create_search(settings.HuntSettings(), methods=1)
    (pulsar,) = (f.record for f in search.run_items(range(158, 159)) if f.record.name == PULSAR)
    assert (pulsar.id[:8], pulsar.facts["population"]) == ("d2133359", 72)  # as first released
    shutil.copy(ROOT / "tests/stored/searches/format-1.sqlite", "catalogue.sqlite")
    assert "methods: version 1" in cli("jobs", "report", "hunt").stdout
    cli("pack", "verify", ROOT / "tests/stored/searches/format-1", "--receipt", "r.json")
    pins = json.loads((here / "r.json").read_text())["pins"]
    assert {each["methods"] for each in pins.values()} == {1}
    with pytest.raises(samebits.InputError, match="upgrade samebits"):
        interface.create_search(settings.HuntSettings(), methods=3)
