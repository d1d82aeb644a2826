"""Deciding whether a changed file makes a run that is under way stale.

What a run has read is known only when it ends, and then the cache checks it. So a wrong answer
here costs time, and never gives a wrong figure.
"""

import os
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from samebits.base.layout import SCENES
from samebits.book.preview.dependencies import Dependencies
from samebits.book.preview.watching import Changes

_MOST_RESTARTS = 4


def _is_scene(name: str) -> bool:
    return name.startswith(f"{SCENES}/") and name.endswith(".toml")


def _in_reach(needs: Dependencies, changes: Changes) -> set[str]:
    """Return the changed files that a run may read, but for scenes, which its identity covers."""
    names = (name for pattern in needs.read_by_run for name in changes.get(pattern, ()))
    return {name for name in names if not _is_scene(name)}


def may_have_read(needs: Dependencies, edits: Changes, all_figures: Iterable[Dependencies]) -> bool:
    """Return whether a run may have read an edited file.

    Scripts share a folder, so a scene's code counts only if this run's code has its name in it.
    """
    of_scenes = {name for each in all_figures for name, _ in each.code}
    return any(
        name not in of_scenes or any(os.fsencode(Path(name).stem) in text for _, text in needs.code)
        for name in _in_reach(needs, edits)
    )


class Outputs:
    """Tells the files that runs write, such as a log beside a model, from those that were edited.

    To start again whenever one changes would never end. A file is taken for one once it has changed
    several times in a row during a run that can reach it, and until it changes at another time.
    """

    def __init__(self) -> None:
        self._in_a_row = Counter[str]()

    def leave_out(self, changes: Changes, running: Iterable[Dependencies]) -> Changes:
        """Return the changes that count as edits. `running` are the figures being made."""
        during = {name for needs in running for name in _in_reach(needs, changes)}
        for name in set[str]().union(*changes.values()):
            if name in during and not name.endswith(".py"):
                self._in_a_row[name] += 1
            else:
                self._in_a_row.pop(name, None)
        edits = {
            pattern: {name for name in names if self._in_a_row[name] <= _MOST_RESTARTS}
            for pattern, names in changes.items()
        }
        return {pattern: names for pattern, names in edits.items() if names}
