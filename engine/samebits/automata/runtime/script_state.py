"""How far a world's script and reseed policies have got."""

import hashlib
import json
from dataclasses import dataclass
from typing import NamedTuple

from samebits.automata.scene.automaton_keys import Reseed, Script, Stage, Trigger
from samebits.scenes.key_types import plain


class Watch(NamedTuple):
    """What a trigger remembers."""

    age: int = 0
    """The generations since it started, if it counts them."""
    recent: tuple[bytes, ...] = ()
    """Digests of the last states, if it looks for a repeat."""
    fired: int = 0
    """How often, for a reseed policy."""


@dataclass
class Progress:
    """`watches` has one for each policy and then one for the script."""

    script: Script | None
    policies: tuple[Reseed, ...]
    watches: tuple[Watch, ...]
    stage_number: int = 0

    @property
    def stage(self) -> Stage:
        stages = self.script.stages if self.script else (Stage(),)
        return stages[self.stage_number] if self.stage_number < len(stages) else Stage(run=())

    @property
    def triggers(self) -> list[Trigger]:
        """One for each watch."""
        last = [self.stage.until or Trigger()] if self.script else []
        return [*(policy.when for policy in self.policies), *last]

    def runs(self, number: int) -> bool:
        return self.stage.run is None or number in self.stage.run

    def is_like(self, other: "Progress") -> bool:
        return (self.stage_number, self.watches) == (other.stage_number, other.watches)

    def lines(self, numbers: list[int], seed: int) -> list[str]:
        """Its part of the header of the state hash. `numbers` are those of the automata."""
        lines = [" ".join(map(str, ["numbers", *numbers]))] * bool(self.watches)
        parts = [(f"reseed {seed}", plain(policy)) for policy in self.policies]
        parts += [(f"script {self.stage_number}", plain(self.script))] * bool(self.script)
        for (start, data), watch in zip(parts, self.watches, strict=True):
            recent = hashlib.sha256(b"".join(watch.recent)).hexdigest()[:16]
            text = json.dumps(data, sort_keys=True, separators=(",", ":"))
            lines.append(f"{start} {watch.fired} {watch.age} {recent} {text}")
        return lines
