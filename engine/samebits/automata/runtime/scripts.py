"""Watching for triggers, and acting on them: the next stage of a script, or a reseeding."""

import hashlib

import numpy as np

from samebits.automata.runtime.script_state import Watch
from samebits.automata.runtime.starts import bounded
from samebits.automata.runtime.state import AutomatonState, State
from samebits.automata.scene.automaton_keys import Reseed, Trigger
from samebits.automata.tilings.domain import Domain
from samebits.base.arrays import Bools, Cells
from samebits.base.errors import error_context
from samebits.exact.fnv import little_endian
from samebits.exact.streams import Stream

_FOR_EVER = 1 << 60


def next_look(state: State) -> int:
    """How many generations may run before a trigger could fire."""
    pairs = zip(state.progress.triggers, state.progress.watches, strict=True)
    return min((_quiet(trigger, watch) for trigger, watch in pairs), default=_FOR_EVER)


def _quiet(trigger: Trigger, watch: Watch) -> int:
    if trigger != Trigger(trigger.generations):
        return 1
    return trigger.generations - watch.age if trigger.generations else _FOR_EVER


def snapshot(state: State) -> list[Cells]:
    """The cells, if a trigger will ask how many have changed."""
    bounds = ((t.activity_above, t.activity_below) for t in state.progress.triggers)
    asked = any(pair != (None, None) for pair in bounds)
    return state.snapshot() if asked else []


def _digest(state: State) -> bytes:
    digest = hashlib.sha256()
    for part in state.cycle_key:
        digest.update(little_endian(part).data)
    return digest.digest()


def look_afresh(state: State) -> None:
    """Forget the states before this one, which did not lead to it by the present rules."""
    progress = state.progress
    pairs = zip(progress.triggers, progress.watches, strict=True)
    progress.watches = tuple(
        w._replace(recent=(_digest(state),)) if t.repeat else w for t, w in pairs
    )


def _is_finished(automaton: AutomatonState, state: State) -> bool:
    cells = state.fields[automaton.field].cells.reshape(state.grid.shape)
    degrees = state.grid.degrees(automaton.neighbours)
    return automaton.form.is_finished(automaton.form_state, cells, degrees)


def _outside(value: int, above: int | None, below: int | None) -> bool:
    return (above is not None and value > above) or (below is not None and value < below)


def _watched(trigger: Trigger, watch: Watch, state: State, before: list[Cells]) -> Watch | None:
    """What the trigger remembers now, or None if it fires."""
    fires = watch.age == trigger.generations
    if (bounds := (trigger.population_above, trigger.population_below)) != (None, None):
        fires |= _outside(state.population, *bounds)
    if (bounds := (trigger.activity_above, trigger.activity_below)) != (None, None):
        fires |= _outside(state.changes_since(before), *bounds)
    if trigger.done:
        fires |= {_is_finished(a, state) for a in state.running if a.form.can_finish} == {True}
    if trigger.repeat:
        fires |= (digest := _digest(state)) in watch.recent
        watch = watch._replace(recent=(*watch.recent, digest)[-trigger.repeat :])
    return None if fires else watch


def react(state: State, generations: int, before: list[Cells]) -> None:
    """After so many generations: every trigger looks, and then those that fired act in order."""
    progress, watches, fired = state.progress, [], []
    for i, (trigger, watch) in enumerate(zip(progress.triggers, progress.watches, strict=True)):
        older = watch._replace(age=watch.age + generations * bool(trigger.generations))
        now = _watched(trigger, older, state, before)
        watches.append(now or Watch(fired=watch.fired + (i < len(progress.policies))))
        fired += [i] * (now is None)
    progress.watches = tuple(watches)
    for i in fired:
        if i < len(progress.policies):
            policy = progress.policies[i]
            nth = sum(other.mode == policy.mode for other in progress.policies[: i + 1])
            stream = Stream.named(state.seed, f"reseed/{policy.mode}/{nth}")
            with error_context(f"reseed[{i}], at generation {state.generation}"):
                _reseed(state, policy, stream.branch(watches[i].fired - 1))
        elif progress.script:
            progress.stage_number += 1
            if progress.script.loop:
                progress.stage_number %= len(progress.script.stages)
    if fired:
        look_afresh(state)


def _blob(land: Domain, middle: int, radius: int) -> Bools:
    inside, ring = np.zeros(land.count + 1, bool), np.array([middle])
    inside[[middle, -1]] = True
    for _ in range(radius):
        around = land.neighbours(ring, "touch")
        ring = np.unique(around[~inside[around]])
        inside[ring] = True
    return inside[:-1]


def _reseed(state: State, policy: Reseed, stream: Stream) -> None:
    if (automaton := state.automaton(policy.automaton)) is None:
        return
    field, count = state.fields[automaton.field], state.grid.count
    chosen = stream.flips(count, policy.chance).view(bool)
    if policy.mode == "blob":
        chosen &= _blob(state.grid, int(stream.branch(-2).choices(1, count)[0]), policy.radius)
    where = np.flatnonzero(chosen)
    values = bounded.values(policy.state, True, automaton, state.grid, where, stream)
    before = field.cells[where]
    field.cells[where] = values * (before == 0) if policy.mode == "toggle" else values
    changed = where[field.cells[where] != before]
    field.ages[changed] = field.cells[changed] > 0
