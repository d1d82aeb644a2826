"""Testing triggers, and acting on those that fire: the next stage of a script, or a reseeding."""

import hashlib

import numpy as np

from samebits.automata.runtime.script_state import TriggerState
from samebits.automata.runtime.starts.bounded import cell_values
from samebits.automata.runtime.state import AutomatonState, WorldState
from samebits.automata.scene.automaton_keys import Reseed, Trigger
from samebits.automata.scene.normalise.starts import state_or_default
from samebits.automata.tilings.domain import Domain
from samebits.base.arrays import Bools, Cells
from samebits.base.errors import error_context
from samebits.exact.fnv import little_endian
from samebits.exact.streams import Stream

_FOR_EVER = 1 << 60


def generations_to_next_test(state: WorldState) -> int:
    """How many generations may run before a trigger could fire."""
    pairs = zip(state.script_state.triggers, state.script_state.trigger_states, strict=True)
    return min((_wait(trigger, memory) for trigger, memory in pairs), default=_FOR_EVER)


def _wait(trigger: Trigger, memory: TriggerState) -> int:
    """The generations until a trigger could fire: 1, unless it tests nothing but their count."""
    if trigger != Trigger(trigger.generations):
        return 1
    return trigger.generations - memory.age if trigger.generations else _FOR_EVER


def snapshot(state: WorldState) -> list[Cells]:
    """Copy the cells if a trigger will ask how many have changed. Otherwise give an empty list."""
    bounds = ((t.activity_above, t.activity_below) for t in state.script_state.triggers)
    return state.snapshot() if any(pair != (None, None) for pair in bounds) else []


def _digest(state: WorldState) -> bytes:
    digest = hashlib.sha256()
    for part in state.cycle_key:
        digest.update(little_endian(part).data)
    return digest.digest()


def reset_history(state: WorldState) -> None:
    """Make `repeat` triggers forget earlier states, which did not lead here by steps alone."""
    script = state.script_state
    pairs = zip(script.triggers, script.trigger_states, strict=True)
    reset = (old._replace(recent=(_digest(state),)) if t.repeat else old for t, old in pairs)
    script.trigger_states = tuple(reset)


def _is_finished(automaton: AutomatonState, state: WorldState) -> bool:
    cells = state.fields[automaton.field].cells.reshape(state.grid.shape)
    degrees = state.grid.degrees(automaton.neighbours)
    return automaton.form.is_finished(automaton.form_state, cells, degrees)


def _is_outside(value: int, above: int | None, below: int | None) -> bool:
    return (above is not None and value > above) or (below is not None and value < below)


def _fires(trigger: Trigger, age: int, state: WorldState, before: list[Cells]) -> bool:
    """Whether any key of the trigger holds, `repeat` aside."""
    fires = age == trigger.generations
    if (bounds := (trigger.population_above, trigger.population_below)) != (None, None):
        fires |= _is_outside(state.population, *bounds)
    if (bounds := (trigger.activity_above, trigger.activity_below)) != (None, None):
        fires |= _is_outside(state.changes_since(before), *bounds)
    if trigger.done:
        fires |= {_is_finished(a, state) for a in state.running if a.form.can_finish} == {True}
    return fires


def run_triggers(state: WorldState, generations: int, before: list[Cells]) -> None:
    """Test every trigger once `generations` have run, and let those that fired act in order.

    `before` is what `snapshot` gave before those generations. The policies' triggers come first,
    and the script's is last.
    """
    script, memories, fired = state.script_state, [], []
    for i, (trigger, memory) in enumerate(zip(script.triggers, script.trigger_states, strict=True)):
        age = memory.age + generations * bool(trigger.generations)
        recent = (*memory.recent, _digest(state)) if trigger.repeat else ()
        if _fires(trigger, age, state, before) or (recent and recent[-1] in memory.recent):
            memories.append(TriggerState(fired=memory.fired + (i < len(script.policies))))
            fired.append(i)
        else:
            memories.append(TriggerState(age, recent[-trigger.repeat :], memory.fired))
    script.trigger_states = tuple(memories)
    for i in fired:
        if i < len(script.policies):
            policy = script.policies[i]
            nth = sum(other.mode == policy.mode for other in script.policies[: i + 1])
            stream = Stream.named(state.seed, f"reseed/{policy.mode}/{nth}")
            with error_context(f"reseed[{i}], at generation {state.generation}"):
                _reseed(state, policy, stream.branch(memories[i].fired - 1))
        elif script.script:
            script.stage_number += 1
            if script.script.loop:
                script.stage_number %= len(script.script.stages)
    if fired:
        reset_history(state)


def _blob(domain: Domain, middle: int, radius: int) -> Bools:
    """Mark the cells within `radius` hops of a cell, by breadth-first search."""
    inside, ring = np.zeros(domain.count + 1, bool), np.array([middle])
    inside[[middle, -1]] = True  # a missing neighbour is -1
    for _ in range(radius):
        around = domain.neighbours(ring, "touch")
        ring = np.unique(around[~inside[around]])
        inside[ring] = True
    return inside[:-1]


def _reseed(state: WorldState, policy: Reseed, stream: Stream) -> None:
    """Set the cells that a policy chooses at random. It does nothing if its automaton is absent.

    Branch -2 of the stream places a blob, and `cell_values` draws states from branch -1.
    """
    if (automaton := state.automaton(policy.automaton)) is None:
        return
    field, count = state.fields[automaton.field], state.grid.count
    chosen = stream.flips(count, policy.chance).view(bool)
    if policy.mode == "blob":
        chosen &= _blob(state.grid, int(stream.branch(-2).choices(1, count)[0]), policy.radius)
    where = np.flatnonzero(chosen)
    given = state_or_default(policy.state, automaton.rule, at_random=True)
    values, before = cell_values(given, automaton, state.grid, where, stream), field.cells[where]
    field.cells[where] = values * (before == 0) if policy.mode == "toggle" else values
    changed = where[field.cells[where] != before]
    field.ages[changed] = field.cells[changed] > 0
