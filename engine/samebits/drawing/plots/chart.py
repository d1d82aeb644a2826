"""What a plot shows, whatever its size and its colours."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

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

    def can_show(self, value: float) -> bool:
        """Whether the scale has a place for a value."""
        return value > 0 or not self.is_log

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

    def points(self) -> Iterator[tuple[float, float]]:
        """The points of all lines."""
        for line in self.lines:
            yield from zip(line.x, line.y, strict=True)

    def note(self) -> str:
        """A sentence on the points that log axes cannot show, unless a range leaves them out."""
        x, y = (Axis() if axis.range else axis for axis in (self.x, self.y))
        if not (x.is_log or y.is_log):
            return ""
        count = sum(not (x.can_show(a) and y.can_show(b)) for a, b in self.points())
        return f"Not shown: {count:,} point{'s' * (count > 1)} ≤ 0" if count else ""
