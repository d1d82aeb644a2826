"""A rule on a tiling, as searches take them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Protocol, TypeVar

import msgspec
import numpy as np

from samebits.automata.kernels.sparse import graph_stepping
from samebits.automata.kernels.sparse.block_codegen import Stencil
from samebits.automata.kernels.sparse.sparse_plane import SearchLimits, SparsePlane
from samebits.automata.rules import registry
from samebits.automata.rules.family import Rule
from samebits.automata.rules.forms import Cases, Counts
from samebits.automata.scene.automaton_keys import Automaton
from samebits.automata.scene.keys import AutomataScene, Tiling
from samebits.automata.scene.normalise.automata import settle_automaton
from samebits.automata.tilings.grid import Grid
from samebits.automata.tilings.periodic.unit_cell import Neighbourhood
from samebits.automata.tilings.registry import APERIODIC_LEVELS, CUSTOM_FAMILY, tiling_id
from samebits.base.arrays import Ints, Ints32
from samebits.base.errors import InputError
from samebits.scenes import parsing
from samebits.scenes.normalise import normalise

S = TypeVar("S", bound=msgspec.Struct)


class _Limited(Protocol):
    @property
    def generations(self) -> int: ...
    @property
    def population(self) -> int: ...
    @property
    def period(self) -> int: ...


def tiling_named(name: str) -> str:
    if (found := tiling_id(name)) == CUSTOM_FAMILY:
        raise InputError("a search needs a tiling that has a name")
    return found


def resolved(keys: dict[str, Any]) -> AutomataScene:
    return normalise(parsing.converted(keys, AutomataScene), None)


@dataclass(frozen=True)
class RuleSpace:
    tiling: str
    rule: Rule
    neighbours: Neighbourhood | None
    """None for the family's usual ones."""

    @classmethod
    def of(cls, tiling: str, rule: str, neighbours: Neighbourhood | None = None) -> "RuleSpace":
        tiling, written = tiling_named(tiling), Automaton(rule, neighbours=neighbours)
        automaton = settle_automaton(written, None, Tiling(tiling), None)
        if (own := registry.parse(automaton.rule or "")[1]).short:
            raise InputError("a search takes a rule of one line, not a rule file")
        return cls(tiling, own, automaton.neighbours)

    @property
    def uses(self) -> list[tuple[str, str]]:
        return [(self.tiling, self.rule.notation)]

    def spelled(self, settings: S) -> S:
        own = {"tiling": self.tiling, "rule": self.rule.notation, "neighbours": self.neighbours}
        keys = {key: value for key, value in own.items() if hasattr(settings, key)}
        return msgspec.structs.replace(settings, **keys)

    @cached_property
    def kind(self) -> Neighbourhood:
        return self.neighbours or registry.parse(self.rule.notation)[0].neighbourhoods[0]

    @cached_property
    def endless(self) -> Grid:
        if self.tiling in APERIODIC_LEVELS:
            raise InputError(
                f"{self.tiling} never repeats, and this search needs a periodic tiling. "
                "These take it: bounded, census, mover, evolve, explore"
            )
        return Grid(self.tiling, 0, 0, "open")

    @cached_property
    def stencil(self) -> Stencil:
        return tuple(map(tuple, self.endless.stencil(self.kind)))

    @cached_property
    def form(self) -> Counts | Cases:
        form = self.rule.form
        is_map = self.rule.notation.startswith("MAP")
        if not (isinstance(form, Counts | Cases) and form.is_local) or is_map:
            raise InputError(
                f"this search cannot take {self.rule.label[:80]}. It needs a rule that reads the "
                "neighbours alone and has no favoured direction: Life-like, Generations, "
                "isotropic, cyclic, WireWorld or a priority table"
            )
        return form

    @cached_property
    def logic(self) -> graph_stepping.RuleTables:
        return graph_stepping.tabulate_rule(self.form)

    def check_quiet(self, degrees: set[int]) -> None:
        if any(graph_stepping.next_state(self.logic, 0, np.zeros(n, np.int32)) for n in degrees):
            raise InputError(f"under {self.rule.label} cells come from nothing, so none stay apart")

    def graph(self, table: Ints32) -> graph_stepping.Graph:
        return graph_stepping.graph_of(self.logic, table)

    def plane(self, limits: _Limited) -> SparsePlane:
        self.check_quiet(set(map(len, self.stencil)))
        own = SearchLimits(limits.generations, limits.population, limits.period)
        return SparsePlane(self.form, self.rule.states, self.stencil, own)

    def scene(
        self, tiling: dict[str, Any], start: Any, steps: int = 0, **claims: Any
    ) -> dict[str, Any]:
        automaton = {"rule": self.rule.notation, "neighbours": self.neighbours, "start": start}
        keys = {
            "tiling": {"family": self.tiling, **tiling},
            "automata": [{key: value for key, value in automaton.items() if value}],
            "commands": [{"step": steps}] * bool(steps),
            "claims": {key: value for key, value in claims.items() if value is not None},
        }
        return {key: value for key, value in keys.items() if value}

    def open_scene(self, cells: Ints, steps: int = 0, **claims: Any) -> dict[str, Any]:
        """From rows of u, v, tile and state."""
        places = cells[:, : 2 + (len(self.stencil) > 1)].copy()
        places[:, 0] += self.endless.row_shifts(places[:, 1])
        return self.scene({"boundary": "open"}, start_of(places, cells[:, 3]), steps, **claims)


def start_of(places: Ints, states: Ints) -> dict[str, Any]:
    own = {"state": states.tolist()} if (states != 1).any() else {}
    return {"cells": places.tolist(), **own}


def start_on_graph(pattern: Ints) -> dict[str, Any]:
    return start_of(pattern[:, None] >> 8, pattern & 255)
