"""What every back end is given: the automata to run, and the cells and ages of a field."""

from typing import NamedTuple, Protocol, Self

from samebits.automata.rules.form import Form
from samebits.automata.rules.form_states import FormState
from samebits.automata.tilings.periodic.unit_cell import Neighbourhood
from samebits.base.arrays import Bytes, Cells

MAX_AGE = 255


class Program(NamedTuple):
    """An automaton as a back end sees it. Steps change `state` in place."""

    form: Form
    neighbours: Neighbourhood
    steps_per_gen: int
    state: FormState


class OnDevice(Protocol):
    """Cells and ages in a GPU's memory."""

    def copy(self) -> Self:
        """Copy them within the device."""

    def fetch(self) -> list[tuple[Cells, Bytes]]:
        """Download the cells and the ages of each world."""


class Contents:
    """A state and an age for each cell. They stay on a device until the host reads them."""

    def __init__(self, place: tuple[Cells, Bytes] | OnDevice) -> None:
        self.place = place

    @property
    def on_host(self) -> tuple[Cells, Bytes]:
        """The cells and the ages as flat arrays, which are moved to the host if need be."""
        if not isinstance(self.place, tuple):
            self.place = self.place.fetch()[0]
        return self.place

    def copy(self) -> Contents:
        """Copy the cells and the ages, wherever they are."""
        if isinstance(self.place, tuple):
            return Contents((self.place[0].copy(), self.place[1].copy()))
        return Contents(self.place.copy())
