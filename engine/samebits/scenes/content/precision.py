"""The entry of a pin that says how closely it holds each recorded float.

Pages read it, so as to print no digit that could drift. It reads {"": 1e-09, "fit.slope": 1e-06}:
the share of its size by which a number may move, by the name of the number, the table or the
column, and under "" for all others.
"""

import json
from collections.abc import Mapping
from statistics import mode

PLACE = "the precision of recorded numbers"
FORM = "shares"
_MAX_LENGTH = 1000


def format_shares(shares: Mapping[str, float]) -> str:
    """The text of the entry. If there are too many exceptions, the loosest stands for all."""
    usual = mode(shares.values())
    text = json.dumps({"": usual} | {name: s for name, s in shares.items() if s != usual})
    return text if len(text) <= _MAX_LENGTH else json.dumps({"": max(shares.values())})


class Precision:
    """How closely some content holds recorded floats. Without the entry, they count as exact."""

    def __init__(self, content: Mapping[str, str]) -> None:
        self._shares: dict[str, float] = json.loads(content.get(PLACE, "{}").removeprefix(FORM))

    def share(self, name: str) -> float:
        """The share of its size by which a number, or a cell of TABLE.COLUMN, may move."""
        known = (key for key in (name, name.partition(".")[0], "") if key in self._shares)
        return self._shares.get(next(known, ""), 0)
