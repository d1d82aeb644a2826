"""What a plot shows, whatever its size and its colours."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from samebits.base.arrays import Floats

MOST_MARKERS = 40
"""A line with more points than this has no markers, and by default no error bars but a band."""


class Label(NamedTuple):
    r"""A text in matplotlib's notation: `$` encloses maths, and `\$` is a dollar sign."""

    text: str = ""
    key: str = ""
    """Where the text comes from, for an error to name."""


class Line(NamedTuple):
    """One line of a plot. `low` and `high` are empty, or the ends of an interval for each point."""

    measure: str
    name: str
    """What tells it from the other lines in the hash of the plot's numbers."""
    x: Sequence[float]
    y: Sequence[float]
    low: Sequence[float] = ()
    high: Sequence[float] = ()
    label: Label = Label()
    error_measure: str = ""
    errors: Sequence[float] = ()
    """If the intervals come from `error_measure`, its value at each point."""


class Axis(NamedTuple):
    """One axis. Without a range, it fits the values."""

    label: Label = Label()
    is_log: bool = False
    range: tuple[float, float] | None = None

    def places(self, values: Sequence[float]) -> Floats:
        """The values as floats, with NaN for each that the scale has no place for."""
        places = np.array(values, np.float64)
        return np.where(places > 0, places, np.nan) if self.is_log else places

    def holds(self, values: Sequence[float]) -> bool:
        """Whether no value lies outside the range."""
        return not self.range or self.range[0] <= min(values) <= max(values) <= self.range[1]


class Chart(NamedTuple):
    """The lines and the axes of a plot."""

    lines: list[Line]
    x: Axis
    y: Axis
    is_sweep: bool = False
    names: Sequence[Label] = ()
    """What x = 0, 1 and so on stand for, if the values are not numbers."""
    error_style: Literal["band", "bars"] | None = None

    @property
    def labels(self) -> list[Label]:
        """Every text that the user or the run gave."""
        return [self.x.label, self.y.label, *self.names, *(line.label for line in self.lines)]

    def note(self) -> str:
        """A sentence on the points that log axes cannot show, unless a range leaves them out."""
        count = self.count_unplaced(*(Axis() if axis.range else axis for axis in (self.x, self.y)))
        return f"Not shown: {count:,} point{'s' * (count > 1)} ≤ 0" if count else ""

    def count_unplaced(self, x: Axis, y: Axis) -> int:
        """Count the points that have no place on these axes."""
        sums = (x.places(line.x) + y.places(line.y) for line in self.lines)
        return sum(int(np.isnan(each).sum()) for each in sums)
