"""What searches find."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Annotated, Any

import msgspec
from msgspec import Meta

from samebits.automata.rules import registry
from samebits.automata.tilings.fingerprint import fingerprint
from samebits.automata.tilings.registry import tiling_id
from samebits.base.installation import digest
from samebits.scenes.key_types import Table

Line = Annotated[str, Meta(pattern=r"^[ -~]+\Z")]


class Record(Table, frozen=True):
    """One finding. It is told apart from the others of its job by tiling, rule and name."""

    kind: Line
    """Such as "still", "oscillator", "ship", "highway" or "exploded"."""
    name: Line
    tiling: Line
    rule: Line
    version: int
    """That of the rule's family."""
    geometry: Line
    """The tiling's pin."""
    facts: dict[str, Any]
    """What was measured."""
    scene: dict[str, Any]
    """The keys of a scene that shows it, with claims."""

    @property
    def key(self) -> tuple[str, str, str]:
        return self.tiling, self.rule, self.name

    @property
    def text(self) -> bytes:
        return msgspec.json.encode(self, order="deterministic")

    @property
    def id(self) -> str:
        """The same on every machine."""
        return digest(self.text)

    @property
    def flag(self) -> str | None:
        """How this engine differs from the one that verified it, if it does."""
        if self.geometry != geometry_of(self.tiling):
            return f"the geometry of {self.tiling} has changed"
        family = registry.parse(self.rule)[0]
        if self.version != family.version:
            return (
                f"the family {family.id} was at version {self.version}, and is at {family.version}"
            )
        return None


class Find(Table, frozen=True):
    """A record, how often a job met it, and in which item it first did."""

    record: Record
    count: Annotated[int, Meta(ge=1, lt=1 << 62)]
    first: Annotated[int, Meta(ge=0, lt=1 << 62)]


@lru_cache(maxsize=256)
def geometry_of(tiling: str) -> str:
    return "".join(fingerprint(tiling_id(tiling)))


def record(kind: str, name: str, scene: dict[str, Any], **facts: Any) -> Record:
    tiling, rule = scene["tiling"]["family"], scene["automata"][0]["rule"]
    version = registry.parse(rule)[0].version
    return Record(kind, name, tiling, rule, version, geometry_of(tiling), facts, scene)


def merged(finds: Iterable[Find]) -> list[Find]:
    """One for each record, from finds that are in the order of their items."""
    firsts, counts = dict[object, Find](), dict[object, int]()
    for find in finds:
        firsts.setdefault(key := find.record.key, find)
        counts[key] = counts.get(key, 0) + find.count
    return [Find(find.record, counts[key], find.first) for key, find in firsts.items()]
