"""Claims that another process tests ahead get the verdicts that they would get here."""

import shutil
from contextlib import contextmanager

import pytest

from samebits.base import installation
from samebits.book import checking
from samebits.book.book import Book
from samebits.book.cache import runs
from samebits.sandbox import workers
from tests.book.bench import Bench

BLINKER = """tiling = { size = [5, 5] }
automata = [{ start = { rle = "3o!" } }]
claims = { period = %d }
figure = { width = 20 }
"""


@pytest.mark.slow
def test_true_and_false_claims_are_taken_from_the_other_process(tmp_path, monkeypatch):
    @contextmanager
    def run_to_the_end(task):
        yield workers.call(task)

    def false_claims():
        return [verdict.false_claims for verdict in checking.check_figures(Book(tmp_path))]

    for period in (2, 3):
        Bench(tmp_path).write(f"docs_scenes/{period}.toml", BLINKER % period)
    alone = false_claims()
    assert list(map(bool, alone)) == [False, True]
    shutil.rmtree(tmp_path / ".samebits")
    monkeypatch.setattr(checking, "_MANY_RENDERS", 2)
    monkeypatch.setattr(installation, "cores", lambda: 2)
    monkeypatch.setattr(workers, "run_in_background", run_to_the_end)
    monkeypatch.setattr(runs, "_false_claims", lambda *_: pytest.fail("tested again"))
    assert false_claims() == alone
