"""MAP-Elites (Mouret and Clune, 2015): keep the best record of each niche, and breed from them.

Candidates come in rounds. A round's candidates are bred from the archive as it stood when the
round began. So candidate i depends on the seed and i alone, wherever steps end.
"""

from abc import abstractmethod
from functools import partial
from typing import Annotated

import msgspec

from samebits.exact.streams import Stream
from samebits.models.random_draws import Draws
from samebits.scenes.reading import parsing
from samebits.search.interface import Search, StepResult
from samebits.search.records import Find, SearchRecord
from samebits.search.settings import EvolveSettings, ExploreSettings


class Genome(msgspec.Struct, frozen=True):
    """A candidate: a rule on a tiling, with the seed and density of its soup if it has one."""

    tiling: str
    rule: str
    seed: int = 0
    percent: Annotated[int, msgspec.Meta(ge=0, le=100)] = 0

    @classmethod
    def of(cls, record: SearchRecord) -> Genome:
        """Recover the candidate that gave a record. It is checked, since it may be from a pack."""
        keys = {key: record.facts[key] for key in ("seed", "percent") if key in record.facts}
        return parsing.converted({"tiling": record.tiling, "rule": record.rule, **keys}, cls)


class _Archive(msgspec.Struct):
    """The checkpoint: this round's parents, the best first, and the best find of each niche."""

    parents: list[Genome]
    elites: dict[str, Find]


def _fitness(find: Find) -> tuple[int, int, int]:
    """With equal scores the shorter rule wins, and then the later one, which lets rules drift."""
    return find.record.facts["score"], -len(find.record.rule), find.first


class MapElitesSearch[BreedingSettings: EvolveSettings | ExploreSettings](Search[BreedingSettings]):
    """A search in which each item is a candidate. Its finds are the elites so far."""

    noun = "tries"
    max_elites: int

    @abstractmethod
    def breed(self, draws: Draws, parents: list[Genome]) -> Genome:
        """Make a candidate. The best parent is first, and in the first round there are none."""

    @abstractmethod
    def evaluate(self, genomes: list[Genome]) -> list[SearchRecord]:
        """Run each candidate, and return a record that has the facts `score` and `niche`."""

    def _try(self, parents: list[Genome], items: range) -> list[Find]:
        streams = (Stream.named(self.settings.seed, f"try {index}") for index in items)
        records = self.evaluate([self.breed(Draws(stream), parents) for stream in streams])
        return [Find(record, 1, index) for record, index in zip(records, items, strict=True)]

    def step(self, items: range, checkpoint: bytes) -> StepResult:
        """Try these candidates, which may begin and end in the middle of a round."""
        archive = msgspec.json.decode(checkpoint, type=_Archive) if checkpoint else _Archive([], {})
        size = self.settings.round
        for first in range(items.start // size * size, items.stop, size):
            if first >= items.start:
                archive.parents = [Genome.of(elite.record) for elite in self._best(archive)]
            candidates = range(max(first, items.start), min(first + size, items.stop))
            for find in self.map_threads(partial(self._try, archive.parents), candidates):
                niche = find.record.facts["niche"]
                archive.elites[niche] = max(find, archive.elites.get(niche, find), key=_fitness)
            archive.elites = {elite.record.facts["niche"]: elite for elite in self._best(archive)}
        checkpoint = msgspec.json.encode(archive) if items.stop < self.items else b""
        return StepResult(self._best(archive), items.stop, checkpoint, replaces=True)

    def _best(self, archive: _Archive) -> list[Find]:
        return sorted(archive.elites.values(), key=_fitness, reverse=True)[: self.max_elites]

    def rerun(self, find: Find) -> list[SearchRecord]:
        """Evaluate the find's candidate again, without breeding it."""
        return self.evaluate([Genome.of(find.record)])
