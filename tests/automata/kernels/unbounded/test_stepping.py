"""The open plane against a bounded grid that is too large for its edge to matter."""

import struct
from functools import reduce

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import samebits
from samebits.automata.tilings.grid import Grid
from tests.automata.kernels.unbounded.ways import force_way
from tests.support import ROOT, cli, world

GUN = ROOT / "docs_scenes" / "famous" / "gun.rle"
GLIDER = {"rle": "bo$2bo$3o!"}
SOUP = {"random": 0.4, "size": [12, 12]}


def plane(*automata, family="square", **keys):
    tiling = {"family": family, "boundary": "open"}
    return samebits.load({"tiling": tiling, "automata": automata, **keys})


def listed(ours, family):
    """Each non-zero cell's place on the lattice, from the first's, with its state and age."""
    grid = ours._simulation.state.bounded().grid
    cells, ages = (array.reshape(grid.shape) for array in (ours.cells, ours.ages))
    y, tile, x = where = np.nonzero(cells)
    u = x - Grid(family, 0, 0, "open").row_shifts(y)
    return np.stack([u - u[:1], y - y[:1], tile, cells[where], ages[where]], 1).tolist()


def patch(rule, side=12, chance=0.4, **keys):
    return {"rule": rule, "start": {"random": chance, "size": [side, side]}, **keys}


def assert_as_bounded(automata, family, side, steps, **keys):
    pair = [
        world(*automata, family=family, size=(side, side), boundary=edge, **keys)
        for edge in ("open", "dead")
    ]
    for count in steps:
        ours, theirs = (listed(each.step(count), family) for each in pair)
        assert ours == theirs
    assert len(ours) > 3
    assert pair[0].population == pair[1].population


@pytest.mark.parametrize("way", ["jumps", "windows"])
@pytest.mark.parametrize(
    ("rule", "family"),
    [
        ("B3/S23", "square"),
        ("B2/S013V", "square"),
        ("B2-a/S12", "square"),
        ("B3/S23|B36/S23", "square"),
        ("B2/S345/C4", "square"),
        ("B2-a/S1345/C3", "square"),
        pytest.param("JvN29", "square", marks=pytest.mark.slow),
        ("B24/S345", "hex"),
        ("B3/S23", "3.6.3.6"),
        ("B3/S234", "3.3.3.3.6"),
        pytest.param("Hodgepodge 20/2/3/5", "hex", marks=pytest.mark.slow),
    ],
)
def test_near_rules(force, way, rule, family):
    force(way)
    start = {"random": 0.4, "size": [12, 12], "at": [126, 126]}
    start |= {"state": "any"} if rule == "JvN29" else {}
    assert_as_bounded([{"rule": rule, "start": start}], family, 264, [0, 1, 6, 33, 64])


@pytest.mark.parametrize(
    ("automata", "family", "steps"),
    [
        ([patch("Bosco", 20, 0.55)], "square", [1, 15]),
        ([patch("R2,C3,S4-9,B5-7", 8)], "hex", [1, 20]),
        ([patch("Orbium", 20, 0.6)], "square", [1, 5]),
        ([patch("Margolus BBM")], "square", [1, 4, 71]),
        ([patch("JACA +B3/S23 -B36/S23 blast 1", 90, 0.2)], "square", [1, 5]),
        ([{"rule": "Sandpile", "start": {"pile": 3000}}], "square", [0, 1]),
        ([{"rule": "Sandpile", "start": {"pile": 900}}], "3.6.3.6", [0]),
        ([{"rule": "Sandpile", "start": {"cells": [[99, 99]], "state": 500}}], "hex", [3, 400]),
        ([{"rule": "Ant RL"}], "square", [1, 300, 13_000]),
        ([{"rule": "Ant LNL", "steps_per_gen": 9}], "hex", [3, 300]),
        ([{"rule": "Ant RL", "start": {"ants": [[90, 90, 0], [99, 93, 1]]}}], "triangle", [2000]),
        ([patch("Ant RL")], "square", [0, 1, 300]),
        ([{"rule": "Ant RL", "start": SOUP | {"ants": [[118, 121, 1]]}}], "hex", [1, 300]),
        ([patch("Life"), {"rule": "Ant RL", "steps_per_gen": 3}], "square", [1, 80]),
    ],
)
def test_other_rules(automata, family, steps):
    assert_as_bounded(automata, family, 240, steps)


def test_a_random_paste_adds_each_ant_once():
    commands = [{"paste": SOUP | {"at": [50, 50], "ants": [[3, 4, 1], [55, 55, 0]]}}]
    assert_as_bounded([{"rule": "Ant RL"}], "square", 120, [1, 9], commands=commands)


@pytest.mark.parametrize("name", ["commands.json", "panels.png", "sweep.json"])
def test_files_saved_with_the_doubled_ants_of_0_1_0_verify_and_save_again(tmp_path, name):
    stored = ROOT / "tests/stored/doubled-ants" / name
    samebits.load(stored, threads=1).save(tmp_path / name)
    assert cli("verify", stored, tmp_path / name).stdout.count(": ok") == 2


@pytest.mark.parametrize("way", ["jumps", "chunks", "windows"])
def test_ages_after_a_long_run_and_commands_on_the_way(force, way):
    force(way)
    commands = [
        {"step": 300},
        {"paint": {"size": [30, 9], "state": 0}},
        {"paste": GLIDER | {"at": [260, 200]}},
        {"paint": {"cells": [[250, 250], [251, 250], [252, 250]]}},
        {"step": 9},
        {"change": {"rule": "B3/S238"}},
        {"step": 20},
        {"change": {"enabled": False}},
        {"step": 3},
        {"change": {"enabled": True}},
    ]
    assert_as_bounded([patch("Life", 40)], "square", 600, [0, 1, 290], commands=commands)


@settings(max_examples=12)
@given(
    st.sampled_from(["B3/S23", "B36/S23", "B2-a/S12", "B3/S23/C3", "B3/S23|B38/S23"]),
    st.integers(0, 99),
    st.lists(st.integers(0, 700), min_size=1, max_size=3),
)
def test_jumps_reach_the_hash_of_stepping_under_any_cap(rule, seed, cuts):
    with pytest.MonkeyPatch.context() as patched:
        force_way(patched, "chunks")
        stepped = plane(patch(rule, 60), seed=seed)
        expected = [stepped.step(cut).hash for cut in cuts]
        force_way(patched, "jumps")
        patched.setenv("SAMEBITS_MEMORY", "1")
        assert plane(patch(rule, 60), seed=seed).step(sum(cuts)).hash == expected[-1]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("rule", "family"),
    [
        ("Life", "square"),
        ("B3/S23|B38/S23", "square"),
        ("B4/S23/C3", "3.6.3.6"),
        ("B2/S345", "hex"),
    ],
)
def test_a_jump_of_any_length_keeps_ages_though_it_stops_for_room(monkeypatch, force, rule, family):
    from samebits.automata.kernels.unbounded import nodes, store
    from samebits.automata.kernels.unbounded.hashlife import recursion

    cuts = 16, 48, 49, 127, 254, 255, 256, 257, 1001
    force("windows")
    expected = [plane(patch(rule, 50), family=family).step(3).step(cut).hash for cut in cuts]
    force("jumps")
    monkeypatch.setenv("SAMEBITS_MEMORY", "1")
    advance, tidy, merges = recursion.advance, store.Store.collect_if_full, []

    def cramped(rule, table, **job):
        """Leave so little room that a new leaf or two stop the kernel."""
        room = table.used[nodes.TOP] + nodes._SPARE_LEAVES * table.largest_leaf + 64
        return advance(rule, table._replace(leaves=table.leaves[:room]), **job)

    def collect_during_merges(self, frames=None):
        states = np.zeros(0, int) if frames is None else frames.base[: len(frames), 0]
        stages = states >> recursion._STAGE_SHIFT & recursion._STAGE_MASK
        if recursion._MERGING in stages:
            merges.append(len(merges) < 30 and self._collect(frames, True))
        tidy(self, frames)

    monkeypatch.setattr(recursion, "advance", cramped)
    monkeypatch.setattr(store.Store, "collect_if_full", collect_during_merges)
    assert [
        plane(patch(rule, 50), family=family).step(3).step(cut).hash for cut in cuts
    ] == expected
    assert merges


@pytest.mark.parametrize(("rule", "states"), [("JvN29", 29), ("drift", 5), ("hex drift", 4)])
def test_the_memo_of_small_blocks_keeps_cells_and_ages_though_it_forgets(force, rule, states):
    """In the soups there are more distinct blocks than the memo holds."""
    if rule != "JvN29":
        around, names = ("hexagonal", "abcdefg") if "hex" in rule else ("Moore", "abcdefghi")
        lines = [f"@RULE T\n@TABLE\nn_states:{states}\nneighborhood:{around}\nsymmetries:none"]
        lines += [f"var {name}={{{','.join(map(str, range(states)))}}}" for name in names]
        lines += [",".join(f"{n}{names[1:]}{'bce'[n - 1]}") for n in (1, 2)]
        rule = "\n".join([*lines, ",".join(f"0{names[1:]}f")])
    force("jumps")
    start = {"random": 0.8, "size": [150, 150], "at": [45, 45], "state": "any"}
    assert_as_bounded([{"rule": rule, "start": start}], "square", 240, [1, 2, 3, 4, 7, 23])


def test_a_jump_that_gives_up_leaves_the_world_and_the_memo_sound(monkeypatch, force):
    from samebits.automata.kernels.unbounded import jumps

    force("windows")
    expected = plane(patch("Life", 200)).step(700).hash
    force("jumps")
    tries, try_jump = [], jumps.Jumper.try_jump

    def impatient(self, cells, ages, steps, phase, give_up):
        is_first = steps > 1 and not tries
        trees = try_jump(self, cells, ages, steps, phase, (lambda: True) if is_first else give_up)
        tries.extend([trees] * is_first)
        return trees

    monkeypatch.setattr(jumps.Jumper, "try_jump", impatient)
    assert (plane(patch("Life", 200)).step(700).hash, tries) == (expected, [None])


def test_a_tight_cap_collects_and_spares_what_forks_hold(monkeypatch, force):
    force("jumps")
    expected = plane(patch("Life", 200)).step(3000).hash
    monkeypatch.setenv("SAMEBITS_MEMORY", "1")
    ours = plane(patch("Life", 200))
    fork, first = ours._simulation.fork(), ours.hash
    assert ours.step(3000).hash == expected
    store = fork.state.fields[0].contents.cells.store
    assert store.collections > 1
    assert sum(array.nbytes for array in store.nodes[:3]) <= 1 << 20
    fork.step(0)
    fork.state.fields[0].contents.cells.statistics = None
    assert fork.hash == first
    with pytest.raises(MemoryError, match="SAMEBITS_MEMORY"):
        plane(patch("Life", 3000)).step(1)


def test_gospers_gun_at_two_to_the_forty():
    ours = samebits.load(GUN).step(2**40)
    assert ours.population == 183_251_938_004
    assert ours.hash == samebits.load(GUN).step(2**40 - 300).step(299).step(1).hash
    assert np.asarray(ours.picture(width=200))[..., :3].std() > 5


@pytest.mark.parametrize(
    ("around", "names", "way"), [("Moore", "abcdefghi", (-1, 1)), ("vonNeumann", "abcde", (-1, 0))]
)
def test_a_table_of_two_states_jumps(around, names, way):
    """Each cell copies its second neighbour, which is north-east or east."""
    lines = [f"@RULE T\n@TABLE\nn_states:2\nneighborhood:{around}\nsymmetries:none"]
    lines += [*(f"var {name}={{0,1}}" for name in names), ",".join(names + "c")]
    ours = plane({"rule": "\n".join(lines), "start": GLIDER})
    cells, (x, y, *size) = ours.cells, ours.bounds
    assert ours.step(2**40).bounds == (x + way[0] * 2**40, y + way[1] * 2**40, *size)
    assert np.array_equal(ours.cells, cells)


def test_a_population_past_64_bits_is_counted_claimed_drawn_and_saved(here):
    blocks = "[M2]\n$.**$.**$\n" + "".join(f"{n + 3} {n} {n} {n} {n}\n" for n in range(1, 41))
    claims = {"population": 4 * 4**40, "counts": [4 * 4**40], "period": 1}
    ours = plane({"start": {"rle": blocks}}, commands=[{"step": 10**12}], claims=claims)
    assert ours.population == 2**82
    assert ours.bounds == (1 - 2**42, 1 - 2**42, 2**43 - 6, 2**43 - 6)
    for name in ("a.mc", "a.png", "a.json"):
        ours.save(name)
        assert samebits.load(name).cells_hash == ours.cells_hash
    with pytest.raises(samebits.InputError, match="macrocell"):
        _ = ours.cells


@pytest.mark.parametrize("rule", ["Life", "B2/S345/C4"])
def test_a_macrocell_file_of_several_leaves_is_read_back(here, rule):
    ours = plane(patch(rule, 70)).step(5)
    ours.save("a.mc")
    assert samebits.load("a.mc").cells_hash == ours.cells_hash


def fnv(data):
    return reduce(lambda h, byte: (h ^ byte) * 0x100000001B3 % 2**64, data, 0xCBF29CE484222325)


@pytest.mark.parametrize("rule", ["Life", "B2/S/C3"])
@pytest.mark.parametrize("far", [20, 32, 900])
def test_the_cells_hash_is_as_the_manual_says(rule, far):
    cells = {(0, 0), (-9, 3), (7, -8), (far, -20), (8, 8)}

    def digest(x, y, side):
        if not any(x <= u < x + side and y <= v < y + side for u, v in cells):
            return 0
        if side == 8:
            return fnv(bytes((x + i % 8, y + i // 8) in cells for i in range(64)))
        half = side // 2
        return fnv(
            struct.pack(
                "<4Q", *(digest(x + i % 2 * half, y + i // 2 * half, half) for i in range(4))
            )
        )

    power = max(far.bit_length() + 1, 6)
    root = struct.pack("<HQ", power, digest(-(2**power) // 2, -(2**power) // 2, 2**power))
    assert plane({"rule": rule, "start": {"cells": list(cells)}}).cells_hash == f"{fnv(root):016x}"


def test_the_hash_knows_nothing_of_the_home_or_of_where_the_world_has_been():
    start = {"start": GLIDER | {"at": [3, 4]}}
    wandered = plane(start).paint(cells=[[10**9, 0]]).step(1)
    assert wandered.hash == world(start, boundary="open").step(1).hash == plane(start).step(1).hash


def test_far_and_settled_parts_cost_no_windows(monkeypatch, force):
    from samebits.automata.kernels.unbounded.windows import window_stepper as windows

    force("windows")
    runs = []
    run = windows.DenseWindow.run
    monkeypatch.setattr(
        windows.DenseWindow, "run", lambda self, *a: runs.append(self.cells.size) or run(self, *a)
    )
    ours = plane({"start": GLIDER})
    for i in range(1, 9):
        ours.paste(rle="3o!", at=[-(10**6) * i, 10**5 * i])
    assert ours.step(64 * 100).population == 5 + 8 * 3
    assert (len(runs) < 6400 / 32 + 8 * 12, max(runs) < 300**2) == (True, True)
    assert plane({"start": {"rle": "3o!"}}).step(10**12 + 1).cells.shape == (3, 1)


@pytest.mark.parametrize(
    ("rule", "family", "side"),
    [
        ("B2/S", "square", 6),
        ("B3/S2345/C3", "square", 12),
        ("B2/S234", "hex", 14),
        ("Life", "square", 20),
    ],
)
def test_a_window_stays_open_until_its_world_nears_the_rim(monkeypatch, force, rule, family, side):
    from samebits.automata.kernels.unbounded.windows import window_stepper as windows

    force("windows")
    turns, stay = [], windows.WindowStepper._stay
    monkeypatch.setattr(
        windows.WindowStepper, "_stay", lambda *a: turns.append(stay(*a)) or turns[-1]
    )
    soup = np.argwhere(world(patch(rule, side), size=(side, side)).cells).tolist()
    for shift in range(0, 32, 6):
        start = {"cells": [[180 + x + shift, 220 + y - shift] for x, y in soup]}
        assert_as_bounded([{"rule": rule, "start": start}], family, 420, [171])
    assert max(turns) > 0


JITTERBUG = "R4,C0,M1,S24..38,B22..31,NM"


@pytest.mark.parametrize(
    ("rule", "family", "side", "chance"),
    [
        (JITTERBUG, "square", 9, 0.6),
        ("R2,C0,M1,S3..3,B3..3,NN", "square", 5, 0.5),
        ("R2,C3,S4-9,B5-7", "hex", 8, 0.4),
    ],
)
def test_a_pattern_is_followed_as_it_dies_repeats_or_grows(rule, family, side, chance):
    for seed in range(6):
        automata = [patch(rule, side, chance)]
        steps = [1, 70] if "NN" in rule or family == "hex" else [1, 300]
        ours, theirs = (
            world(*automata, family=family, size=(400, 400), boundary=edge, seed=seed)
            for edge in ("open", "dead")
        )
        for count in steps:
            assert listed(ours.step(count), family) == listed(theirs.step(count), family)


def test_a_ship_of_larger_than_life_skips_whole_periods():
    from tests.automata.kernels.unbounded import golly

    path = golly.shared() / "Patterns" / "Larger-than-Life" / "Jitterbug.rle"
    near, far = samebits.load(path), samebits.load(path).step(40 * 10**8 + 307)
    for _ in range(307):
        near.step(1)
    assert far.bounds == (near.bounds[0] + 4 * 10**8, *near.bounds[1:])
    assert listed(far, "square") == listed(near, "square")
    with pytest.raises(samebits.InputError, match="from the origin"):
        far.step(10**12)


def test_claims_periods_and_scripts():
    plane({"start": GLIDER}, claims={"period": 4, "displacement": [1, 1], "dies": False})
    for claims in (
        {"period": 4},
        {"period": 8, "displacement": [2, 2]},
        {"period": 4, "displacement": [1, 0]},
    ):
        with pytest.raises(samebits.MismatchError):
            plane({"start": GLIDER}, claims=claims)
    assert plane({"start": {"rle": "3o$bo!"}}).period() == (9, 2)
    for until in ({"repeat": True}, {"activity_below": 10}, {"population_above": 15}):
        script = {"stages": [{"until": until}]}
        assert_as_bounded([{"start": {"rle": "3o$bo!"}}], "square", 40, [5, 21], script=script)


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"automata": [{"rule": "B03/S23"}]}, "fill the whole plane"),
        ({"automata": [{"rule": "W30"}]}, "needs a bounded one"),
        ({"automata": [{"rule": "ForestFire 0.1/0.1"}]}, "needs a bounded one"),
        ({"automata": [{"rule": "Life", "start": {"random": 0.5}}]}, "give it a size"),
        ({"automata": [{"rule": "Life", "start": {"cells": [[3]]}}]}, r"should be \[x, y\]"),
        ({"automata": []}, "bare tiling"),
        ({"tiling": {"family": "hat", "boundary": "open"}}, "cannot be open"),
        ({"claims": {"never_reaches_edge": True}}, "no edge"),
        ({"reseed": [{"mode": "rain", "when": {"generations": 3}}]}, "bounded grid"),
        ({"commands": [{"change": {"rule": "B2/S/C3"}}]}, "needs 2 states"),
    ],
)
def test_refusals(keys, words):
    with pytest.raises(samebits.InputError, match=words):
        samebits.load({"tiling": {"boundary": "open"}, "automata": [{"start": GLIDER}]} | keys)
