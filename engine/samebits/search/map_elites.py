"""Searches that keep the best record of each niche, and breed the next candidates from those.

All the candidates of a round come from the archive as it stood when the round began. So candidate
i depends on the seed and i alone, wherever steps end.
"""

from abc import abstractmethod
from collections.abc import Iterable
from functools import partial
from typing import Annotated

import msgspec

from samebits.exact.streams import Stream
from samebits.models.random_draws import Draws
from samebits.scenes import parsing
from samebits.search.interface import Search, Step
from samebits.search.records import Find, Record
from samebits.search.settings import Evolve, Explore


class Genome(msgspec.Struct, frozen=True):
    tiling: str
    rule: str
    seed: int = 0
    percent: Annotated[int, msgspec.Meta(ge=0, le=100)] = 0
    """The density of its soup."""

    @classmethod
    def of(cls, record: Record) -> "Genome":
        keys = {key: record.facts[key] for key in ("seed", "percent") if key in record.facts}
        return parsing.converted({"tiling": record.tiling, "rule": record.rule, **keys}, cls)


class _Archive(msgspec.Struct):
    parents: list[Genome]
    """The best first."""
    elites: dict[str, Find]


def _worth(find: Find) -> tuple[int, int, int]:
    """Of two that score alike the shorter rule wins, and then the later, which lets them drift."""
    return find.record.facts["score"], -len(find.record.rule), find.first


class Breeding(Search):
    """Its records have the facts `score` and `niche`."""

    noun = "tries"
    settings: Evolve | Explore
    kept: int

    @abstractmethod
    def bred(self, draws: Draws, parents: list[Genome]) -> Genome: ...

    @abstractmethod
    def judged(self, genomes: list[Genome]) -> list[Record]: ...

    def _tried(self, parents: list[Genome], items: range) -> list[Find]:
        streams = (Stream.named(self.settings.seed, f"try {index}") for index in items)
        records = self.judged([self.bred(Draws(stream), parents) for stream in streams])
        return [Find(own, 1, index) for own, index in zip(records, items, strict=True)]

    def step(self, items: range, checkpoint: bytes) -> Step:
        archive = msgspec.json.decode(checkpoint, type=_Archive) if checkpoint else _Archive([], {})
        size = self.settings.round
        for first in range(items.start // size * size, items.stop, size):
            if first >= items.start:
                archive.parents = [Genome.of(own.record) for own in self._best(archive)]
            own = range(max(first, items.start), min(first + size, items.stop))
            for find in self.in_parts(partial(self._tried, archive.parents), own):
                niche = find.record.facts["niche"]
                archive.elites[niche] = max(find, archive.elites.get(niche, find), key=_worth)
            archive.elites = {own.record.facts["niche"]: own for own in self._best(archive)}
        checkpoint = msgspec.json.encode(archive) if items.stop < self.items else b""
        return Step(self._best(archive), items.stop, checkpoint, replaces=True)

    def _best(self, archive: _Archive) -> list[Find]:
        return sorted(archive.elites.values(), key=_worth, reverse=True)[: self.kept]

    def again(self, find: Find) -> Iterable[Record]:
        return self.judged([Genome.of(find.record)])
