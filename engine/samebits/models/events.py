"""The event queue for discrete-event models. Its order is the same on every run."""

import math
from collections.abc import Iterator
from heapq import heappop, heappush
from typing import Any


class EventQueue:
    """A priority queue of events: by time, then by id, then in the order of scheduling.

    Ids must be comparable: all numbers, all text, or all tuples. `now` is the current simulated
    time.
    """

    def __init__(self, now: float = 0.0) -> None:
        self.now = now
        self._heap: list[tuple[float, Any, int]] = []
        self._events: dict[int, Any] = {}
        self._last_ticket = 0

    def schedule(self, delay: float, id: Any, event: Any = None) -> int:
        """Add an event `delay` after `now`, and return a ticket for `cancel`."""
        return self.at(self.now + delay, id, event)

    def at(self, time: float, id: Any, event: Any = None) -> int:
        """Add an event at a time no earlier than `now`, and return a ticket for `cancel`."""
        if not time >= self.now:
            raise ValueError(f"an event cannot be at {time}, as the time is already {self.now}")
        self._last_ticket = ticket = self._last_ticket + 1
        self._events[ticket] = event
        heappush(self._heap, (time, id, ticket))
        return ticket

    def cancel(self, ticket: int) -> None:
        """Remove an event. This does nothing if the event has already happened."""
        self._events.pop(ticket, None)

    def pop(self) -> tuple[Any, Any]:
        """Advance `now` to the next event, and return its `(id, event)`."""
        for due in self.until(math.inf):
            return due
        raise IndexError("no event is scheduled")

    def until(self, time: float = math.inf) -> Iterator[tuple[Any, Any]]:
        """Yield each `(id, event)` up to and including `time`, even those added meanwhile.

        `now` follows the events, and ends at `time` if that is finite.
        """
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
        """Return the time and the waiting events in order, for hashing as part of a state."""
        waiting = sorted(entry for entry in self._heap if entry[2] in self._events)
        return {"now": self.now, "events": [(t, id, self._events[n]) for t, id, n in waiting]}
