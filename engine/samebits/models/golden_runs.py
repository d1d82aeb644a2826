"""Fixed uses of the tools that models are built on, whose hashes are pinned in pins/."""

from collections.abc import Iterator
from typing import Any

from samebits.exact import elementwise
from samebits.exact.canonical import state_hash
from samebits.exact.intervals import estimate_means
from samebits.models.events import EventQueue
from samebits.models.random_draws import Streams

_COUNT = 50_000
"""Enough samples to reach the tail cases of the ziggurat algorithm."""


def rows() -> dict[str, tuple[str, ...]]:
    """Return the hash of each tool's output, by ids such as tools:normal."""
    values = (*_draw_samples(), *_apply_functions(), *_use_other_tools())
    return {f"tools:{name}": (state_hash(value),) for name, value in values}


def _draw_samples() -> Iterator[tuple[str, Any]]:
    cases: dict[str, list[tuple[Any, ...]]] = {
        "uniform": [(-1.0, 3.0)],
        "normal": [(1.0, 2.0)],
        "lognormal": [(0.5, 0.25)],
        "exponential": [(3.0,)],
        "integer": [(-3, 1000), (0, 3 << 61)],
        "poisson": [(3.5,), (12.0,), (1e6,)],
        "zipf": [(1.1, None), (0.8, 500)],
        "choice": [((2, 3, 5), (0.1, 0.2, 0.4))],
    }
    for name, calls in cases.items():
        method = getattr(Streams(1)[name], name)
        yield name, [method(*arguments, size=_COUNT) for arguments in calls]
    Streams(1)["shuffle"].shuffle(deck := list(range(1000)))
    yield "shuffle", deck


def _apply_functions() -> Iterator[tuple[str, Any]]:
    x, y = (Streams(1)[name].normal(0, 10, _COUNT) for name in "xy")
    for name in ("exp", "log", "sin", "cos"):
        yield name, getattr(elementwise, name)(x)
    for name in ("pow", "atan2", "hypot"):
        yield name, getattr(elementwise, name)(x, y)


def _use_other_tools() -> Iterator[tuple[str, Any]]:
    queue = EventQueue()
    for i in range(100):
        queue.schedule(i * i % 7, i % 5, i)
    yield "queue", list(queue.until())
    yield "bootstrap", estimate_means([[i * i % 11 / 3 for i in range(20)]], 1, "bootstrap")
    series = ([i * i % 11 / 3 for i in range(count)] for count in (2, 3, 4, 5, 20, 2000))
    yield "student-t", [estimate_means([each], 1, "t") for each in series]
    yield "state", {"a": [None, True, -1 << 70, -0.0, "\u00e9", b"b"], 2: {3, "4"}}
