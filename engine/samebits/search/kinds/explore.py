"""MAP-Elites over tilings, Life-like and Generations rules, and soups.

A niche is a tiling, with a tenth of the range of density and a tenth of that of activity. The score
is how much more often than by chance an active cell's neighbours are active, in thousandths, so
structure beats noise.
"""

import re
from typing import Any

from msgspec.structs import replace

from samebits.automata.runtime.backends.bounded import Hardware
from samebits.automata.runtime.batches import step_together
from samebits.automata.runtime.simulation import Simulation
from samebits.automata.runtime.state import WorldState
from samebits.automata.tilings.domain import neighbour_table
from samebits.automata.tilings.registry import APERIODIC_LEVELS
from samebits.base.errors import InputError
from samebits.models.random_draws import Draws
from samebits.search.map_elites import Genome, MapElitesSearch
from samebits.search.records import SearchRecord, make_record
from samebits.search.rule_space import Keys, RuleSpace, canonical_tiling, resolve_scene
from samebits.search.settings import ExploreSettings

_LAG = 12
"""A cell is active if it differs from this many generations ago. That ignores short periods."""
_CELLS_AT_ONCE = 1 << 22


def _parse_counts(text: str) -> set[int]:
    """Read the counts after B or S, which are single digits unless commas separate them."""
    return set(map(int, re.findall(r"\d+" if "," in text else r"\d", text)))


class ExploreSearch(MapElitesSearch[ExploreSettings]):
    """Each item is a tiling, rule and soup. The order of the random draws is part of the result."""

    max_elites = 1 << 20

    def __init__(self, settings: ExploreSettings) -> None:
        tilings = tuple(dict.fromkeys(map(canonical_tiling, settings.tilings)))
        self.settings, self.items = replace(settings, tilings=tilings), settings.tries
        self.uses = [(tiling, rule) for tiling in tilings for rule in ("B3/S23", "B2/S/C3")]
        domains = (RuleSpace.of(t, "B3/S23").make_domain(self._tiling_keys(t)) for t in tilings)
        self._tables = {domain.family: neighbour_table(domain, "touch") for domain in domains}
        self._degrees = {t: int((table >= 0).sum(1).max()) for t, table in self._tables.items()}

    def _tiling_keys(self, tiling: str) -> Keys:
        boundary = "dead" if tiling in APERIODIC_LEVELS else "wrap"
        return {"cells": self.settings.cells, "boundary": boundary}

    def _scene(self, genome: Genome, steps: int = 0, **claims: Any) -> Keys:
        space, start = RuleSpace.of(genome.tiling, genome.rule), {"random": genome.percent / 100}
        scene = space.scene(self._tiling_keys(genome.tiling), start, steps, **claims)
        return {"seed": genome.seed, **scene}

    def breed(self, draws: Draws, parents: list[Genome]) -> Genome:
        """Flip a few of a parent's birth and survival counts. One time in eight, start afresh."""
        tiling, seed = draws.choice(self.settings.tilings), draws.integer(1_000_000)
        percent, states = draws.integer(10, 61), draws.choice((2, 2, 2, 3, 4, 6))
        birth, survival, flips = set[int](), set[int](), draws.integer(2, 9)
        if parents and draws.integer(8):
            parent, flips = draws.choice(parents), draws.integer(1, 3)
            parts = re.fullmatch(r"B(.*)/S([^/]*)(?:/C(.*))?", parent.rule)
            assert parts is not None
            birth, survival = _parse_counts(parts[1]), _parse_counts(parts[2])
            tiling = parent.tiling if draws.integer(4) else tiling
            percent = parent.percent if draws.integer(4) else percent
            states = int(parts[3] or 2) if draws.integer(4) else states
        counts = range(self._degrees[tiling] + 1)
        for _ in range(flips):
            draws.choice((birth, survival)).symmetric_difference_update({draws.choice(counts)})
        b = "".join(f"{n}," for n in counts[1:] if n in birth)
        s = "".join(f"{n}," for n in counts if n in survival)
        return Genome(tiling, f"B{b}/S{s}/C{states}", seed, percent)

    def evaluate(self, genomes: list[Genome]) -> list[SearchRecord]:
        """Run the candidates in batches, which a GPU takes together, and measure each."""
        if any(genome.tiling not in self._tables for genome in genomes):
            raise InputError("a candidate's tiling is not one of the search's")
        hardware, at_once = Hardware(1, self.hardware.gpu), _CELLS_AT_ONCE // self.settings.cells
        records: list[SearchRecord] = []
        for first in range(0, len(genomes), at_once):
            batch = genomes[first : first + at_once]
            worlds = [Simulation(resolve_scene(self._scene(genome)), hardware) for genome in batch]
            step_together(worlds, self.settings.generations)
            earlier = [world.state for world in worlds]
            step_together(worlds, _LAG)
            records += map(
                self._measure, batch, earlier, (world.state for world in worlds), strict=True
            )
        return records

    def _measure(self, genome: Genome, before: WorldState, after: WorldState) -> SearchRecord:
        active, table = before.fields[0].cells != after.fields[0].cells, self._tables[genome.tiling]
        cells, active_cells, neighbours = len(active), int(active.sum()), table[active]
        is_pair_active = active[neighbours[neighbours >= 0]]
        by_chance = 1000 * active_cells // cells
        score = 1000 * int(is_pair_active.sum()) // max(len(is_pair_active), 1) - by_chance
        density, activity = (min(100 * n // cells, 99) for n in (before.population, active_cells))
        scene = self._scene(genome, self.settings.generations, population=before.population)
        name = f"{scene['automata'][0]['rule']} at {genome.percent}% from seed {genome.seed}"
        niche = f"{genome.tiling} {density // 10} {activity // 10}"
        facts = {"score": score, "density": density, "activity": activity, "niche": niche}
        return make_record("elite", name, scene, **facts, seed=genome.seed, percent=genome.percent)
