"""What searches find, against published values, plain references and the engine's worlds."""

import math
import tomllib
import tracemalloc
from collections import Counter, deque
from itertools import product

import numpy as np
import pytest

import samebits
from samebits.automata.kernels.sparse.sparse_plane import decode_cluster
from samebits.automata.objects import names
from samebits.automata.tilings.domain import cell_outlines
from samebits.automata.tilings.patch import Patch
from samebits.automata.tilings.periodic.symmetries import symmetries
from samebits.automata.tilings.registry import APERIODIC, unit_cell
from samebits.search import settings
from samebits.search.interface import StepResult
from samebits.search.objects import ObjectNamer
from samebits.search.rule_space import RuleSpace
from samebits.search.soups import OpenSoups
from tests.search.searching import SMALL, run, search_of
from tests.support import ROOT, cli


@pytest.fixture
def found(tmp_path):
    return lambda kind, **keys: {f.record.name: f for f in run(tmp_path / "c", kind, 2, **keys)}


def drawn(*rows):
    return np.array([(x, y, 0, 1) for y, r in enumerate(rows) for x, c in enumerate(r) if c == "o"])


def objects(cells, rule="B3/S23", tiling="square"):
    space = RuleSpace.of(tiling, rule)
    (end,) = space.make_plane(settings.HuntSettings()).stabilise([cells])
    namer = ObjectNamer(space)
    return Counter(each.name for cluster in end.clusters for each in namer.records_in(cluster))


@pytest.mark.slow
def test_life_has_catagolues_shares(found):
    finds = found("hunt", soups=20_000)
    total = sum(find.count for find in finds.values())
    for name, share in {"xs4_33": 30.9, "xp2_7": 28.7, "xs6_696": 16.4, "xs7_2596": 4.8}.items():
        assert 100 * finds[name].count / total == pytest.approx(share, abs=1)
    assert {"xq4_153", "xq4_6frc", "xp3_co9nas0san9oczgoldlo0oldlogz1047210127401"} < finds.keys()


@pytest.mark.parametrize(("tiling", "period"), [("3.6.3.6", 4), ("3.3.4.3.4", 8)])
def test_guttesens_ships_are_in_most_soups(found, tiling, period):
    search, soups = search_of("hunt", tiling=tiling, population=4000), 0
    for soup in range(7):
        ships = [
            f.record for f in search.run_items(range(soup, soup + 1)) if f.record.kind == "ship"
        ]
        soups += any(ship.facts["period"] == period for ship in ships)
    assert soups > 3
    samebits.load(ships[0].scene)


@pytest.mark.parametrize(
    ("rows", "wanted"),
    [
        (["oo.oo", "oo.oo"], {"xs4_33": 2}),
        (["oo..", "o..o", "..oo"], {"xs6_39c": 1}),
        (["o..o", "oooo", "....", "oooo", "o..o"], {"xs12_raar": 1}),
        ([".o.", "ooo"], {"xp2_7": 4}),
        (["oo..", "oo..", "..oo", "..oo"], {"xp2_318c": 1}),
        (["o" * 10], {"xp15_4r4z4r4": 1}),
        ([".o..o", "o....", "o...o", "oooo."], {"xq4_6frc": 1}),
        (["o"], {}),
        # The R-pentomino's ash, as LifeWiki lists it.
        (
            [".oo", "oo.", ".o."],
            {"xs4_33": 8, "xq4_153": 6, "xs6_696": 4, "xp2_7": 4}
            | {"xs5_253": 1, "xs7_2596": 1, "xs6_356": 1},
        ),
    ],
)
def test_debris_is_split_as_catagolue_splits_it(rows, wanted):
    assert objects(drawn(*rows)) == wanted


def test_a_glider_that_will_hit_something_far_off_is_not_yet_debris():
    glider, block = drawn(".o.", "..o", "ooo"), np.add(drawn("oo", "oo"), (900, 900, 0, 0))
    assert objects(np.concatenate([glider, block])) != {"xq4_153": 1, "xs4_33": 1}
    block[:, 0] += 40
    assert objects(np.concatenate([glider, block])) == {"xq4_153": 1, "xs4_33": 1}


@pytest.mark.parametrize(
    ("tiling", "rule"),
    [
        ("square", "B36/S23"),
        ("square", "B2-a/S12"),
        ("square", "B3/S23/C4"),
        ("hex", "B2/S34"),
        ("triangle", "B5/S2345"),
        ("k3-017", "B46/S345"),
        pytest.param(
            "cairo",
            "Priority 3: 0|n1=2&n2=0&n0>=5->1; 1|n0<=5->2; 2|n1=1->2",
            marks=pytest.mark.thorough,
        ),
    ],
)
def test_a_soup_and_its_end_are_those_of_its_scene(tiling, rule):
    space, chosen = (
        RuleSpace.of(tiling, rule),
        settings.HuntSettings(side=8, seed=5, population=5000),
    )
    soups, plane, namer = OpenSoups(space, chosen), space.make_plane(chosen), ObjectNamer(space)
    settled = 0
    for index, end in enumerate(plane.stabilise([soups.soup(i) for i in range(12)])):
        world = samebits.load(soups.scene(index, 0))
        assert world.population == len(soups.soup(index))
        if end.fate == "settled" and end.clusters:
            settled += 1
            cells = sum(len(decode_cluster(cluster)[0]) for cluster in end.clusters)
            assert world.step(end.generation).population == cells
            for record in (each for cluster in end.clusters for each in namer.records_in(cluster)):
                samebits.load(record.scene)  # which checks the period on the engine's kernels
    assert settled


ORDERS = {"square": 8, "hex": 12, "triangle": 12, "3.6.3.6": 12, "4.8.8": 8, "3.3.3.3.6": 6}


@pytest.mark.parametrize("tiling", [*ORDERS, "3.3.4.3.4", "3.3.3.4.4"])
def test_symmetries_are_the_tilings_point_group(tiling):
    unit = unit_cell(tiling)
    middles = np.array([np.mean(unit.outline(tile), axis=0) for tile in range(len(unit.tiles))])
    cells = np.array(list(product(range(3), range(3), range(len(middles)))))

    def distances(each):
        x, y = (middles[each[:, 2]] + each[:, :2] @ [[unit.width, 0], [unit.skew, unit.height]]).T
        return np.hypot(x - x[:, None], y - y[:, None])

    group = symmetries(unit)
    assert len({each.matrix.tobytes() for each in group}) == len(group)
    assert len(group) == ORDERS.get(tiling, 8 if tiling == "3.3.4.3.4" else 4)
    for symmetry in group:
        assert np.allclose(distances(symmetry.apply(cells)), distances(cells))


def test_a_ship_has_one_name_in_every_phase_and_orientation():
    ship, seen = names.decode_name("xq8_012w3w4013", 6), set()
    for symmetry in symmetries(unit_cell("3.3.4.3.4")):
        seen.add(names.as_key(turned := symmetry.apply(ship)))
        assert objects(turned, tiling="3.3.4.3.4") == {"xq8_012w3w4013": 1}
    assert len(seen) == 8


@pytest.mark.parametrize("tiling", ["hex-flat", "herringbone", "ih05"])
def test_a_unit_cell_of_several_hexagons_has_all_their_symmetries(found, tiling):
    assert len(symmetries(unit_cell(tiling))) == 12 * len(unit_cell(tiling).tiles)
    finds = found("hunt", tiling=tiling, rule="B2/S34", side=6, soups=150)
    assert [f.record.facts["population"] for f in finds.values()].count(2) == 1


def test_ships_meet_in_as_many_ways_whatever_the_unit_cell(found):
    (name,) = (each for each in found("hunt", tiling="ih46", side=6, soups=30) if each[:2] == "xq")
    finds = found("collide", tiling="ih46", objects=[name, name]).values()
    assert [find.record.kind for find in finds].count("collision") == 71


def test_on_a_patch_shapes_share_a_digest_just_when_they_are_congruent():
    patch, digests = Patch("penrose-rhomb", None, 150, "dead"), {}
    for cell, others in enumerate(patch.tiles.neighbours["touch"].table.tolist()):
        for other in (each for each in others if each > cell):
            a, b = cell_outlines(patch, np.array([cell, other]))
            lengths = [
                sorted(round(math.dist(p, q), 5) for p in x for q in y)
                for x, y in ((a, b), (a, a), (b, b))
            ]
            digest = names.shape_digest(patch, [np.array([cell, other]) << 8 | 1])
            digests.setdefault(digest, set()).add(repr((lengths[0], sorted(lengths[1:]))))
    shapes = [shape for each in digests.values() for shape in each]
    assert len(digests) == len(shapes) == len(set(shapes)) > 10


def test_a_torus_gives_the_records_of_a_hunt(found):
    hunted, bounded = (
        found("hunt", soups=200),
        found("bounded", soups=40, boundary="wrap", cells=1024),
    )
    for name in ("xs4_33", "xp2_7", "xq4_153"):
        assert bounded[name].record == hunted[name].record


@pytest.mark.slow
def test_gliders_are_counted_on_a_torus_that_takes_long_to_cross(found):
    assert "xq4_153" in found("bounded", soups=8, boundary="wrap", cells=90_000, generations=5000)


def test_a_census_agrees_with_running_each_world(found):
    finds = found(
        "census", rules=["B3/S[2]3[4]", "B3[5]6/S23"], soups=3, generations=400, period=30
    )
    fates = set()
    for rule, find in finds.items():
        for soup, ours in enumerate(find.record.facts["runs"]):
            automaton = {
                "rule": rule,
                "name": f"soup {soup}",
                "start": {"random": 0.5, "size": [16, 16]},
            }
            world = samebits.load({"tiling": {"size": [64, 64]}, "automata": [automaton]}).step(400)
            first, population = world.cells, world.population
            period = next(
                (n for n in range(1, 31) if np.array_equal(world.step().cells, first)), None
            )
            assert (ours["population"], ours["period"]) == (population, period)
            fates.add(ours["fate"])
    assert fates == {"died", "froze", "oscillates", "active", "exploded"}


def test_published_highways(found):
    facts = found("ants", colours=2)["Ant RL"].record.facts
    assert (facts["onset"], facts["period"]) == (9977, 104)
    facts = found("ants", tiling="hex", rules=["Ant LNL"])["Ant LNL"].record.facts
    assert (facts["onset"], facts["period"]) == (161_093, 35)


def deeds(rule, steps):
    table = [group.split(",") for group in rule.split()[1].split("/")]
    cells, at, way, state, seen = {}, 0, -1j, 0, []
    for _ in range(steps):
        seen.append((way, state, colour := cells.get(at, 0), at))
        new, turn, state = table[state][colour]
        cells[at], state, way = int(new), int(state), way * {"R": 1j, "L": -1j, "N": 1}[turn]
        at += way
    return seen


@pytest.mark.parametrize("steps", [40, 1500])
def test_proofs_hold_far_past_where_they_were_made(found, steps):
    finds = found("ants", states=2, colours=2, turns=["L", "R", "N"], samples=150, steps=steps)
    assert {find.record.kind for find in finds.values()} == {"highway", "cycle", "wanderer"}
    for rule, find in finds.items():
        if find.record.kind != "wanderer":
            facts, seen = find.record.facts, deeds(rule, 6000)
            onset, period, moves = facts["onset"], facts["period"], [each[:3] for each in seen]
            assert moves[onset:-period] == moves[onset + period :]
            assert onset == 0 or moves[onset - 1] != moves[onset - 1 + period]
            assert all(moves[onset:-n] != moves[onset + n :] for n in range(1, period))
            assert seen[onset + period][3] - seen[onset][3] == complex(*facts["displacement"])


@pytest.mark.parametrize(("tiling", "count"), [("square", 11), ("3.3.3.3.6", 22)])
def test_strings_are_tried_once_but_for_repeats_and_mirrors_that_the_tiling_has(
    found, tiling, count
):
    # Of 2, 3 and 4 letters there are 4, 6 and 12 that are no repeat of a shorter one.
    assert len(found("ants", tiling=tiling, steps=2)) == count


def test_two_gliders_have_the_71_published_collisions(found):
    collisions = [f.record for f in found("collide").values() if f.record.kind == "collision"]
    products = Counter(tuple(each.facts["products"].items()) for each in collisions)
    assert (len(collisions), products[()], products[(("xs4_33", 1),)]) == (71, 28, 6)
    for record in collisions[::9]:
        samebits.load(record.scene)


def test_the_published_pile(found):
    assert found("pile", grains=62_500)["62500 grains"].record.facts["counts"] == [
        2392,
        7632,
        14948,
    ]


@pytest.mark.parametrize("family", APERIODIC)
def test_a_patch_about_a_centre_is_part_of_the_one_tiling(family):
    large, small = Patch(family, None, 9000, "dead"), Patch(family, None, 200, "dead", (17, -11))
    places = {tuple(each) for each in np.round(large.tiles.middles + 0.123456, 4).tolist()}
    moved = np.round(np.add(small.tiles.middles, (17, -11)) + 0.123456, 4)
    assert all(tuple(each) in places for each in moved.tolist())
    far = APERIODIC[family].extent - 100
    for centre in product((-far, 0, far), repeat=2):
        assert Patch(family, None, 200, "dead", centre).count >= 200
    with pytest.raises(samebits.InputError, match="is built up to"):
        samebits.load({"tiling": {"family": family, "centre": [0, far + 99]}})


def test_a_mover_is_where_one_large_world_has_it(found):
    (find,) = found("mover", rings=60, cells=900).values()
    facts, patch = find.record.facts, Patch("spectre", None, 30_000, "dead")
    middle, table = patch.nearest_cell(0, 0, 0), patch.tiles.neighbours["touch"].table
    start = {
        "cells": [[middle], [patch.tiles.neighbours["edge"].table[middle, 0]]],
        "state": [1, 3],
    }
    keys = {"tiling": {"family": "spectre", "cells": 30_000}}
    world = samebits.load(keys | {"automata": [{"rule": "SpectreGlider", "start": start}]})
    cells, last = world.step(facts["generation"]).cells, samebits.load(find.record.scene).cells
    window = Patch("spectre", None, 900, "dead", tuple(find.record.scene["tiling"]["centre"]))
    ours = [
        patch.nearest_cell(*np.add(each, window.centre), 0)
        for each in window.tiles.middles[last > 0]
    ]
    assert cells[ours].tolist() == last[last > 0].tolist()
    rings, queue = {middle: 0}, deque([middle])
    while queue:
        for other in table[cell := queue.popleft()].tolist():
            if other >= 0 and other not in rings:
                rings[other] = rings[cell] + 1
                queue.append(other)
    assert min(rings[cell] for cell in ours) == facts["rings"] >= 60


@pytest.mark.thorough
def test_the_spectre_glider_goes_100000_rings_in_constant_memory():
    search, step, peaks = search_of("mover", rings=100_000), StepResult([], 0), []
    search.step(range(1), b"")
    tracemalloc.start()
    while step.done < search.items:
        tracemalloc.reset_peak()
        step = search.step(range(step.done, min(step.done + 5000, search.items)), step.checkpoint)
        peaks.append(tracemalloc.get_traced_memory()[1])
        assert len(step.checkpoint) < 20_000
    tracemalloc.stop()
    assert max(peaks) < 1.2 * peaks[1]
    record = step.finds[0].record
    assert (record.facts["fate"], record.facts["rings"] >= 100_000) == ("arrived", True)
    scene = tomllib.loads((ROOT / "docs_scenes/findings/spectre.toml").read_text())
    assert scene["automata"] == record.scene["automata"]


@pytest.mark.thorough
def test_evolving_finds_a_table_with_a_glider(found):
    best = max(found("evolve", tries=5000).values(), key=lambda find: find.record.facts["score"])
    assert best.record.facts["rings"] > 25
    assert best.first > 100
    assert 0 < samebits.load(best.record.scene).population <= best.record.facts["peak"] < 40


@pytest.mark.parametrize("kind", SMALL)
def test_records_become_scenes_whose_claims_hold(kind, here):
    finds = run(here / "catalogue.sqlite", kind, **SMALL[kind])
    for i, record in enumerate({find.record.kind: find.record for find in finds}.values()):
        cli("records", "scene", record.id[:8], "--to", f"{i}.toml")
        assert "population" in tomllib.loads((here / f"{i}.toml").read_text())["claims"]
        cli("run", f"{i}.toml", "--png", "a.png")
    assert "exists already" in cli("records", "scene", record.id, "--to", "0.toml", status=2).output


@pytest.mark.sample(2, rest="thorough")
@pytest.mark.parametrize(
    ("figure", "search", "chosen"),
    [
        ("kagome-ship", "kagome", ["xq4_2w16"]),
        ("snub-ship", "snub-square", ["xq8_012w3w4013"]),
        ("highway", "ants", ["Ant RRLR"]),
        ("octagon-highway", "octagon-ants", ["Ant RLLL"]),
        ("census", "census", ["--job", "census"]),
    ],
)
@pytest.mark.slow
def test_the_books_findings_are_what_its_searches_find(figure, search, chosen, here):
    cli("search", "file", ROOT / "searches" / f"{search}.toml")
    texts = (
        cli("records", "scene", *chosen).stdout,
        (ROOT / f"docs_scenes/findings/{figure}.toml").read_text(),
    )
    ours, books = map(tomllib.loads, texts)
    for scene in (ours, books):
        scene["title"], scene["figure"] = "", scene["figure"].get("panels")
    assert ours == books


@pytest.mark.parametrize("key", ["onset", "period"])
def test_a_false_highway_is_refused(key):
    highway = {"onset": 9977, "period": 104, "displacement": [-2, 2]}
    scene = {"tiling": {"boundary": "open"}, "automata": [{"rule": "Ant RL"}]}
    samebits.load(scene | {"claims": {"highway": highway}})
    with pytest.raises(samebits.MismatchError, match="it is from step 9977, with a period of 104"):
        samebits.load(scene | {"claims": {"highway": highway | {key: 2 * highway[key]}}})
    with pytest.raises(samebits.InputError, match="a highway needs the open plane"):
        samebits.load(scene | {"tiling": {}, "claims": {"highway": highway}})
