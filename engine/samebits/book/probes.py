"""The runs behind the engine's pins. Each gives a row: an id, and some words."""

from collections.abc import Iterator
from itertools import cycle
from typing import Any

import msgspec

from samebits import files, installation
from samebits.exact.fnv import fnv1a
from samebits.rules import registry as rules
from samebits.tilings import archimedean, isohedral
from samebits.tilings import registry as tilings
from samebits.tilings.fingerprint import fingerprint
from samebits.tilings.incidence import TYPES
from samebits.tilings.registry import Options
from samebits.world import parsing
from samebits.world.resolving import resolve
from samebits.world.simulation import Simulation
from samebits.world.state import State

Row = tuple[str, tuple[str, ...]]

_BOUNDARIES = ("dead", "wrap", "live")
_SOUP = {"random": 0.35}


def measure() -> dict[str, tuple[str, ...]]:
    """Every row, as the engine gives it now."""
    return dict((*_geometry().items(), *_dynamics(), *_semantics()))


def _geometry() -> dict[str, tuple[str, ...]]:
    """Thousands of tilings take a while, so their rows are kept until what they rest on changes."""
    patterns = ("jit.py", "exact/*.py", "tilings/**/*.py", "tilings/*.txt", "book/probes.py")
    source = installation.files_digest(path for p in patterns for path in installation.sources(p))
    key = installation.digest(source, *installation.engine_key()[1:])
    kept = installation.cache_folder("geometry") / key
    if not kept.exists():
        rows = {f"geometry:{name}": fingerprint(name) for name in tilings.every_id()}
        for name, kind in TYPES.items():
            moved = Options((0.05,) * isohedral.parameter_count(kind), bend=0.05)
            rows[f"geometry:{name}/moved"] = fingerprint(name, moved)
        files.write(kept, msgspec.json.encode(rows))
    return msgspec.json.decode(kept.read_bytes(), type=dict[str, tuple[str, ...]])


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
    for family, boundary in zip(tilings.LEVELS, cycle(("dead", "live"))):
        for name in ("life-like", "edge", "generations"):
            state = _run({"family": family, "boundary": boundary}, [automata[name]], 48)
            yield f"dynamics:{family}/{name}", (state.hash,)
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
