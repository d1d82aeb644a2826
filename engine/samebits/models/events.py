"""A queue of events whose order depends on nothing but their times and ids."""

import math
from collections.abc import Iterator
from heapq import heappop, heappush
from typing import Any


class EventQueue:
    """Events come out by time, then by id, then in the order in which they were scheduled.

    Ids must compare with each other: all numbers, all text, or all tuples. `now` is the time.
    """

    def __init__(self, now: float = 0.0) -> None:
        self.now = now
        self._heap: list[tuple[float, Any, int]] = []
        self._events: dict[int, Any] = {}
        self._count = 0

    def schedule(self, delay: float, id: Any, event: Any = None) -> int:
        """Add an event `delay` from now. Gives a ticket for `cancel`."""
        return self.at(self.now + delay, id, event)

    def at(self, time: float, id: Any, event: Any = None) -> int:
        """Add an event at a time. Gives a ticket for `cancel`."""
        if not time >= self.now:
            raise ValueError(f"an event cannot be at {time}, as the time is already {self.now}")
        self._count = ticket = self._count + 1
        self._events[ticket] = event
        heappush(self._heap, (time, id, ticket))
        return ticket

    def cancel(self, ticket: int) -> None:
        """Drop an event, unless it has happened."""
        self._events.pop(ticket, None)

    def pop(self) -> tuple[Any, Any]:
        """Move to the next event, and give `(id, event)`."""
        for due in self.until(math.inf):
            return due
        raise IndexError("no event is scheduled")

    def until(self, time: float = math.inf) -> Iterator[tuple[Any, Any]]:
        """Each `(id, event)` up to and at a time, new ones too. Then that time is `now`."""
        heap, events = self._heap, self._events
        while heap and heap[0][0] <= time:
            when, id, ticket = heappop(heap)
            if ticket in events:
                self.now = when
                yield id, events.pop(ticket)
        if self.now < time < math.inf:
            self.now = time

    def __len__(self) -> int:
        return len(self._events)

    def state(self) -> dict[str, Any]:
        waiting = sorted(entry for entry in self._heap if entry[2] in self._events)
        return {"now": self.now, "events": [(t, id, self._events[n]) for t, id, n in waiting]}
