"""A few pins of each kind, for processors that are too slow to check them all in CI."""

import platform
from pathlib import Path

from samebits.automata.tilings.fingerprint import fingerprint
from samebits.book import checking
from samebits.book.book import Book
from samebits.book.pins import golden_tables
from samebits.models import golden_runs
from samebits.scenes import registry

FIGURES = ["foraging/brains", "ising/exponents", "kalman/track", "worlds/three-automata"]
FIGURES += ["claims/glider", "views/follow", "views/range", "wires/diodes"]
TILINGS = ["hex", "3.3.3.3.6", "ih28", "penrose-rhomb", "spectre"]

if __name__ == "__main__":
    pinned = golden_tables.read(registry.installed())
    rows = golden_runs.rows() | {f"geometry:{name}": fingerprint(name) for name in TILINGS}
    assert not (wrong := golden_tables.differences({name: pinned[name] for name in rows}, rows)), (
        wrong
    )
    checking.raise_on_failure(checking.check_figures(Book.around(Path.cwd()), FIGURES))
    print(f"{len(rows)} engine pins and {len(FIGURES)} figures match on {platform.machine()}.")
