"""The space that a search works in: one rule, on one tiling, with one neighbourhood.

Searches hold live cells in two ways:

    cells     on the unbounded plane: an array of shape (n, 4), with rows of u, v, tile and state,
              where u and v count unit cells
    pattern   on a finite graph: an array of shape (n,) of `cell << 8 | state`, as in
              `graph_stepping`
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from samebits.automata.kernels.sparse import graph_stepping
from samebits.automata.kernels.sparse.block_codegen import Stencil
from samebits.automata.kernels.sparse.sparse_plane import SearchLimits, SparsePlane
from samebits.automata.rules import registry
from samebits.automata.rules.family import Rule
from samebits.automata.rules.forms import Cases, Counts
from samebits.automata.runtime.setup import build_domain
from samebits.automata.scene.automaton_keys import Automaton
from samebits.automata.scene.keys import AutomataScene, Tiling
from samebits.automata.scene.normalise.automata import normalise_automaton
from samebits.automata.tilings.domain import Domain
from samebits.automata.tilings.grid import Grid
from samebits.automata.tilings.periodic.unit_cell import Neighbourhood
from samebits.automata.tilings.registry import APERIODIC_LEVELS, CUSTOM_FAMILY, tiling_id
from samebits.base.arrays import Ints, Ints32
from samebits.base.errors import InputError
from samebits.scenes.reading import parsing
from samebits.scenes.reading.normalise import normalise
from samebits.search.settings import CollideSettings, HuntSettings

Keys = dict[str, Any]
"""A scene, or one of its tables, as plain data."""


def canonical_tiling(name: str) -> str:
    """Return the id of a tiling that is given by any of its names."""
    if (tiling := tiling_id(name)) == CUSTOM_FAMILY:
        raise InputError("a search needs a tiling that `samebits tilings` lists, not a custom one")
    return tiling


def resolve_scene(keys: Keys) -> AutomataScene:
    """Check a scene's keys, and normalise them."""
    return normalise(parsing.converted(keys, AutomataScene), None)


@dataclass(frozen=True)
class RuleSpace:
    """A rule on a tiling. It makes the kernels that run the rule, and the scenes of records."""

    tiling: str
    rule: Rule
    neighbours: Neighbourhood | None
    """None stands for the usual ones of the rule's family."""

    @classmethod
    def of(cls, tiling: str, rule: str, neighbours: Neighbourhood | None = None) -> RuleSpace:
        """Check a tiling and a rule as a user wrote them, and normalise their names."""
        tiling, written = canonical_tiling(tiling), Automaton(rule, neighbours=neighbours)
        automaton = normalise_automaton(written, None, Tiling(tiling), None)
        if (parsed := registry.parse(automaton.rule or "")[1]).short:
            raise InputError("a search takes a rule of one line, not a rule file")
        return cls(tiling, parsed, automaton.neighbours)

    @cached_property
    def neighbourhood(self) -> Neighbourhood:
        """The neighbours that the rule reads, whether they were given or are the usual ones."""
        return self.neighbours or registry.parse(self.rule.notation)[0].neighbourhoods[0]

    @cached_property
    def open_grid(self) -> Grid:
        """The tiling as an unbounded plane. An aperiodic tiling is an `InputError`."""
        if self.tiling in APERIODIC_LEVELS:
            problem = f"{self.tiling} never repeats, and this search needs a periodic tiling"
            raise InputError(f"{problem}. Use bounded, census, mover, evolve or explore instead")
        return Grid(self.tiling, 0, 0, "open")

    @cached_property
    def stencil(self) -> Stencil:
        """For each tile of the unit cell, the offsets of its neighbours."""
        return tuple(map(tuple, self.open_grid.stencil(self.neighbourhood)))

    @cached_property
    def form(self) -> Counts | Cases:
        """The rule's form. One that the sparse kernels cannot run is an `InputError`."""
        form, is_map = self.rule.form, self.rule.notation.startswith("MAP")
        if not (isinstance(form, Counts | Cases) and form.is_local) or is_map:
            needs = "a rule that reads the neighbours alone and has no favoured direction"
            valid = "Life-like, Generations, isotropic, cyclic, WireWorld or a priority table"
            problem = f"this search cannot take {self.rule.label[:80]}"
            raise InputError(f"{problem}. It needs {needs}: {valid}")
        return form

    @cached_property
    def _tables(self) -> graph_stepping.RuleTables:
        return graph_stepping.tabulate_rule(self.form)

    def check_quiescent(self, degrees: set[int]) -> None:
        """Refuse a rule under which empty space changes, for any of these neighbour counts."""
        if any(graph_stepping.next_state(self._tables, 0, np.zeros(n, np.int32)) for n in degrees):
            raise InputError(f"under {self.rule.label} cells come from nothing, so none stay apart")

    def make_graph(self, table: Ints32) -> graph_stepping.Graph:
        """Prepare to run patterns on a table of neighbours. Threads cannot share the result."""
        return graph_stepping.graph_of(self._tables, table)

    def make_plane(self, limits: SearchLimits | HuntSettings | CollideSettings) -> SparsePlane:
        """Prepare to run cells on the unbounded plane. Threads cannot share the result."""
        self.check_quiescent(set(map(len, self.stencil)))
        limits = SearchLimits(limits.generations, limits.population, limits.period)
        return SparsePlane(self.form, self.rule.states, self.stencil, limits)

    def make_domain(self, tiling: Keys) -> Domain:
        """Build the grid or patch that a scene would have, with these keys in [tiling]."""
        return build_domain(resolve_scene(self.scene(tiling, None)))

    def scene(self, tiling: Keys, start: Keys | None, steps: int = 0, **claims: Any) -> Keys:
        """Return the scene that runs `start` for `steps` generations. Empty keys are left out."""
        automaton = {"rule": self.rule.notation, "neighbours": self.neighbours, "start": start}
        keys = {
            "tiling": {"family": self.tiling, **tiling},
            "automata": [{key: value for key, value in automaton.items() if value}],
            "commands": [{"step": steps}] * bool(steps),
            "claims": {key: value for key, value in claims.items() if value is not None},
        }
        return {key: value for key, value in keys.items() if value}

    def open_scene(self, cells: Ints, steps: int = 0, **claims: Any) -> Keys:
        """Return the scene that starts from some cells on the unbounded plane."""
        places = cells[:, : 3 if len(self.stencil) > 1 else 2].copy()
        places[:, 0] += self.open_grid.row_shifts(places[:, 1])
        return self.scene({"boundary": "open"}, _start(places, cells[:, 3]), steps, **claims)

    def pattern_scene(self, tiling: Keys, pattern: Ints, steps: int = 0, **claims: Any) -> Keys:
        """Return the scene that starts from a pattern on a grid or a patch."""
        return self.scene(tiling, _start(pattern[:, None] >> 8, pattern & 255), steps, **claims)


def _start(places: Ints, states: Ints) -> Keys:
    return {"cells": places.tolist()} | ({"state": states.tolist()} if (states != 1).any() else {})


def mark_margin(domain: Domain, rings: Ints32) -> Ints32:
    """Copy the cells' rings, with -1 for those on or next to the boundary, where `travel` stops.

    In that margin, a pattern may no longer behave as it would on the unbounded plane.
    """
    # The extra item takes the writes for missing neighbours, whose index is -1.
    boundary, marked = np.flatnonzero(domain.boundary_mask()), np.append(rings, np.int32(0))
    marked[boundary] = marked[domain.neighbours(boundary, "touch")] = -1
    return marked[:-1]
