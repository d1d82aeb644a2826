"""Soups, and their periods on bounded lands. A scene gives one by naming its automaton so."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from msgspec.structs import replace

from samebits.automata.runtime.backends.bounded import Hardware
from samebits.automata.runtime.setup import land_of
from samebits.automata.runtime.simulation import Simulation
from samebits.automata.runtime.state import State
from samebits.automata.tilings.domain import tile_length
from samebits.automata.tilings.grid import Grid
from samebits.base.arrays import Ints
from samebits.base.errors import InputError
from samebits.exact.streams import Stream
from samebits.search.rule_space import RuleSpace, resolved
from samebits.search.settings import Bounded, Census, Hunt

Run = Callable[[State, int], None]


def _is_mixed(habitat: RuleSpace) -> bool:
    return habitat.rule.mixed or (habitat.rule.states > 2 and habitat.rule.look == "states")


def _start(habitat: RuleSpace, density: float, side: int) -> dict[str, Any]:
    return {"random": density, "size": [side, side]} | (
        {"state": "any"} if _is_mixed(habitat) else {}
    )


def _named(scene: dict[str, Any], seed: int, soup: int) -> dict[str, Any]:
    return {"seed": seed, **scene, "automata": [scene["automata"][0] | {"name": f"soup {soup}"}]}


class OpenSoups:
    def __init__(self, habitat: RuleSpace, settings: Hunt) -> None:
        self._habitat, self._settings, side = habitat, settings, settings.side
        if side * side * len(habitat.stencil) > settings.population:
            raise InputError(
                f"a soup of side {side} has {side * side * len(habitat.stencil):,} cells, "
                f"which is more than the population of {settings.population:,}"
            )
        v, tile, x = np.indices((side, len(habitat.stencil), side)).reshape(3, -1)
        self.cells = np.stack([x - habitat.endless.row_shifts(v), v, tile, 0 * v + 1], axis=1)
        """All that a soup may set."""

    def soup(self, index: int) -> Ints:
        """The cells that `scene` starts with, without the cost of a world."""
        stream = Stream.named(self._settings.seed, f"start/soup {index}")
        cells = self.cells.compress(stream.flips(len(self.cells), self._settings.density), axis=0)
        if not _is_mixed(self._habitat):
            return cells
        cells[:, 3] = stream.branch(-1).choices(len(cells), self._habitat.rule.states)
        return cells[cells[:, 3] > 0]

    def scene(self, index: int, steps: int) -> dict[str, Any]:
        habitat, settings = self._habitat, self._settings
        start = _start(habitat, settings.density, settings.side) | {"at": [0, 0]}
        return _named(habitat.scene({"boundary": "open"}, start, steps), settings.seed, index)


class BoundedSoups:
    def __init__(self, habitat: RuleSpace, settings: Bounded | Census) -> None:
        self._habitat, self._seed = habitat, settings.seed
        self.tiling = {"cells": settings.cells, "boundary": settings.boundary}
        self.land = land = land_of(resolved(habitat.scene(self.tiling, None)))
        if isinstance(land, Grid):
            side, self.area = settings.side, settings.side**2 * land.shape[1]
            if side > min(land.width, land.height):
                raise InputError(
                    f"a soup of side {side} does not fit {land.width} by {land.height} unit cells"
                )
        else:
            side, self.area = round(settings.side * tile_length(land)), settings.side**2
        self._start = _start(habitat, settings.density, max(side, 1))
        self._resolved = resolved(self.scene(0))

    def scene(self, index: int, steps: int = 0, **claims: Any) -> dict[str, Any]:
        scene = self._habitat.scene(self.tiling, self._start, steps, **claims)
        return _named(scene, self._seed, index)

    def world(self, index: int, hardware: Hardware) -> Simulation:
        automaton = replace(self._resolved.automata[0], name=f"soup {index}")
        return Simulation(replace(self._resolved, automata=(automaton,)), hardware)


def _essence(state: State) -> bytes:
    return b"".join(part.tobytes() for part in state.cycle_key)


def period_now(run: Run, state: State, longest: int) -> int | None:
    """After how many generations this very state comes back, by Shanks's baby and giant steps."""
    later, stride, seen, done = state.copied(), math.isqrt(longest - 1) + 1, {}, 0
    while (now := _essence(later)) not in seen:
        if done >= longest + stride:
            return None
        if done < stride:
            seen[now] = done
        steps = 1 if done < stride - 1 else stride
        run(later, steps)
        done += steps
    # A later state may be the one that came back.
    run(later := state.copied(), period := done - seen[now])
    return period if period <= longest and _essence(later) == _essence(state) else None
