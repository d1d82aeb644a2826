"""Killing, resuming, sharding and owning jobs, with real processes."""

import json
import multiprocessing
import os
import random
import signal
import sqlite3
import sys
import time
from contextlib import closing
from dataclasses import replace

import pytest

from samebits.automata.rules import registry
from samebits.search import records, settings
from samebits.search.catalogue import Catalogue
from tests.search.searching import SMALL, contents, run
from tests.support import cli, gpu

forks = pytest.mark.skipif(sys.platform != "linux", reason="it forks, which spares a start-up")
quiet = pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning")
LONG = ("search", "hunt", "--soups", 1500, "--batch", 10, "--threads", 1)


def started(work, *arguments, **keys):
    process = multiprocessing.get_context("fork").Process(target=work, args=arguments, kwargs=keys)
    process.start()
    return process


def job(path):
    return Catalogue(path).job()


def wait_for(path, done):
    """Until the job has done more than so many items."""
    deadline = time.monotonic() + 60
    while time.monotonic() < deadline:
        try:
            with closing(sqlite3.connect(f"file:{path}?mode=ro", uri=True)) as db:
                if db.execute("SELECT 1 FROM jobs WHERE done > ?", (done,)).fetchone():
                    return
        except sqlite3.OperationalError:
            pass
        time.sleep(0.002)
    pytest.fail("the runner made no progress")


def test_each_kind_has_a_small_case():
    assert list(SMALL) == list(settings.KINDS)


@forks
@quiet
@pytest.mark.parametrize("kind", SMALL)
def test_a_job_that_is_killed_again_and_again_ends_as_one_that_is_not(kind, tmp_path, monkeypatch):
    whole, path, rng = tmp_path / "whole.sqlite", tmp_path / "killed.sqlite", random.Random(kind)
    assert run(whole, kind, **SMALL[kind])
    done, stalls, write = 0, 0, Catalogue.write
    # Or the smallest jobs could end before the first kill.
    monkeypatch.setattr(Catalogue, "write", lambda *own: (time.sleep(0.02), write(*own)))
    for batch in (1, 1, 2, 3):
        process = started(run, path, kind, rng.randint(1, 3), batch, **SMALL[kind])
        wait_for(path, done)
        time.sleep(rng.random() * 0.03)
        process.kill()
        process.join()
        if (now := job(path)).state != "stalled":
            break
        done, stalls = now.done, stalls + 1
    assert stalls
    run(path, kind, threads=2, batch=7, **SMALL[kind])
    assert contents(path) == contents(whole)
    assert sorted(own.name for own in tmp_path.iterdir()) == ["killed.sqlite", "whole.sqlite"]


def test_a_pile_resumes_in_the_middle_of_an_avalanche(tmp_path, monkeypatch):
    whole, steps = run(tmp_path / "a", "pile", grains=9000), []
    monkeypatch.setattr("samebits.automata.kernels.cpu.sandpile.large_piles._BYTES_AT_ONCE", 1)
    write = Catalogue.write
    monkeypatch.setattr(Catalogue, "write", lambda *own: steps.append(write(*own)))
    assert run(tmp_path / "b", "pile", grains=9000) == whole
    assert len(steps) > 3 * (9000).bit_length()


@pytest.mark.parametrize(
    ("kind", "keys"),
    [
        ("hunt", {"soups": 40}),
        ("hunt", {"soups": 6, "tiling": "3.6.3.6", "population": 900}),
        ("hunt", {"soups": 6, "rule": "B2/S/C3", "population": 900}),
        ("census", {"rules": ["B3[6]/S23"], "soups": 3, "generations": 50}),
        ("explore", {"tries": 8, "round": 4, "cells": 300, "generations": 9}),
    ],
)
def test_the_gpu_changes_nothing(kind, keys, tmp_path):
    before = gpu().dispatches
    run(tmp_path / "gpu", kind, backend="gpu", **keys)
    assert gpu().dispatches > before
    assert run(tmp_path / "cpu", kind, **keys)
    assert contents(tmp_path / "gpu") == contents(tmp_path / "cpu")


@pytest.mark.parametrize("kind", ["hunt", "bounded", "census", "ants", "collide"])
def test_shards_merge_to_the_catalogue_of_one_run(kind, here):
    run(here / "whole", kind, **SMALL[kind])
    for number in (3, 1, 2):
        run(here / f"part{number}", kind, shard=(number, 3), **SMALL[kind])
    assert (
        "lacks the finished shards 2of3" in cli("jobs", "merge", "part1", "part3", status=2).output
    )
    run(here / "part1", kind, shard=(1, 9), **SMALL[kind])  # a stray one is in nobody's way
    for _ in range(2):
        cli("jobs", "merge", "part3", "part2", "part1", "part2")
        assert contents("catalogue.sqlite") == contents("whole")


def command(*arguments):
    from samebits.cli import main

    signal.signal(signal.SIGINT, signal.default_int_handler)  # a run in the background ignores it
    main(list(map(str, arguments)))


@pytest.fixture
def running(here):
    cli(*LONG, "--catalogue", "whole")
    process = started(command, *LONG)
    wait_for("catalogue.sqlite", 0)
    yield process
    process.kill()
    process.join()


def pause(process):
    """Outside any transaction, as nearly all of a step is."""
    with closing(sqlite3.connect("catalogue.sqlite", timeout=30)) as db:
        db.execute("BEGIN EXCLUSIVE")
        time.sleep(0.001)
        os.kill(process.pid, signal.SIGSTOP)
        os.waitid(os.P_PID, process.pid, os.WSTOPPED)


@forks
@quiet
def test_a_job_has_one_runner_and_one_that_lost_it_writes_nothing(running, here):
    pause(running)
    assert json.loads(cli("jobs", "status", "--json").stdout)["state"] == "running"
    for second in (LONG, ("jobs", "resume")):
        assert "has a runner already" in cli(*second, status=2).output
    assert ": stopped, " in cli("jobs", "stop").stdout
    assert ": done in " in cli("jobs", "resume").stdout
    before = (here / "catalogue.sqlite").read_bytes()
    os.kill(running.pid, signal.SIGCONT)
    running.join()
    assert (running.exitcode, (here / "catalogue.sqlite").read_bytes()) == (3, before)
    assert contents("catalogue.sqlite") == contents("whole")


@forks
@quiet
@pytest.mark.slow
def test_of_several_runners_that_race_for_a_stalled_job_one_gets_it(running):
    running.kill()
    running.join()
    assert ": stalled, " in cli("jobs", "list").stdout
    rivals = [started(command, "jobs", "resume", "--batch", 1) for _ in range(3)]
    for rival in rivals:
        rival.join()
    assert sorted(rival.exitcode for rival in rivals) == [0, 2, 2]
    assert contents("catalogue.sqlite") == contents("whole")


@forks
@quiet
def test_ctrl_c_leaves_a_job_stopped(running, here):
    os.kill(running.pid, signal.SIGINT)
    running.join()
    assert (running.exitcode, job(here / "catalogue.sqlite").state) == (130, "stopped")


@pytest.mark.parametrize("change", ["family", "geometry"])
def test_a_change_of_the_engine_flags_records_and_ends_unfinished_jobs(change, here, monkeypatch):
    assert "flagged" not in cli("search", "hunt", "--soups", 5).stdout
    with closing(sqlite3.connect("catalogue.sqlite")) as db, db:
        db.execute("UPDATE jobs SET done = 3")
    if change == "family":
        parse = registry.parse
        newer = lambda text: (replace(parse(text)[0], version=2), parse(text)[1])  # noqa: E731
        monkeypatch.setattr(registry, "parse", newer)
    else:
        for module in (records, sys.modules["samebits.search.job_specs"]):
            monkeypatch.setattr(module, "geometry_of", lambda _: "other")
    assert f", since the {change}" in cli("jobs", "report").stdout
    assert change in json.loads(cli("records", "show", "xs4_33").stdout)["flag"]
    assert "cannot go on" in cli("jobs", "resume", status=2).output
    assert "flagged" not in cli("search", "hunt", "--soups", 5).stdout
    assert len(cli("jobs", "list").stdout.splitlines()) == 2
