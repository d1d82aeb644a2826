"""This book's figures reach the hashes in pins/ in a browser."""

import pytest

from samebits.automata.browser.eligibility import NotInBrowserError, survey
from samebits.book.book import Book
from samebits.book.pins.pin import read_pin
from tests.support import ROOT

BOOK = Book(ROOT)
SAMPLE = [
    "aperiodic/waves",
    "claims/glider",
    "findings/kagome-ship",
    "life/gun",
    "scripts/commands",
    "tables/trickle",
]
TOO_LARGE = ["famous/far-gun", "famous/sierpinski"]


def runnable(scene):
    try:
        return bool(survey(scene).automata)
    except NotInBrowserError:
        return False


def panels_of(scene):
    return [panel for _, panel in scene.panels] or [scene]


AUTOMATA = [figure for figure in BOOK.scenes() if figure.scene.table == "automata"]
ELIGIBLE = [
    figure.id
    for figure in AUTOMATA
    if not figure.scene.figure.plot
    and any(map(runnable, panels_of(figure.scene)))
    and figure.id not in TOO_LARGE
]


def test_most_figures_of_automata_run_in_a_browser():
    assert set(SAMPLE) <= set(ELIGIBLE)
    assert len(ELIGIBLE) > len(AUTOMATA) / 2


@pytest.mark.slow
@pytest.mark.parametrize(
    "name", [pytest.param(n, marks=() if n in SAMPLE else pytest.mark.thorough) for n in ELIGIBLE]
)
def test_each_panel_reaches_its_pinned_hash(reader, name):
    reader.patience = 600_000
    scene, pin = BOOK.scene(name).scene, read_pin(BOOK.pin_path(name))
    assert reader.open(scene, pin), reader.status
    if not scene.panels:
        last = max(map(int, pin.states))
        assert reader.reached == (last, pin.states[str(last)])
    wanted = [pin.panels[i] for i, (_, panel) in enumerate(scene.panels) if runnable(panel)]
    for i, pinned in enumerate(wanted):
        reader.control("panel").select_option(index=i)
        assert reader.verdict(), reader.status
        assert reader.reached[1] == pinned
    reader.download()
