"""A genetic search of priority tables, after Edmond (arXiv:2609.22579)."""

import re
from itertools import product

import numpy as np

from samebits.automata.kernels.sparse.graph_stepping import rings_from, travel
from samebits.automata.runtime.setup import land_of
from samebits.automata.scene.normalise.starts import check_state
from samebits.automata.tilings.domain import central_cell, neighbour_table
from samebits.base.errors import InputError
from samebits.models.random_draws import Draws
from samebits.search.map_elites import Breeding, Genome
from samebits.search.margins import safe_rings
from samebits.search.records import Record, record
from samebits.search.rule_space import RuleSpace, resolved, start_on_graph
from samebits.search.settings import Evolve

_MOST_ROWS = 8
_SIDES = 3
"""Each table starts from the middle tile and each of so many of its edge neighbours."""
_HANDICAP = 8
"""Added to the largest population, so that a few cells more or less count for little."""


class Evolving(Breeding):
    settings: Evolve

    def __init__(self, settings: Evolve) -> None:
        habitat = RuleSpace.of(settings.tiling, "Priority 2: 1->1", settings.neighbours)
        self.settings, self.uses = habitat.spelled(settings), habitat.uses
        self.items, self.kept = settings.tries, settings.kept
        land = land_of(resolved(habitat.scene({"cells": settings.cells}, None)))
        middle, self._table = np.array([central_cell(land)]), neighbour_table(land, habitat.kind)
        self._rings = safe_rings(land, rings_from(neighbour_table(land, "touch"), middle))
        others = [own for own in land.neighbours(middle, "edge")[0, :_SIDES].tolist() if own >= 0]
        if self._rings[[*middle, *others]].min() < 0:
            raise InputError(f"{settings.cells} cells of {habitat.tiling} leave no room to travel")
        self._starts = [
            np.sort([middle[0] << 8 | 1, other << 8 | state])
            for other, state in product(others, range(1, settings.states))
        ]

    def _need(self, draws: Draws) -> str:
        state, test = draws.integer(self.settings.states), draws.choice((">=", ">=", "<=", "="))
        return f"n{state}{test}{draws.integer(1, 4 if state else self._table.shape[1])}"

    def _row(self, draws: Draws, own: int) -> str:
        states = self.settings.states
        needs = [self._need(draws) for _ in range(draws.integer(2 + bool(own)))]
        needs += [f"n{draws.integer(1, states)}>={draws.integer(1, 3)}"] * (not own)
        return f"{own}{'|' * bool(needs)}{'&'.join(needs)}->{draws.integer(not own, states)}"

    def _mutated(self, draws: Draws, rows: list[str]) -> list[str]:
        at, states, rows = draws.integer(len(rows)), self.settings.states, rows.copy()
        match draws.integer(6):
            case 0:
                rows.insert(at, self._row(draws, draws.integer(states)))
            case 1 if len(rows) > 1:
                del rows[at]
            case 2:
                rows[at] = f"{rows[at].partition('->')[0]}->{draws.integer(states)}"
            case 3 if rows[at].count("n") < 3:
                rows[at] = rows[at].replace("->", f"{'|&'['|' in rows[at]]}{self._need(draws)}->")
            case 4 if "n" in rows[at]:
                old = draws.choice(re.findall(r"n\d+\D+\d+", rows[at]))
                rows[at] = re.sub(f"{old}(?!\\d)", self._need(draws), rows[at])
            case _:
                rows[at] = self._row(draws, int(re.split(r"\D", rows[at])[0]))
        return rows

    def bred(self, draws: Draws, parents: list[Genome]) -> Genome:
        def chosen() -> list[str]:
            parent = parents[min(draws.integer(len(parents)), draws.integer(len(parents)))]
            return list(parent.rule.partition(": ")[2].split("; "))

        if not parents or draws.integer(5) == 0:
            rows = [self._row(draws, own) for own in (0, *range(self.settings.states))]
        else:
            rows = chosen()
            if draws.integer(4) == 0:
                other = chosen()
                rows = rows[: draws.integer(len(rows))] + other[draws.integer(len(other)) :]
            for _ in range(draws.integer(1, 4)):
                rows = self._mutated(draws, rows)
        # A cell must not come from nothing.
        rows = [row for row in rows if re.match(r"[1-9]|.*n[1-9]\d*>?=[1-9]", row)] or ["1->0"]
        return Genome(
            self.settings.tiling, f"Priority {self.settings.states}: {'; '.join(rows[:_MOST_ROWS])}"
        )

    def judged(self, genomes: list[Genome]) -> list[Record]:
        return [self._judged(genome.rule) for genome in genomes]

    def _judged(self, rule: str) -> Record:
        settings = self.settings
        habitat = RuleSpace.of(settings.tiling, rule, settings.neighbours)
        check_state(settings.states - 1, habitat.rule)
        graph, limits = habitat.graph(self._table), (settings.generations, settings.population)
        trips = [travel(graph, self._rings, start, *limits) for start in self._starts]
        scores = [1000 * trip.furthest // (trip.peak + _HANDICAP) for trip in trips]
        best = scores.index(max(scores))
        trip, start = trips[best], start_on_graph(self._starts[best])
        claims = {"population": len(trip.pattern), "never_reaches_edge": True}
        scene = habitat.scene({"cells": settings.cells}, start, trip.generations, **claims)
        facts = {"score": scores[best], "rings": trip.furthest, "peak": trip.peak}
        niche = f"{trip.furthest} {trip.peak}"
        return record("traveller", habitat.rule.notation, scene, **facts, niche=niche)


SEARCH = Evolving
