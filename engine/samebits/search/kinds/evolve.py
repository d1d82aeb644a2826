"""A genetic search for priority tables that have gliders, after Edmond (arXiv:2609.22579).

A table is a list of rows such as "0|n1>=2&n2=0->1": a state, conditions on how many neighbours are
in some states, and the next state. It is run from a few starts of two cells, and scores by how far
the best of them travels while staying small. A niche is a distance and a peak population.
"""

import re
from itertools import product

import numpy as np

from samebits.automata.kernels.sparse.graph_stepping import rings_from, travel
from samebits.automata.scene.normalise.starts import check_state
from samebits.automata.tilings.domain import central_cell, neighbour_table
from samebits.base.errors import InputError
from samebits.models.random_draws import Draws
from samebits.search.map_elites import Genome, MapElitesSearch
from samebits.search.records import SearchRecord, make_record
from samebits.search.rule_space import RuleSpace, mark_margin
from samebits.search.settings import EvolveSettings

_MAX_ROWS = 8
_START_SIDES = 3
"""A start is the middle tile and one edge neighbour. This many of its neighbours are tried."""
_HANDICAP = 8
"""Added to the peak population, so that a few cells more or less count for little."""


class EvolveSearch(MapElitesSearch[EvolveSettings]):
    """Each item is a priority table. The order of the random draws is part of the result."""

    def __init__(self, settings: EvolveSettings) -> None:
        space = self.init_rule_space(settings, "Priority 2: 1->1")  # Any table of the family.
        self.items, self.max_elites = settings.tries, settings.kept
        domain = space.make_domain({"cells": settings.cells})
        middle = np.array([central_cell(domain)])
        self._table = neighbour_table(domain, space.neighbourhood)
        self._rings = mark_margin(domain, rings_from(neighbour_table(domain, "touch"), middle))
        sides = [cell for cell in domain.neighbours(middle, "edge")[0, :_START_SIDES] if cell >= 0]
        if self._rings[[*middle, *sides]].min() < 0:
            raise InputError(f"{settings.cells} cells of {space.tiling} leave no room to travel")
        seconds = product(map(int, sides), range(1, settings.states))
        self._starts = [np.sort([middle[0] << 8 | 1, cell << 8 | state]) for cell, state in seconds]

    def _draw_condition(self, draws: Draws) -> str:
        state, test = draws.integer(self.settings.states), draws.choice((">=", ">=", "<=", "="))
        return f"n{state}{test}{draws.integer(1, 4 if state else self._table.shape[1])}"

    def _draw_row(self, draws: Draws, state: int) -> str:
        """Draw a row for cells in `state`. A row for empty cells needs a live neighbour."""
        states = self.settings.states
        conditions = [self._draw_condition(draws) for _ in range(draws.integer(3 if state else 2))]
        live_neighbour = f"n{draws.integer(1, states)}>={draws.integer(1, 3)}"
        tests = "&".join(conditions if state else [*conditions, live_neighbour])
        return f"{state}{'|' if tests else ''}{tests}->{draws.integer(0 if state else 1, states)}"

    def _mutate(self, draws: Draws, rows: list[str]) -> None:
        """Insert, delete or replace a row, or change its next state or conditions, in place."""
        row, states = rows[at := draws.integer(len(rows))], self.settings.states
        match draws.integer(6):
            case 0:
                rows.insert(at, self._draw_row(draws, draws.integer(states)))
            case 1 if len(rows) > 1:
                del rows[at]
            case 2:
                rows[at] = f"{row.partition('->')[0]}->{draws.integer(states)}"
            case 3 if row.count("n") < 3:
                separator = "&" if "|" in row else "|"
                rows[at] = row.replace("->", f"{separator}{self._draw_condition(draws)}->")
            case 4 if "n" in row:
                old = draws.choice(re.findall(r"n\d+\D+\d+", row))
                rows[at] = re.sub(f"{old}(?!\\d)", self._draw_condition(draws), row)
            case _:
                rows[at] = self._draw_row(draws, int(re.split(r"\D", row)[0]))

    def breed(self, draws: Draws, parents: list[Genome]) -> Genome:
        """Mutate a parent, or a crossover of two. One time in five, draw a new table instead."""

        def tournament() -> list[str]:
            parent = parents[min(draws.integer(len(parents)), draws.integer(len(parents)))]
            return list(parent.rule.partition(": ")[2].split("; "))

        if not parents or draws.integer(5) == 0:
            rows = [self._draw_row(draws, state) for state in (0, *range(self.settings.states))]
        else:
            rows = tournament()
            if draws.integer(4) == 0:
                other = tournament()
                rows = rows[: draws.integer(len(rows))] + other[draws.integer(len(other)) :]
            for _ in range(draws.integer(1, 4)):
                self._mutate(draws, rows)
        # Drop rows for empty cells that need no live neighbour, since they would fill the world.
        rows = [row for row in rows if re.match(r"[1-9]|.*n[1-9]\d*>?=[1-9]", row)] or ["1->0"]
        table = "; ".join(rows[:_MAX_ROWS])
        return Genome(self.settings.tiling, f"Priority {self.settings.states}: {table}")

    def evaluate(self, genomes: list[Genome]) -> list[SearchRecord]:
        """Run each table from every start, and record its best start."""
        return [self._evaluate_table(genome.rule) for genome in genomes]

    def _evaluate_table(self, rule: str) -> SearchRecord:
        settings = self.settings
        space = RuleSpace.of(settings.tiling, rule, settings.neighbours)
        check_state(settings.states - 1, space.rule)
        graph, limits = space.make_graph(self._table), (settings.generations, settings.population)
        trips = [travel(graph, self._rings, start, *limits) for start in self._starts]
        scores = [1000 * trip.furthest // (trip.peak + _HANDICAP) for trip in trips]
        best = scores.index(max(scores))
        trip, start = trips[best], self._starts[best]
        claims = {"population": len(trip.pattern), "never_reaches_edge": True}
        scene = space.pattern_scene({"cells": settings.cells}, start, trip.generations, **claims)
        facts = {"score": scores[best], "rings": trip.furthest, "peak": trip.peak}
        niche = f"{trip.furthest} {trip.peak}"
        return make_record("traveller", space.rule.notation, scene, **facts, niche=niche)
