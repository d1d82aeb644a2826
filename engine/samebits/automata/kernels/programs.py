"""What every back end is given: automata, and the contents of a field."""

from typing import NamedTuple, Protocol, Self

from samebits.automata.rules.forms import Form
from samebits.automata.tilings.periodic.unit_cell import Neighbourhood
from samebits.base.arrays import Bytes, Cells, Ints

MAX_AGE = 255


class Program(NamedTuple):
    """An automaton as a back end sees it. Steps change `memory`, its state beside the cells."""

    form: Form
    neighbours: Neighbourhood
    steps_per_gen: int
    memory: Ints


class Away(Protocol):
    """Cells and ages on a device."""

    def copied(self) -> Self: ...

    def fetch(self) -> list[tuple[Cells, Bytes]]: ...


class Contents:
    """A state and an age for each cell. They stay on a device until someone looks at them."""

    def __init__(self, place: tuple[Cells, Bytes] | Away) -> None:
        self.place = place

    @property
    def here(self) -> tuple[Cells, Bytes]:
        place = self.place
        if not isinstance(place, tuple):
            place = self.place = place.fetch()[0]
        return place

    def copied(self) -> "Contents":
        place = self.place
        return Contents(
            (place[0].copy(), place[1].copy()) if isinstance(place, tuple) else place.copied()
        )
