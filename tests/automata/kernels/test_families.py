"""Every family that is not tested in test_against_reference.py, against its reference."""

import base64
import math
import operator
import random
from itertools import permutations

import numpy as np
import pytest

import samebits
from samebits.automata.kernels.cpu.lattice import lattice_runner, plane_runner
from samebits.automata.kernels.cpu.patch import gather_runner
from samebits.automata.kernels.cpu.ranges import range_runner
from tests.reference import automata, families
from tests.reference.lenia import Lenia
from tests.shapes import plane
from tests.support import BOUNDARIES

LATTICES = [("square", (70, 4)), ("hex", (5, 7)), ("3.4.6.4", (3, 3)), ("k3-017", (2, 2))]
PATCHES = [("penrose-kd", 90), ("spectre", 90), ("pinwheel", 150)]
LANDS = [(*land, b) for land in LATTICES for b in BOUNDARIES]
LANDS += [(*land, b) for land in PATCHES for b in ("dead", "live")]
ANY = {"random": 0.8, "state": "any"}


@pytest.fixture(autouse=True)
def threads_and_circuits_for_small_worlds(monkeypatch):
    """A run of five is taken at once on two threads by a circuit, and in parts on bytes."""
    monkeypatch.setattr(plane_runner, "MIN_BYTES_PER_THREAD", 1)
    monkeypatch.setattr(lattice_runner, "CIRCUIT_COST", 0)
    monkeypatch.setattr(lattice_runner, "CIRCUIT_STEPS", 4)
    monkeypatch.setattr(gather_runner, "MIN_CELLS_PER_THREAD", 1)
    monkeypatch.setattr(range_runner, "MIN_STEP_COST", 1)
    monkeypatch.setattr(range_runner, "MIN_RUN_COST", 1)


def load(automaton, family, size, boundary, threads=1):
    tiling = {
        "family": family,
        "boundary": boundary,
        "cells" if isinstance(size, int) else "size": size,
    }
    return samebits.load({"tiling": tiling, "automata": [automaton]}, threads=threads)


def check(automaton, twin, family, size, boundary, generations=5):
    """Gives whether the run was not trivial."""
    one, two = (load(automaton, family, size, boundary, threads) for threads in (1, 2))
    start = one.cells.ravel().tolist()
    cells, ages = automata.run(start, [(twin, automaton.get("steps_per_gen", 1))], generations)
    assert (
        one.step(generations // 2).step(generations - generations // 2).cells.ravel().tolist()
        == cells
    ), automaton
    assert one.ages.ravel().tolist() == ages, automaton
    assert two.step(generations).hash == one.hash, automaton
    assert one.lost == getattr(twin, "lost", 0)
    return cells != start and len(set(cells)) > 1


def some(rng, counts, chance=0.4):
    return {n for n in counts if rng.random() < chance}


def wireworld(rng):
    return "WireWorld", families.Local, families.wireworld


def cyclic(rng):
    n, t = rng.choice([(3, 2), (4, 1), (9, 1), (255, 0)])
    return f"Cyclic {n}/{t}", families.Local, families.cyclic(n, t)


def rock_paper_scissors(rng):
    n, t = rng.choice([(3, 1), (3, 2), (5, 0)])
    return f"RPS {n}/{t}", families.Local, families.rock_paper_scissors(n, t)


def greenberg_hastings(rng):
    n, t = rng.choice([(3, 1), (4, 1), (4, 2), (256, 1)])
    return f"GH {n}/{t}", families.Local, families.greenberg_hastings(n, t)


def hodgepodge(rng):
    numbers = rng.choice([(200, 3, 3, 28), (255, 1, 2, 90), (5, 1, 1, 1)])
    return "Hodgepodge {}/{}/{}/{}".format(*numbers), families.Local, families.hodgepodge(*numbers)


def forest_fire(rng):
    chances = rng.choice([(0.3, 0.05), (1, 0.1), (0.1, 0)])
    return "ForestFire {}/{}".format(*chances), families.ForestFire, chances


def priority(rng):
    signs = {">=": operator.ge, "<": operator.lt, "=": operator.eq, "!=": operator.ne}
    rows = [
        (
            rng.choice([0, 1, 2, 3, 0, 1, 2, 3, None]),
            [
                (rng.randrange(4), rng.choice(list(signs)), rng.randint(1, 3))
                for _ in range(rng.randint(1, 3))
            ],
            rng.randrange(4),
        )
        for _ in range(rng.choice([5, 7, 20]))
    ]
    written = (
        f"{state}|{'&'.join('n{}{}{}'.format(*need) for need in needs)}->{new}".replace("None", "*")
        for state, needs, new in rows
    )
    rows = [(state, [(s, signs[t], n) for s, t, n in needs], new) for state, needs, new in rows]
    return "Priority 4: " + "; ".join(written), families.Local, families.priority(rows)


def spectre_glider(rng):
    return "SpectreGlider", families.Local, families.spectre_glider


def jaca(rng):
    signs, blast = (
        [(some(rng, range(10)), some(rng, range(10), 0.6)) for _ in "+-"],
        rng.randrange(3),
    )
    plus, minus = ("B{}/S{}".format(*(",".join(map(str, n)) + "," for n in sign)) for sign in signs)
    return f"JACA +{plus} -{minus} blast {blast}", families.Jaca, (*signs, blast)


def layered(rng):
    digits = [0, 1, *rng.choices(range(4), k=rng.randrange(4))]
    return "Layer 4/" + "".join(map(str, digits)), families.Layered, digits


MAKERS = [wireworld, cyclic, rock_paper_scissors, greenberg_hastings, hodgepodge, forest_fire]
MAKERS += [priority, spectre_glider, jaca, layered]


@pytest.mark.parametrize("make", MAKERS)
@pytest.mark.parametrize(
    "lands", [LANDS[1::4], pytest.param(LANDS, marks=pytest.mark.slow)], ids=["some", "all"]
)
def test_rules_for_any_tiling(make, lands):
    rng, lively = random.Random(make.__name__), 0
    for family, size, boundary in lands:
        for kind in ("edge", "touch"):
            rule, twin, settings = make(rng)
            sparse = make in (jaca, layered, spectre_glider)
            start = ANY | {"random": 0.12} if sparse else ANY
            automaton = {"rule": rule, "neighbours": kind, "start": start}
            twin = twin(settings, plane(family, size), boundary, kind)
            lively += check(automaton, twin, family, size, boundary, 5)
    assert lively >= len(lands) // 2


@pytest.mark.parametrize("make", [cyclic, hodgepodge, forest_fire, jaca])
def test_a_patch_of_several_lines(make):
    rule, twin, settings = make(random.Random(4))
    automaton = {"rule": rule, "neighbours": "touch", "start": ANY | {"random": 0.3}}
    assert check(
        automaton,
        twin(settings, plane("penrose-rhomb", 600), "live"),
        "penrose-rhomb",
        600,
        "live",
        4,
    )


@pytest.mark.parametrize(
    ("family", "size", "boundary"),
    [*LANDS, ("square", (2, 3), "wrap"), ("square", (131, 3), "live")],
)
def test_larger_than_life(family, size, boundary):
    rng, land, lively = random.Random(family + boundary), plane(family, size), 0
    for shape in "MNMN" + "C" * (family == "square"):
        kind, radius = (
            "edge" if shape == "N" else "touch",
            rng.randint(2, 5 if family == "square" else 3),
        )
        most, states, middle = (
            len(land.ball(0, kind, radius)),
            rng.choice([2, 2, 5]),
            rng.randrange(2),
        )
        stay, born = (some(rng, range(most + 1), 0.5) for _ in "sb")
        s, b = (",".join(map(str, sorted(counts))) for counts in (stay, born))
        automaton = {
            "rule": f"R{radius},C{states},M{middle},S{s},B{b},N{shape}",
            "start": {"random": 0.5},
        }
        twin = families.LargerThanLife(
            (radius, states, middle, stay, born, shape == "C"), land, boundary, kind
        )
        lively += check(automaton, twin, family, size, boundary, 4)
    assert lively


@pytest.mark.parametrize(("family", "size", "boundary"), LANDS)
def test_sandpiles(family, size, boundary):
    land = plane(family, size)
    middle = int(
        load({"rule": "Sandpile", "start": {"pile": 1}}, family, size, boundary).cells.argmax()
    )
    rules = {"": (0, None, False)}
    if boundary != "wrap":
        rules |= {"drop 70": (70, middle, False), "rain 9 settle": (9, None, True)}
    for kind, start in [("edge", ANY), ("touch", ANY), ("edge", {"random": 0.3, "state": 1000})]:
        for words, rule in rules.items():
            automaton = {"rule": f"Sandpile {words}", "neighbours": kind, "start": start}
            if not (rule[2] and start != ANY):
                twin = families.Sandpile(rule, land, boundary, kind)
                assert check(automaton, twin, family, size, boundary)


@pytest.mark.parametrize(
    ("family", "size"), [*LATTICES, *PATCHES, ("square", (64, 9)), ("square", (63, 5))]
)
def test_piles_by_doubling_and_the_identity(family, size):
    def start(start):
        return load({"rule": "Sandpile", "start": start}, family, size, "dead")

    def settled(cells):
        twin, cells = (
            families.Sandpile((0, None, True), plane(family, size), "dead", "edge"),
            list(cells),
        )
        twin.step(cells)
        return cells, twin.lost

    ours = start({"pile": 1501})
    assert (ours.cells.ravel().tolist(), ours.lost) == settled(
        1501 * start({"pile": 1}).cells.ravel().astype(int)
    )
    assert ours.lost
    land, identity = plane(family, size), start("identity").cells.ravel().astype(int)
    full = [len(land.around(i, "edge")) - 1 for i in range(land.count)]
    assert settled(identity + full)[0] == full
    assert settled(2 * identity)[0] == identity.tolist() != [0] * land.count


@pytest.mark.sample(4, rest="thorough")
@pytest.mark.parametrize(
    ("family", "size", "boundary"),
    [*LANDS, ("laves-3.4.6.4", (3, 3), "dead"), ("square", (140, 2), "wrap")],
)
def test_lenia_is_within_its_rounding_of_float64(family, size, boundary):
    rng, grew = random.Random(family + boundary), False
    for kn, gn in [(1, 1), (2, 2), (3, 1), (4, 3)]:
        twin = Lenia(rng.choice([4, 5.5]), 4, rng.choice([(1,), (0.5, 1)]), 0.4, 0.05, kn, gn)
        b = ",".join(map(str, twin.b))
        rule = f"Lenia R={twin.R},T=4,b={b},m=0.4,s=0.05,kn={kn},gn={gn}"
        one, two = (load({"rule": rule, "start": ANY}, family, size, boundary, n) for n in (1, 2))
        for _ in range(2):
            before = one.cells.ravel()
            means = twin.means(before, plane(family, size), boundary)
            near = np.array([twin.grown(before, means + error) for error in (-2e-4, 0, 2e-4)])
            after = one.step().cells.ravel()
            assert np.all((near.min(axis=0) - 1e-5 <= after) & (after <= near.max(axis=0) + 1e-5))
            grew |= np.any(after > before)
        assert two.step(2).hash == one.hash
    assert grew


@pytest.mark.parametrize("boundary", BOUNDARIES)
@pytest.mark.parametrize("size", [(2, 2), (6, 8), (66, 4), (7, 5)])
def test_block_rules(boundary, size):
    if boundary == "wrap" and size == (7, 5):
        size = (128, 2)
    rng, lively = random.Random(str(size)), 0
    for steps in (1, 1, 3):
        table = rng.sample(range(16), 16)
        automaton = {"rule": "MS,D" + ";".join(map(str, table)), "start": {"random": 0.5}}
        twin = families.Margolus(table, plane("square", size), boundary)
        lively += check(automaton | {"steps_per_gen": steps}, twin, "square", size, boundary)
    assert lively


H = math.sqrt(0.75)


@pytest.mark.parametrize("boundary", BOUNDARIES)
@pytest.mark.parametrize(
    ("word", "family", "ways"),
    [
        ("HexW", "hex", [(-H, -1.5), (H, -1.5)]),
        ("HexT", "hex-flat", [(-1.5, -H), (0, -2 * H), (1.5, -H)]),
    ],
)
def test_rows_of_hexagons(word, family, ways, boundary):
    rng, lively = random.Random(word + boundary), 0
    for k, summed, size in [(2, 0, (5, 7)), (3, 0, (1, 4)), (3, 1, (6, 3)), (9, 0, (4, 4))]:
        number = rng.randrange(k ** ((k - 1) * len(ways) + 1 if summed else k ** len(ways)))
        automaton = {"rule": f"{word}{k} {'sum' * summed} {number}", "start": ANY}
        twin = families.HexRows((k, number, summed, ways), plane(family, size), boundary)
        lively += check(automaton, twin, family, size, boundary, 9)
    assert lively >= 3


def turns(count, times, mirrored):
    rotations = [
        [(k + start) % count for k in range(count)] for start in range(0, count, count // times)
    ]
    return rotations + [[-k % count for k in order] for order in rotations] * mirrored


HEXAGONS = [(H, -1.5), (2 * H, 0), (H, 1.5), (-H, 1.5), (-2 * H, 0), (-H, -1.5)]


@pytest.mark.parametrize("boundary", BOUNDARIES)
@pytest.mark.parametrize(
    ("around", "symmetry", "ways", "orders"),
    [
        ("vonNeumann", "permute", families.COMPASS[::2], list(permutations(range(4)))),
        ("vonNeumann", "reflect_horizontal", families.COMPASS[::2], turns(4, 1, True)),
        ("Moore", "rotate4reflect", families.COMPASS, turns(8, 4, True)),
        ("hexagonal", "rotate3", HEXAGONS, turns(6, 3, False)),
        ("oneDimensional", "reflect", [(-1, 0), (1, 0)], [(0, 1), (1, 0)]),
    ],
)
@pytest.mark.parametrize("states", [2, 3])
def test_rule_tables(around, symmetry, ways, orders, boundary, states):
    rng, family = random.Random(around + boundary), "hex" if around == "hexagonal" else "square"
    lively = 0
    for _ in range(2):
        every = range(states)
        sets = {name: rng.sample(every, states - rng.choice([1, 0])) for name in "abcdefghijklmnop"}
        lines = [
            f"@RULE T\n@TABLE\nn_states:{states}\nneighborhood:{around}\nsymmetries:{symmetry}"
        ]
        lines += [f"var {name}={{{','.join(map(str, values))}}}" for name, values in sets.items()]
        transitions = []
        for _ in range(len(ways) + 3):
            inputs = rng.choices([*every, *sets], k=1 + len(ways))
            transitions.append(([*inputs, rng.choice([*every, rng.choice(inputs)])], sets))
            lines.append(",".join(map(str, transitions[-1][0])))
        rule = families.table(transitions, orders), ways
        twin = families.Ordered(rule, plane(family, (5, 7)), boundary)
        lively += check({"rule": "\n".join(lines), "start": ANY}, twin, family, (5, 7), boundary, 2)
    assert lively


@pytest.mark.sample(4, rest="thorough")
@pytest.mark.parametrize("boundary", BOUNDARIES)
@pytest.mark.parametrize("states", [2, 5, 256])
def test_map_rules(boundary, states):
    data = random.Random(boundary).randbytes(64)

    def rule(state, around):
        n, ne, e, se, s, sw, w, nw = (int(state == 1) for state in around)
        index = int("".join(map(str, [nw, n, ne, w, int(state == 1), e, sw, s, se])), 2)
        return families.decayed(state, state < 2 and data[index // 8] >> 7 - index % 8 & 1, states)

    automaton = {"rule": f"MAP{base64.b64encode(data).decode()}/{states}", "start": {"random": 0.5}}
    twin = families.Ordered((rule, families.COMPASS), plane("square", (70, 4)), boundary)
    assert check(automaton, twin, "square", (70, 4), boundary)


@pytest.mark.parametrize(("family", "size"), [*PATCHES, ("hat", 90)])
@pytest.mark.parametrize("boundary", ["dead", "live"])
def test_turmites_on_patches(family, size, boundary):
    rng, land = random.Random(family + boundary), plane(family, size)
    choices = ["L", "R", "L", "R", "L2", "R2", "U"] + ["N"] * (family == "penrose-kd")
    table = [[((c + 1) % 3, rng.choice(choices), rng.randrange(2)) for c in range(3)] for _ in "ab"]
    rule = "Turmite " + "/".join(",".join("{}{}{}".format(*e) for e in row) for row in table)
    ants = [[cell, rng.randrange(len(land.doors(cell)))] for cell in (0, 40, 77)]
    came = [(cell, (h + len(land.doors(cell)) // 2) % len(land.doors(cell)), 0) for cell, h in ants]
    automaton = {"rule": rule, "start": {"ants": ants}, "steps_per_gen": 40}
    assert check(
        automaton, families.Wanderers((table, came), land, boundary), family, size, boundary
    )
