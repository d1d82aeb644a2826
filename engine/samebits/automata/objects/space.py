"""The space that objects live in: one rule, on one tiling, with one neighbourhood.

Live cells are held in two ways:

    cells     on the unbounded plane: an array of shape (n, 4), with rows of u, v, tile and state,
              where u and v count unit cells
    pattern   on a finite graph: an array of shape (n,) of `cell << 8 | state`, as in
              `graph_stepping`
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np

from samebits.automata.kernels.sparse import graph_stepping
from samebits.automata.kernels.sparse.sparse_plane import SearchLimits, SparsePlane
from samebits.automata.kernels.stencil_networks import Stencil
from samebits.automata.rules import registry
from samebits.automata.rules.families import history
from samebits.automata.rules.family import Rule
from samebits.automata.rules.forms import Cases, Counts
from samebits.automata.tilings.grid import Grid
from samebits.automata.tilings.periodic.unit_cell import Neighbourhood, stencil_reach
from samebits.automata.tilings.registry import APERIODIC_LEVELS, NO_OPTIONS, TilingOptions
from samebits.base.arrays import Ints32
from samebits.base.errors import InputError


class Limits(Protocol):
    """Anything with the fields of `SearchLimits`, such as a hunt's settings."""

    @property
    def generations(self) -> int: ...
    @property
    def population(self) -> int: ...
    @property
    def period(self) -> int: ...


@dataclass(frozen=True)
class ObjectSpace:
    """A rule on a tiling. It makes the kernels that run a few live cells under that rule."""

    tiling: str
    rule: Rule
    neighbours: Neighbourhood | None
    """None stands for the usual ones of the rule's family."""
    options: TilingOptions = NO_OPTIONS

    @cached_property
    def family(self) -> str:
        """The id of the rule's family."""
        return registry.parse(self.rule.notation)[0].id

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
        return Grid(self.tiling, 0, 0, "open", self.options)

    @cached_property
    def stencil(self) -> Stencil:
        """For each tile of the unit cell, the offsets of its neighbours."""
        return tuple(map(tuple, self.open_grid.stencil(self.neighbourhood)))

    @cached_property
    def reach(self) -> int:
        """The most unit cells that a neighbour is away, along u or v."""
        return max(stencil_reach(self.stencil))

    @cached_property
    def form(self) -> Counts | Cases:
        """The rule's form. One that the sparse kernels cannot run is an `InputError`."""
        form, is_map = self.rule.form, self.rule.notation.startswith("MAP")
        if not (isinstance(form, Counts | Cases) and form.is_local) or is_map:
            needs = "a rule that reads the neighbours alone and has no favoured direction"
            valid = "Life-like, Generations, isotropic, cyclic, WireWorld or a priority table"
            problem = f"the search for objects cannot take {self.rule.description}"
            raise InputError(f"{problem}. It needs {needs}: {valid}")
        if base := history.base_of(self.rule):
            problem = f"under {self.rule.label} a search would take dead cells' marks for objects"
            raise InputError(f"{problem}. Give {base.notation}, which its live cells follow")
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

    def make_plane(self, limits: Limits) -> SparsePlane:
        """Prepare to run cells on the unbounded plane. Threads cannot share the result."""
        self.check_quiescent(set(map(len, self.stencil)))
        limits = SearchLimits(limits.generations, limits.population, limits.period)
        return SparsePlane(self.form, self.rule.states, self.stencil, limits)
