"""What searches find: records, and how often a job met each. Both are stored formats.

A tiling's geometry pin is a hash of its coordinates and neighbour lists.
"""

from functools import lru_cache
from typing import Annotated, Any

import msgspec

from samebits.automata.rules import registry
from samebits.automata.tilings.fingerprint import fingerprint
from samebits.automata.tilings.registry import tiling_id
from samebits.base.installation import digest
from samebits.scenes.key_types import Table

Printable = Annotated[str, msgspec.Meta(pattern=r"^[ -~]+\Z")]
"""One line of printable ASCII, which is safe to show even if it came from a stranger's pack."""
ItemNumber = Annotated[int, msgspec.Meta(ge=0, lt=1 << 62)]


class SearchRecord(Table, frozen=True):
    """One thing that a search found, such as an object, a highway or the fate of a rule."""

    kind: Printable
    """Such as "still", "oscillator", "ship", "highway" or "exploded"."""
    name: Printable
    tiling: Printable
    rule: Printable
    version: int
    """The version of the rule's family."""
    geometry: Printable
    """The tiling's geometry pin."""
    facts: dict[str, Any]
    """What was measured."""
    scene: dict[str, Any]
    """The keys of a scene that shows the finding, with claims."""

    @property
    def key(self) -> tuple[str, str, str]:
        """What tells this record from the others of its job."""
        return self.tiling, self.rule, self.name

    @property
    def json(self) -> bytes:
        """The record as it is stored: JSON, with the keys of its dicts sorted."""
        return msgspec.json.encode(self, order="deterministic")

    @property
    def id(self) -> str:
        """A digest of the record's contents, which is the same on every machine."""
        return digest(self.json)

    @property
    def flag(self) -> str | None:
        """How this engine differs from the one that made the record, or None if it does not."""
        if self.geometry != geometry_pin(self.tiling):
            return f"the geometry of {self.tiling} has changed"
        family = registry.parse(self.rule)[0]
        if self.version != family.version:
            return f"the family {family.id} went from version {self.version} to {family.version}"
        return None


class Find(Table, frozen=True):
    """A record, with the first item of a job that gave it and how often the job met it."""

    record: SearchRecord
    count: Annotated[int, msgspec.Meta(ge=1, lt=1 << 62)]
    first: ItemNumber


@lru_cache(maxsize=256)
def geometry_pin(tiling: str) -> str:
    """Return the hash of a tiling's geometry, as this engine builds it."""
    return "".join(fingerprint(tiling_id(tiling)))


def make_record(kind: str, name: str, scene: dict[str, Any], **facts: Any) -> SearchRecord:
    """Make a record with the tiling and rule of `scene`, and this engine's versions of them."""
    tiling, rule = scene["tiling"]["family"], scene["automata"][0]["rule"]
    version = registry.parse(rule)[0].version
    return SearchRecord(kind, name, tiling, rule, version, geometry_pin(tiling), facts, scene)


def make_find(item: int, kind: str, name: str, scene: dict[str, Any], **facts: Any) -> Find:
    """Make a record that was met once, in `item`."""
    return Find(make_record(kind, name, scene, **facts), count=1, first=item)


def merge_finds(finds: list[Find]) -> list[Find]:
    """Add up the counts of each record. The finds of a record must be in the order of items."""
    firsts, counts = dict[object, Find](), dict[object, int]()
    for find in finds:
        firsts.setdefault(key := find.record.key, find)
        counts[key] = counts.get(key, 0) + find.count
    return [Find(find.record, counts[key], find.first) for key, find in firsts.items()]
