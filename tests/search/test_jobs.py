"""Killing, resuming, sharding and owning jobs, with real processes."""

import json
import multiprocessing
import os
import signal
import sqlite3
import sys
from contextlib import closing
from dataclasses import replace
from itertools import count

import pytest

from samebits.automata.rules import registry
from samebits.search import catalogue, job_specs, records, settings
from samebits.search.catalogue import Catalogue
from tests.search.searching import SMALL, contents, run
from tests.support import cli, gpu

forks = pytest.mark.skipif(sys.platform != "linux", reason="it forks, which spares a start-up")
quiet = pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning")
HUNT = ("search", "hunt", "--soups", 60, "--batch", 10, "--threads", 1)


def started(work, *arguments):
    process = multiprocessing.get_context("fork").Process(target=work, args=arguments)
    process.start()
    return process


def job(path):
    return Catalogue(path).job()


def signal_at_second_call(holder, name, number):
    """In a child: make it signal itself just before it calls `holder.name` for the second time."""
    function, calls = getattr(holder, name), count(1)

    def wrapper(*arguments):
        if next(calls) == 2:
            os.kill(os.getpid(), number)
        return function(*arguments)

    setattr(holder, name, wrapper)


def test_each_kind_has_a_small_case():
    assert list(SMALL) == list(settings.KINDS)


@pytest.mark.sample(4, rest="slow")
@forks
@quiet
@pytest.mark.parametrize("kind", SMALL)
def test_a_job_that_is_killed_again_and_again_ends_as_one_that_is_not(kind, tmp_path):
    whole, path, done = tmp_path / "whole.sqlite", tmp_path / "killed.sqlite", 0
    assert run(whole, kind, **SMALL[kind])

    def die_within_second_write(threads, batch):
        # By then the transaction has changed the job's progress, but has not added its finds.
        signal_at_second_call(catalogue, "_add_finds", signal.SIGKILL)
        run(path, kind, threads, batch, **SMALL[kind])

    for threads, batch in ((1, 1), (3, 1), (2, 2), (3, 3)):
        started(die_within_second_write, threads, batch).join()
        assert job(path).state == "stalled"
        assert done < (done := job(path).done)
    run(path, kind, threads=2, batch=7, **SMALL[kind])
    assert contents(path) == contents(whole)
    assert sorted(file.name for file in tmp_path.iterdir()) == ["killed.sqlite", "whole.sqlite"]


def test_a_pile_resumes_in_the_middle_of_an_avalanche(tmp_path, monkeypatch):
    whole, steps = run(tmp_path / "a", "pile", grains=9000), []
    monkeypatch.setattr("samebits.automata.kernels.cpu.sandpile.large_piles._BYTES_AT_ONCE", 1)
    write = Catalogue.write
    monkeypatch.setattr(Catalogue, "write", lambda *args: steps.append(write(*args)))
    assert run(tmp_path / "b", "pile", grains=9000) == whole
    assert len(steps) > 3 * (9000).bit_length()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("kind", "keys"),
    [
        ("hunt", {"soups": 40}),
        ("hunt", {"soups": 6, "tiling": "hex", "rule": "B2/S34", "symmetry": "C6_1", "side": 6}),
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
    """In a child: run a command, which suspends itself between two steps of its job."""
    from samebits.cli import main

    signal.signal(signal.SIGINT, signal.default_int_handler)  # a run in the background ignores it
    signal_at_second_call(Catalogue, "write", signal.SIGSTOP)
    main(list(map(str, arguments)))


def wait_until_suspended_or_ended(process):
    os.waitid(os.P_PID, process.pid, os.WSTOPPED | os.WEXITED | os.WNOWAIT)


def finish(process):
    """Let a suspended process go on, and return its exit status."""
    if process.is_alive():
        os.kill(process.pid, signal.SIGCONT)
    process.join()
    return process.exitcode


@pytest.fixture
def running(here):
    """A runner that has written one step of a hunt, and is suspended."""
    cli(*HUNT, "--catalogue", "whole")
    process = started(command, *HUNT)
    wait_until_suspended_or_ended(process)
    yield process
    process.kill()
    process.join()


@forks
@quiet
def test_a_job_has_one_runner_and_one_that_lost_it_writes_nothing(running, here):
    assert json.loads(cli("jobs", "status", "--json").stdout)["state"] == "running"
    for second in (HUNT, ("jobs", "resume")):
        assert "has a runner already" in cli(*second, status=2).output
    assert ": stopped, " in cli("jobs", "stop").stdout
    assert ": done in " in cli("jobs", "resume").stdout
    before = (here / "catalogue.sqlite").read_bytes()
    assert (finish(running), (here / "catalogue.sqlite").read_bytes()) == (3, before)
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
        wait_until_suspended_or_ended(rival)  # whichever got the job still has it
    assert sorted(map(finish, rivals)) == [0, 2, 2]
    assert contents("catalogue.sqlite") == contents("whole")


@forks
@quiet
def test_ctrl_c_leaves_a_job_stopped(running, here):
    os.kill(running.pid, signal.SIGINT)
    assert (finish(running), job(here / "catalogue.sqlite").state) == (130, "stopped")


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
        for module in (records, job_specs):
            monkeypatch.setattr(module, "geometry_pin", lambda _: "other")
    assert f", since the {change}" in cli("jobs", "report").stdout
    assert change in json.loads(cli("records", "show", "xs4_33").stdout)["flag"]
    assert "cannot go on" in cli("jobs", "resume", status=2).output
    assert "flagged" not in cli("search", "hunt", "--soups", 5).stdout
    assert len(cli("jobs", "list").stdout.splitlines()) == 2
