"""The state of a world's script and reseed policies: the present stage, and each trigger's."""

import hashlib
import json
from dataclasses import dataclass, field
from typing import NamedTuple

from samebits.automata.scene.automaton_keys import Reseed, Script, ScriptStage, Trigger
from samebits.scenes.key_types import plain


class TriggerState(NamedTuple):
    """What a trigger remembers from one generation to the next."""

    age: int = 0
    """The generations since it started, if it counts them."""
    recent: tuple[bytes, ...] = ()
    """Digests of the last states, if it looks for a repeat."""
    fired: int = 0
    """How often the trigger has fired. Only a reseed policy counts this."""


@dataclass
class ScriptState:
    """A script and reseed policies, and how far they have got. `==` compares only the progress.

    `trigger_states` has an item for each policy, and then one for the script if there is one.
    """

    script: Script | None = field(compare=False)
    policies: tuple[Reseed, ...] = field(compare=False)
    trigger_states: tuple[TriggerState, ...]
    stage_number: int = 0

    @property
    def stage(self) -> ScriptStage:
        """The present stage. With no script all automata run, and after the last stage none do."""
        stages = self.script.stages if self.script else (ScriptStage(),)
        return stages[self.stage_number] if self.stage_number < len(stages) else ScriptStage(run=())

    @property
    def triggers(self) -> list[Trigger]:
        """The trigger for each of `trigger_states`."""
        last = [self.stage.until or Trigger()] if self.script else []
        return [*(policy.when for policy in self.policies), *last]

    def runs(self, number: int) -> bool:
        """Whether the present stage runs the automaton with this number."""
        return self.stage.run is None or number in self.stage.run

    def hash_lines(self, numbers: list[int], seed: int) -> list[str]:
        """The script's and policies' lines in the state hash. `numbers` are the automata's."""
        lines = [" ".join(map(str, ["numbers", *numbers]))] * bool(self.trigger_states)
        parts = [(f"reseed {seed}", plain(policy)) for policy in self.policies]
        parts += [(f"script {self.stage_number}", plain(self.script))] * bool(self.script)
        for (start, data), memory in zip(parts, self.trigger_states, strict=True):
            recent = hashlib.sha256(b"".join(memory.recent)).hexdigest()[:16]
            text = json.dumps(data, sort_keys=True, separators=(",", ":"))
            lines.append(f"{start} {memory.fired} {memory.age} {recent} {text}")
        return lines
