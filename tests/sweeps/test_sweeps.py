import csv
import json
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

import samebits
from samebits.exact.intervals import estimate_means, t_quantile
from tests.models.walker import scene
from tests.support import cli, soup

GRID = ("--vary", "stride=1,2.5", "--vary", "Name=b,=1+1", "--replications", 6)


def swept(*options):
    return json.loads(cli("sweep", *options, "--json").stdout)


def test_each_run_is_its_scene_under_the_same_seeds_in_every_arm(folder):
    arms = swept("scene.toml", *GRID)["arms"]
    assert [tuple(arm["values"].values()) for arm in arms][1:3] == [(1, "=1+1"), (2.5, "b")]
    for arm in arms:
        assert [run["seed"] for run in arm["runs"]] == list(range(7, 13))
        for run in arm["runs"]:
            alone = samebits.load(scene(seed=run["seed"], model={"parameters": arm["values"]}))
            assert (run["hash"], run["measures"]) == (alone.hash, alone.measures)
        mean = np.mean([run["measures"]["x"] for run in arm["runs"]])
        assert arm["measures"]["x"]["mean"] == pytest.approx(mean)
        assert arm["measures"]["time"] == {"mean": 8, "low": 8, "high": 8}


def test_workers_change_no_byte_and_text_stays_text_in_a_spreadsheet(folder):
    outputs = [
        (
            cli("sweep", "scene.toml", *GRID, "--workers", n, "--json", "--csv", "a.csv").stdout,
            Path("a.csv").read_text(),
        )
        for n in (1, 3)
    ]
    assert outputs[0] == outputs[1]
    rows = list(csv.DictReader(outputs[0][1].splitlines()))
    assert (len(rows), {row["Name"] for row in rows}) == (24, {"b", "'=1+1"})
    assert float(rows[0]["x"]) == samebits.load("scene.toml").measures["x"]


def test_the_interval_agrees_with_scipy_s_bootstrap():
    sample = np.random.default_rng(1).exponential(size=60)
    theirs = stats.bootstrap((sample,), np.mean, n_resamples=50_000, method="percentile", rng=1)
    ours, other = (estimate_means([sample.tolist()], seed, "bootstrap")[0] for seed in (1, 2))
    assert ours[1:] == pytest.approx(tuple(theirs.confidence_interval), abs=0.015)
    assert ours == estimate_means([sample.tolist()], 1, "bootstrap")[0] != other
    assert (
        estimate_means([[3]], 1, "bootstrap") == estimate_means([[3]], 1, "t") == [(3, None, None)]
    )


@pytest.mark.parametrize("degrees", [*range(1, 12), 19, 100, 999, 1000, 1001, 5000, 999_999])
def test_the_quantile_agrees_with_scipy(degrees):
    assert t_quantile(degrees) == pytest.approx(stats.t.ppf(0.975, degrees), rel=1e-11)


@pytest.mark.parametrize("count", [3, 5, 20])
def test_the_default_interval_covers_the_true_mean(folder, count):
    found = estimate_means(np.random.default_rng(count).normal(size=(4000, count)).tolist(), 0, "t")
    assert 0.94 < np.mean([low <= 0 <= high for _, low, high in found]) < 0.96
    [arm] = swept("scene.toml", "--replications", count)["arms"]
    theirs = stats.ttest_1samp([run["measures"]["x"] for run in arm["runs"]], 0)
    ours = arm["measures"]["x"]
    assert (ours["low"], ours["high"]) == pytest.approx(tuple(theirs.confidence_interval()))


def test_a_saved_sweep_keeps_its_method(folder):
    found = {}
    for method in ("t", "bootstrap"):
        found[method] = swept("scene.toml", *GRID, "--interval", method, "--save", "a.json")
        assert swept("a.json") == found[method]
        assert swept("a.json", "--replications", 3)["interval"] == method
    assert found["t"]["hash"] != found["bootstrap"]["hash"]
    assert swept("a.json", "--interval", "t") == found["t"]
    swept("scene.toml", "--vary", "stride=1,2", "--save", "single.json")
    assert swept("single.json", "--replications", 3)["interval"] == "t"


def test_automata_are_swept_and_the_plot_verifies(here):
    keys = {"tiling": {"cells": 400}, "automata": [soup()], "commands": [{"step": 5}]}
    vary = [{"key": "tiling.family", "values": ["hex", "penrose-rhomb"]}]
    world = samebits.load(keys | {"sweep": {"vary": vary, "replications": 3}})
    tiling = {"cells": 400, "family": "penrose-rhomb"}
    alone = [samebits.load(keys | {"tiling": tiling, "seed": s}).population for s in range(3)]
    assert len(set(alone)) > 1
    assert world.measures["population.penrose-rhomb"] == sum(alone) / 3
    for name in ("a.png", "a.svg", "a.json"):
        world.save(name)
        assert world.hash in cli("verify", name).stdout
    later = swept("a.json", "--seed", 1, "--gens", 2)["arms"][1]["runs"][0]
    assert later["hash"] == samebits.load(keys | {"tiling": tiling, "seed": 1}).step(2).hash


@pytest.mark.parametrize(
    ("gaps", "options", "words"),
    [
        ({}, (), "give --vary"),
        ({}, ("--vary", "stride"), "KEY=VALUE"),
        ({}, ("--vary", "strid=1,2"), "Did you mean 'stride'"),
        ({}, ("--vary", "stride=1,1.5", "--vary", "Name=5,5.5"), "both be called 1.5.5"),
        ({}, ("--vary", "stride=1,1"), "given twice"),
        ({}, ("--vary", "stride=1..999", "--replications", 99_999), "past the limits"),
        ({}, ("--vary", "figure.width=1,2"), "no figure of its own"),
        ({"step": "assert self.stride < 2"}, ("--vary", "stride=1..3"), "stride = 2, seed = 7"),
        ({"step": "self.x += time.time()"}, ("--replications", 2), "does not repeat"),
    ],
)
def test_refusals(folder, gaps, options, words):
    folder.plant(**gaps)
    assert words in cli("sweep", "scene.toml", *options, status=2).output
