"""What the job runner asks of a search."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from typing import NamedTuple, TypeVar

from samebits.automata.runtime.backends.bounded import Hardware
from samebits.search.records import Find, Record, merged
from samebits.search.settings import Settings

T = TypeVar("T")
_PARTS_A_THREAD = 4


class Step(NamedTuple):
    finds: list[Find]
    done: int
    """The first item that is still to do."""
    checkpoint: bytes = b""
    replaces: bool = False
    """Whether these finds take the place of the job's earlier ones."""


class Search(ABC):
    """Items, numbered from 0. No result may depend on where steps end, or on the hardware."""

    settings: Settings
    """In their one spelling."""
    items: int
    noun: str
    """What the items are."""
    uses: list[tuple[str, str]]
    """Tilings and rules that stand for all those of its records."""
    hardware: Hardware

    @abstractmethod
    def step(self, items: range, checkpoint: bytes) -> Step:
        """Go on from the checkpoint, which is empty at first, by about so many items."""

    def again(self, find: Find) -> Iterable[Record]:
        """Records from a fresh run, among which a true find's must be."""
        step = Step([], 0)
        while step.done < self.items:
            step = self.step(range(step.done, self.items), step.checkpoint)
        return [own.record for own in step.finds]

    def in_parts(self, work: Callable[[range], Sequence[T]], items: range) -> list[T]:
        """Share out the items among the threads. The results are in their order."""
        if (threads := self.hardware.threads) == 1 or len(items) == 1:
            return list(work(items))
        count = min(len(items), threads * _PARTS_A_THREAD)
        parts = (items[a:b] for a, b in pairwise(len(items) * i // count for i in range(count + 1)))
        with ThreadPoolExecutor(threads) as pool:
            return [result for own in pool.map(work, parts) for result in own]


class Independent(Search):
    """One whose items know nothing of each other, so that it can be run in shards."""

    @abstractmethod
    def finds(self, items: range) -> list[Find]:
        """In the order of the items. Several threads call this at once."""

    def step(self, items: range, checkpoint: bytes) -> Step:
        return Step(merged(self.in_parts(self.finds, items)), items.stop)

    def again(self, find: Find) -> Iterable[Record]:
        return [own.record for own in self.finds(range(self.items)[find.first : find.first + 1])]
