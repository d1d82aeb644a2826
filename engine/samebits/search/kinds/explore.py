"""MAP-Elites (Mouret and Clune, 2015) over tiling, Life-like or Generations rule, and soup.

A niche is a tiling and a tenth each of density and activity. The score is how much more often an
active cell's neighbours are active than chance would have it, so structure beats noise.
"""

import re
from typing import Any

from msgspec.structs import replace

from samebits.automata.runtime.backends.bounded import Hardware
from samebits.automata.runtime.batches import step_together
from samebits.automata.runtime.setup import land_of
from samebits.automata.runtime.simulation import Simulation
from samebits.automata.runtime.state import State
from samebits.automata.tilings.domain import neighbour_table
from samebits.automata.tilings.registry import APERIODIC_LEVELS
from samebits.base.errors import InputError
from samebits.models.random_draws import Draws
from samebits.search.map_elites import Breeding, Genome
from samebits.search.records import Record, record
from samebits.search.rule_space import RuleSpace, resolved, tiling_named
from samebits.search.settings import Explore

_LAG = 12
"""A cell is active if it is not as it was so long before, which leaves out small oscillators."""
_MOST_STATES = 6
_CELLS_AT_ONCE = 1 << 22


def _counts(text: str) -> set[int]:
    return set(map(int, re.findall(r"\d+" if "," in text else r"\d", text)))


class Exploring(Breeding):
    settings: Explore
    kept = 1 << 20

    def __init__(self, settings: Explore) -> None:
        tilings = tuple(dict.fromkeys(map(tiling_named, settings.tilings)))
        self.settings, self.items = replace(settings, tilings=tilings), settings.tries
        self.uses = [(own, rule) for own in tilings for rule in ("B3/S23", "B2/S/C3")]
        lands = (land_of(resolved(self._scene(Genome(own, "B3/S23")))) for own in tilings)
        self._tables = {land.family: neighbour_table(land, "touch") for land in lands}
        self._degrees = {own: int((table >= 0).sum(1).max()) for own, table in self._tables.items()}

    def _scene(self, genome: Genome, steps: int = 0, **claims: Any) -> dict[str, Any]:
        tiling = {
            "cells": self.settings.cells,
            "boundary": "dead" if genome.tiling in APERIODIC_LEVELS else "wrap",
        }
        habitat, start = RuleSpace.of(genome.tiling, genome.rule), {"random": genome.percent / 100}
        return {"seed": genome.seed, **habitat.scene(tiling, start, steps, **claims)}

    def bred(self, draws: Draws, parents: list[Genome]) -> Genome:
        tiling, seed = draws.choice(self.settings.tilings), draws.integer(1_000_000)
        percent, states = draws.integer(10, 61), draws.choice((2, 2, 2, 3, 4, _MOST_STATES))
        born, stay, flips = set[int](), set[int](), draws.integer(2, 9)
        if parents and draws.integer(8):
            parent, flips = draws.choice(parents), draws.integer(1, 3)
            own = re.fullmatch(r"B(.*)/S([^/]*)(?:/C(.*))?", parent.rule)
            assert own is not None
            born, stay = _counts(own[1]), _counts(own[2])
            tiling = parent.tiling if draws.integer(4) else tiling
            percent = parent.percent if draws.integer(4) else percent
            states = int(own[3] or 2) if draws.integer(4) else states
        counts = range(self._degrees[tiling] + 1)
        for _ in range(flips):
            draws.choice((born, stay)).symmetric_difference_update({draws.choice(counts)})
        b, s = (
            "".join(f"{n}," for n in counts[first:] if n in own)
            for first, own in ((1, born), (0, stay))
        )
        return Genome(tiling, f"B{b}/S{s}/C{states}", seed, percent)

    def judged(self, genomes: list[Genome]) -> list[Record]:
        if any(own.tiling not in self._tables for own in genomes):
            raise InputError("its tiling is not one of the search's")
        hardware, at_once, found = (
            Hardware(1, self.hardware.gpu),
            _CELLS_AT_ONCE // self.settings.cells,
            list[Record](),
        )
        for first in range(0, len(genomes), at_once):
            batch = genomes[first : first + at_once]
            worlds = [Simulation(resolved(self._scene(own)), hardware) for own in batch]
            step_together(worlds, self.settings.generations)
            befores = [world.state for world in worlds]
            step_together(worlds, _LAG)
            found += map(self._measured, batch, befores, (world.state for world in worlds))
        return found

    def _measured(self, genome: Genome, before: State, after: State) -> Record:
        active, table = before.fields[0].cells != after.fields[0].cells, self._tables[genome.tiling]
        cells, count, around = len(active), int(active.sum()), table[active]
        together, pairs = int(active[around[around >= 0]].sum()), int((around >= 0).sum())
        score = 1000 * together // max(pairs, 1) - 1000 * count // cells
        density, activity = (min(100 * n // cells, 99) for n in (before.population, count))
        scene = self._scene(genome, self.settings.generations, population=before.population)
        name = f"{scene['automata'][0]['rule']} at {genome.percent}% from seed {genome.seed}"
        facts = {"score": score, "density": density, "activity": activity}
        niche = f"{genome.tiling} {density // 10} {activity // 10}"
        return record(
            "elite", name, scene, **facts, niche=niche, seed=genome.seed, percent=genome.percent
        )


SEARCH = Exploring
