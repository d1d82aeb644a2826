"""The runs behind the engine's pins. Each gives a row: an id, and some words."""

from collections.abc import Iterator
from itertools import cycle
from typing import Any

from samebits.exact.fnv import fnv1a
from samebits.rules import registry as rules
from samebits.tilings import archimedean
from samebits.tilings import registry as tilings
from samebits.tilings.fingerprint import fingerprint
from samebits.world import parsing
from samebits.world.resolving import resolve
from samebits.world.simulation import Simulation
from samebits.world.state import State

Row = tuple[str, tuple[str, ...]]

_BOUNDARIES = ("dead", "wrap", "live")
_SOUP = {"random": 0.35}


def measure() -> dict[str, tuple[str, ...]]:
    """Every row, as the engine gives it now."""
    geometry = ((f"geometry:{name}", fingerprint(name)) for name in tilings.ALIASES)
    return dict((*geometry, *_dynamics(), *_semantics()))


def _run(tiling: dict[str, Any], automata: list[dict[str, Any]], generations: int) -> State:
    scene = resolve(parsing.from_data({"tiling": tiling, "automata": automata}), None)
    world = Simulation(scene, threads=2)
    world.step(generations)
    return world.state


def _dynamics() -> Iterator[Row]:
    automata: dict[str, dict[str, Any]] = {
        "life-like": {"rule": "B25/S346", "start": _SOUP},
        "edge": {"rule": "B03/S12", "neighbours": "edge", "start": _SOUP},
        "generations": {"rule": "B2/S345/C5", "start": _SOUP},
        "ant": {"rule": "Ant RLLR", "steps_per_gen": 100},
    }
    boundaries = cycle(_BOUNDARIES)
    for family in archimedean.TILINGS:
        for name, automaton in automata.items():
            tiling = {"family": family, "cells": 4096, "boundary": next(boundaries)}
            yield f"dynamics:{family}/{name}", (_run(tiling, [automaton], 48).hash,)
    shared: list[dict[str, Any]] = [
        {"rule": "W30"},
        {"rule": "B3/S23"},
        {"rule": "Ant RL", "steps_per_gen": 9},
    ]
    yield "dynamics:square/shared", (_run({"cells": 4096}, shared, 48).hash,)
    # Large enough for threads and bands, and long enough for ages to be skipped at first.
    for name, size in (("life-like", [2000, 1001]), ("generations", [500, 601])):
        state = _run({"size": size, "boundary": "wrap"}, [automata[name]], 300)
        yield f"dynamics:square/large-{name}", (state.hash,)


def _semantics() -> Iterator[Row]:
    """These use no stream and not the state hash, so that little but a rule can move them."""
    cells = [[x, y] for y in range(23) for x in range(29) if (x * x * y + 3 * x + y * y) % 7 < 3]
    for family in rules.families().values():
        parts = []
        for example in family.examples:
            for boundary in _BOUNDARIES:
                needed = rules.parse(example)[1].tiling or "square"
                tiling = {"family": needed, "size": [29, 23], "boundary": boundary}
                for generations in (12, 600):
                    state = _run(
                        tiling, [{"rule": example, "start": {"cells": cells}}], generations
                    )
                    parts.append(state.fields[0].cells)
        yield f"semantics:{family.id}", (str(family.version), f"{fnv1a(*parts):016x}")
