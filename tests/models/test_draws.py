import itertools

import numpy as np
import pytest
from scipy import stats

from samebits.models import Streams

COUNT = 400_000
CALLS = {
    "uniform": (-1, 3),
    "normal": (1, 2),
    "lognormal": (0.5, 0.7),
    "exponential": (3,),
    "integer": (-2, 9),
    "poisson": (30,),
    "zipf": (1.5,),
    "choice": ([2, 3, 5], [1, 2, 4]),
}


def draws(seed=1):
    return Streams(seed)["test"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "law"),
    [
        ("uniform", stats.uniform(-1, 4)),
        ("normal", stats.norm(1, 2)),
        ("lognormal", stats.lognorm(0.7, scale=np.exp(0.5))),
        ("exponential", stats.expon(scale=3)),
    ],
)
def test_continuous_distributions_agree_with_scipy(name, law):
    sample = getattr(draws(), name)(*CALLS[name], size=COUNT)
    assert stats.kstest(sample, law.cdf).pvalue > 0.001
    assert stats.kstest(sample * 1.02, law.cdf).pvalue < 0.001
    assert abs(stats.spearmanr(sample[1:], sample[:-1])[0]) < 4 / COUNT**0.5


@pytest.mark.parametrize(
    ("name", "law", "edge"), [("normal", stats.halfnorm, 3.66), ("exponential", stats.expon, 7.7)]
)
def test_the_tails_and_wedges_of_the_ziggurats_are_right(name, law, edge):
    sample = np.abs(getattr(draws(), name)(size=8_000_000))
    tail = sample[sample > edge]
    assert stats.binomtest(tail.size, sample.size, law.sf(edge)).pvalue > 0.001
    assert stats.kstest(law.sf(tail) / law.sf(edge), "uniform").pvalue > 0.001
    assert stats.chisquare(np.histogram(sample, law.ppf(np.linspace(0, 1, 2001)))[0])[1] > 0.001


@pytest.mark.parametrize(
    ("name", "arguments", "law"),
    [
        ("integer", (-2, 9), stats.randint(-2, 9)),
        *(("poisson", (mean,), stats.poisson(mean)) for mean in (0.2, 4, 9.99, 10, 30, 1e4, 1e9)),
        *(("zipf", (power,), stats.zipf(power)) for power in (1.3, 2, 4)),
        *(("zipf", (power, 50), stats.zipfian(power, 50)) for power in (0, 0.8, 2)),
        (
            "choice",
            ([0, 1, 2, 3], [1, 0, 3, 4]),
            stats.rv_discrete(values=([0, 2, 3], [1 / 8, 3 / 8, 0.5])),
        ),
    ],
)
def test_discrete_distributions_agree_with_scipy(name, arguments, law):
    sample = getattr(draws(), name)(*arguments, size=COUNT)
    ends = np.unique(np.quantile(sample, np.linspace(0.001, 0.999, 40), method="lower"))
    ends = ends[ends < min(sample.max(), 1e4 if name == "zipf" else np.inf)]
    seen = np.bincount(np.searchsorted(ends, sample), minlength=ends.size + 1)
    assert stats.chisquare(seen, np.diff([0, *law.cdf(ends), 1]) * COUNT).pvalue > 0.001


def test_integers_have_no_bias_where_a_remainder_would():
    sample = draws().integer(3 << 61, size=90_000)
    assert stats.chisquare(np.bincount(sample % 3)).pvalue > 0.001
    assert stats.chisquare(np.bincount(sample >> 61)).pvalue > 0.001


def test_every_order_of_a_shuffle_is_as_likely():
    stream, seen = draws(), dict.fromkeys(itertools.permutations("abcd"), 0)
    for _ in range(24_000):
        stream.shuffle(deck := list("abcd"))
        seen[tuple(deck)] += 1
    assert stats.chisquare(list(seen.values())).pvalue > 0.001


def test_an_array_is_shuffled_as_a_list_is():
    rows, items = np.arange(20).reshape(10, 2), list(range(0, 20, 2))
    draws().shuffle(rows)
    draws().shuffle(items)
    assert rows[:, 0].tolist() == items != sorted(items)


@pytest.mark.parametrize("name", CALLS)
def test_an_array_holds_what_single_calls_give_and_two_seeds_differ(name):
    single, whole, other = (getattr(draws(seed), name) for seed in (1, 1, 2))
    singles = [single(*CALLS[name]) for _ in range(600)]
    assert {type(each) for each in singles} <= {int, float}
    assert whole(*CALLS[name], size=(20, 30)).ravel().tolist() == singles
    assert whole(*CALLS[name]) == single(*CALLS[name])
    assert other(*CALLS[name], size=600).tolist() != singles


def test_another_stream_or_its_seed_moves_no_draw():
    alone, crowded = Streams(5), Streams(5, {"new": 9})
    mixed = [(crowded["new"].normal(size=3), crowded["old"].normal())[1] for _ in range(50)]
    assert mixed == alone["old"].normal(size=50).tolist()
    assert Streams(5, {"new": 9})["new"].uniform() == Streams(9)["new"].uniform()
    assert len({alone[name].uniform() for name in ("new", "New", "new ")}) == 3
    assert crowded.seeds == {"new": 9, "old": 5}


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("uniform", (1, 0)),
        ("normal", (0, -1)),
        ("normal", (np.nan,)),
        ("integer", (0,)),
        ("integer", (1.5,)),
        ("poisson", (np.nan,)),
        ("zipf", (1,)),
        ("zipf", (1, 10**9)),
        ("choice", ([],)),
        ("choice", ({"a", "b"},)),
        ("choice", ("ab", [1])),
        ("choice", ("ab", [0, 0])),
    ],
)
def test_bad_arguments_are_refused(name, arguments):
    with pytest.raises((ValueError, TypeError)):
        getattr(draws(), name)(*arguments)
