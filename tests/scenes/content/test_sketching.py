import subprocess
import sys
import tomllib

import numpy as np
import pytest
import tomli_w
from hypothesis import given
from hypothesis import strategies as st

from samebits.scenes.content.comparing import content_difference
from samebits.scenes.content.sketching import Plotted, Scale, as_content, sketch_parts, with_prefix
from samebits.scenes.content.weights import weights_at

SEEDS = st.integers(0, 2**32)
SIZES = st.sampled_from([1, 2, 8, 9, 100, 5000])
POWERS = st.integers(-280, 305)
STORED = {
    "a": "sums 20 ±3.18e-08 -7.14285714286 -6.2 -0.86154564789 2.68001591308",
    "b": "sums 12 ±7.99e-14 6.0 -0.6666666666666661 -4.531918525695801 1.0234087705612183 "
    "5fc104f82127bb7f",
    "c": "values () ±2.5e-09 2.5",
    "d": "long ead0afb3e54dd511 xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx",
    "n 0 to n 6": "merged 7 ±6e+05 f27c69c03c0bb4c 10d0b12bfb2984d7 c17aadae99b5e9f ±7e-09 7.0",
}


def content(parts, tolerance=1e-9):
    """The content of a dict of parts, after a trip through TOML."""
    text = tomli_w.dumps(as_content(sketch_parts(parts.items(), tolerance)))
    assert len(text.encode()) <= 18_000
    return tomllib.loads(text)


def difference(old, new, tolerance=1e-9):
    old, new = (each if isinstance(each, dict) else {"a": each} for each in (old, new))
    return content_difference(content(old, tolerance), content(new, tolerance))


def with_noise(values, seed=0):
    steps = np.random.default_rng(seed).integers(-2, 3, np.shape(values))
    return (values + np.spacing(values) * steps).astype(np.asarray(values).dtype)


def moved(values, index, distance):
    values = values.copy()
    values[index] += distance
    return values


def test_the_weights_are_those_of_splitmix64():
    first_output = 0xE220A8397B1DCDAF  # of the reference generator, from the seed 0
    assert abs(weights_at(0)[1]) == 0.5 + first_output % 2**24 / 2**24
    indexes = [0, 1, 2, 999_999, 2**40]
    together = np.array(weights_at(np.array(indexes, np.uint64))).T.tolist()
    assert together == [list(weights_at(index)) for index in indexes]


def test_a_stored_pin_still_holds():
    parts = {"a": np.arange(20) / 7, "b": np.arange(12), "c": 2.5, "d": "x" * 300}
    parts |= {f"n {i}": i / 3 for i in range(900)}
    now = content(parts)
    assert content_difference(STORED, {place: now[place] for place in STORED}) is None


@given(SEEDS, SIZES, POWERS, st.sampled_from([0, 1e3, 1e9]))
def test_noise_in_the_last_bits_passes(seed, size, power, offset):
    values = (np.random.default_rng(seed).normal(size=size) + offset) / (1 + offset) * 10.0**power
    assert difference(values, with_noise(values, seed)) is None


@given(SEEDS, SIZES, st.sampled_from([0, 30]))
def test_noise_in_float32_passes_even_once_it_is_float64(seed, size, decades):
    random = np.random.default_rng(seed)
    values = (random.normal(size=size + 1) / 10 ** (decades * random.random(size + 1))).astype("f4")
    assert difference(values, with_noise(values, seed)) is None
    assert difference(values.astype(float), with_noise(values, seed).astype(float)) is None


@given(SEEDS, SIZES, st.sampled_from([1e-9, 1e-6, 1e-3]))
def test_the_tolerance_is_relative(seed, size, tolerance):
    random = np.random.default_rng(seed)
    values = random.normal(size=size) * 1e-20
    shares = random.uniform(-0.9, 0.9, size)
    assert difference(values, values * (1 + tolerance * shares), tolerance) is None
    assert difference(values, values * (1 + 300 * tolerance), tolerance)


@given(SEEDS, st.integers(9, 5000), st.integers(-280, 280), st.data())
def test_a_moved_value_is_found_and_measured(seed, size, power, data):
    values = np.random.default_rng(seed).normal(size=size) * 10.0**power
    index, distance = data.draw(st.integers(0, size - 1)), -2e-3 * 10.0**power
    found = difference(values, moved(with_noise(values), index, distance))
    assert found == f"a at [{index}] moved by {distance:.3g}"


@given(SEEDS, st.integers(2, 5000))
def test_swapped_values_are_caught(seed, size):
    random = np.random.default_rng(seed)
    values, pair = random.permutation(size) / 3, random.choice(size, 2, replace=False)
    swapped = values.copy()
    swapped[pair] = values[pair[::-1]]
    assert "moved" in difference(values, swapped)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (9.81, 9.82, "a moved by 0.01, from 9.81 to 9.82"),
        (6.6e-34, 6.7e-34, "a moved by 1e-35, from 6.6e-34 to 6.7e-34"),
        (2**60, 2**60 + 1, f"a moved by 1, from {2**60} to {2**60 + 1}"),
        (True, False, "a moved by -1, from 1 to 0"),
        (1.0, np.nan, "a changed from 1.0 to NaN or infinity"),
        (1 + 2j, 1 + 3j, "a, imaginary part moved by 1, from 2.0 to 3.0"),
        ([1.5, 2.5, 3.5], [1.5, 2.75, 3.5], "a at [1] moved by 0.25, from 2.5 to 2.75"),
        (np.zeros((3, 4)), np.zeros((4, 3)), "a had 3x4 values, and has 4x3"),
        (np.eye(5, dtype=int), moved(np.eye(5, dtype=int), (3, 1), 2), "a at [3, 1] moved by 2"),
        ("Time", "Times", "a changed from 'Time' to 'Times'"),
        ("red; thin", "blue; thin", "a changed from 'red' to 'blue'"),
        ("x" * 999, "x" * 998 + "y", "a changed"),
        ({"a": 1}, {"b": 1}, "b is new; a is gone"),
        (
            dict.fromkeys("abcde", 1),
            dict.fromkeys("abcdef", 2) | {"b": 1},
            "; ".join(f"{name} moved by 1, from 1 to 2" for name in "acd")
            + "; and 2 more differences",
        ),
    ],
)
def test_the_message(old, new, message):
    assert difference(old, new) == message


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (np.arange(99) + 2**60, moved(np.arange(99) + 2**60, 5, 1)),
        ([0.0, np.nan], [np.nan, 0.0]),
        ([1.0, np.inf], [1.0, -np.inf]),
        (np.ma.array([0, 1], mask=[1, 0]), np.ma.array([0, 1])),
        (np.ma.array([0.0, 1], mask=[1, 0]), np.ma.array([0.0, 1])),
        ([1e9, 3.0], [1e9, 3.001]),
        ([0.5, 1e-30], [0.5, 2e-30]),
        (np.full(20, 1.7e308), np.full(20, 1.6e308)),
        (np.array([]), np.array([0.0])),
    ],
)
def test_awkward_changes_are_caught(old, new):
    assert difference(old, old) is None
    assert "damaged" not in difference(old, new)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ([1.0, np.sin(np.pi)], [1.0, 0.0]),
        (np.array([1, np.sin(np.float32(np.pi))], "f4"), np.array([1, 0], "f4")),
        (0.1 + 0.2 - 0.3, 0.0),
        (with_noise(np.linspace(1, 900, 50)) - np.linspace(1, 900, 50), np.zeros(50)),
        (with_noise(x := np.linspace(1, 9, 50, dtype="f4")) - x, with_noise(x, 1) - x),
        (np.exp(1j * np.pi), -1 + 0j),
        (np.ma.array([1.0, 2], mask=[1, 0]), np.ma.array([7.0, 2], mask=[1, 0])),
        (0.0, -0.0),
    ],
)
def test_noise_around_zero_passes(old, new):
    assert difference(old, new) is None


def test_values_on_one_scale_are_judged_by_its_extent():
    def parts(small):
        scale = Scale()
        return {"a": Plotted([0, 1], scale), "b": Plotted([small], scale)}

    assert difference(parts(1.2e-16), parts(-3.3e-16)) is None
    assert difference(parts(1.2e-16), parts(1e-6))


def test_a_sketch_does_not_follow_its_array():
    values = np.arange(99.0)
    first = sketch_parts([("a", values), ("b", np.nan)], 1e-9)
    assert first == sketch_parts([("a", values), ("b", np.nan)], 1e-9)
    values[3] = 0
    assert first != sketch_parts([("a", values), ("b", np.nan)], 1e-9)


def test_a_repeated_place_is_not_lost():
    old, new = (as_content(sketch_parts([("a", n), ("a", 5)], 0)) for n in (1, 2))
    assert content_difference(old, new) == "a moved by 1, from 1 to 2"


@pytest.mark.parametrize("index", [0, 2717])
def test_one_of_many_numbers_is_named_beside_far_larger_ones(index):
    values = np.random.default_rng(0).uniform(1, 2, 5000) * 10.0 ** (np.arange(5000) % 7 * 9 - 30)

    def named(numbers):
        return {f"the number n{i}": number for i, number in enumerate(numbers)}

    found = difference(named(values), named(moved(with_noise(values), index, values[index] / 1e5)))
    assert found.startswith(f"the number n{index} changed")


def test_merged_parts_pass_noise_and_catch_every_kind_of_change():
    random = np.random.default_rng(0)
    parts = {f"frame {i}, x": random.normal(size=30) for i in range(1000)}
    parts |= {"title": "A", "frame 7, words": "B", "frame 8, count": 3, "frame 9, y": np.ones(2)}
    pinned = content(parts)

    def after(changes):
        return content_difference(pinned, content(parts | changes))

    assert after({p: with_noise(v) for p, v in parts.items() if p.endswith(("x", "y"))}) is None
    assert after({"title": "Z"}) == "title changed from 'A' to 'Z'"
    assert after({"frame 7, words": "C"}) == "frame 7 changed"
    assert after({"frame 8, count": 4}) == "frame 8 changed, by roughly 1"
    assert after({"frame 9, y": np.ones(2) * 4}).startswith("frame 9 changed")
    assert after({"frame 555, x": moved(parts["frame 555, x"], 3, 0.02)}) == (
        "frame 555 changed, by roughly 0.02"
    )
    assert after({"frame 1, x": parts["frame 2, x"], "frame 2, x": parts["frame 1, x"]})


def test_a_hundred_figures_fit():
    parts = [(f"axes {i}, line {j}, y", np.arange(9.0)) for i in range(4) for j in range(9)]
    one = sketch_parts(parts, 1e-9)
    pinned = as_content(s for i in range(100) for s in with_prefix(one, f"figure {i}, "))
    assert len(tomli_w.dumps(pinned).encode()) <= 18_000
    assert all(any(place.startswith(f"figure {i}") for place in pinned) for i in range(100))


@pytest.mark.slow
@given(SEEDS, st.integers(1, 400), st.lists(st.text(max_size=150), min_size=1, max_size=9))
def test_any_structure_fits_and_loses_no_part(seed, count, words):
    random = np.random.default_rng(seed)

    def name():
        return f"{words[random.integers(len(words))]} {random.integers(5)}" * random.integers(3)

    places = [", ".join(name() for _ in range(random.integers(1, 7))) for _ in range(count)]
    parts = {place: words[0] if i % 2 else random.random(8) for i, place in enumerate(places)}
    assert difference(parts, parts | {places[random.integers(count)]: words[0] + "!"})


@given(st.data())
def test_a_damaged_entry_gives_no_traceback(data):
    place = data.draw(st.sampled_from(list(STORED)))
    words = STORED[place].split(" ")
    index = data.draw(st.integers(0, len(words) - 1))
    words[index] = data.draw(st.sampled_from(["", "nan", "±inf", "±nan", "1e999", "-1x-1", "?"]))
    assert place in content_difference(STORED | {place: " ".join(words)}, STORED)


def test_comparing_loads_no_numpy():
    code = "import sys, samebits.scenes.content.comparing; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
