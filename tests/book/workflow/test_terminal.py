"""What a build prints."""

import os
import subprocess

import pytest

from samebits.book import publishing
from tests.book.bench import SOUP

pytestmark = pytest.mark.slow
USERS_RULE = 'rule mine:\n    output: "mine.txt"\n    shell: "touch {output}"\n'


def add_unpinned_scenes(book, count):
    for seed in range(count):
        book.write(f"docs_scenes/many/{seed}.toml", f"seed = {seed}\n{SOUP}")


def test_a_build_of_many_figures_prints_a_few_lines_and_snakemake_keeps_its_log(book):
    add_unpinned_scenes(book, 40)
    failed = book.build(status=1).splitlines()
    assert len(failed) < 45
    assert failed[-1].strip() == "To see them all, run: samebits pins review"
    assert "CalledProcessError" not in "".join(failed)
    assert "Error in rule figures" in max((book.root / ".snakemake/log").iterdir()).read_text()
    book.run("samebits", "pins", "accept", "--new")
    passed = book.run("snakemake", "figures", "--forceall").splitlines()
    assert len(passed) < 8
    assert passed[-1] == "42 of 42 figures match their pins, and are in figures/"
    assert "Job stats" in book.run("snakemake", "figures", "-p")


def test_beside_a_users_rule_snakemake_says_all_and_the_failure_still_comes_last(book):
    book.write("Snakefile", book.read("Snakefile") + USERS_RULE)
    add_unpinned_scenes(book, 1)
    output = book.run("snakemake", "figures", "mine", "--keep-going", status=1)
    assert "rule mine:" in output
    assert output.count("figures failed their check") == 1
    assert output.rstrip().endswith("samebits pins accept many/0")


def die(module):
    def publish(*_):
        raise SystemExit(3)

    module.publish = publish


def test_a_job_that_dies_without_a_word_is_reported_by_snakemake(book):
    book.inject(publishing, die)
    assert "non-zero exit status 3" in book.build(status=1)


def test_a_terminal_gets_a_bar(book):
    ours, theirs = os.openpty()
    book.environment["TERM"] = "xterm"
    with book.start(
        "snakemake", "figures", "-F", stdout=subprocess.DEVNULL, stderr=theirs
    ) as build:
        os.close(theirs)
        shown = b""
        with os.fdopen(ours, "rb", buffering=0) as terminal:
            while b"match their pins" not in shown:
                shown += terminal.read(4096)
    assert build.returncode == 0
    assert "\N{BOX DRAWINGS HEAVY HORIZONTAL}" in shown.decode()
    assert "2/2" in shown.decode()
