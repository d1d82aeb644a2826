"""Commands, scripts and reseed policies in their one spelling, with automata by number."""

from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path

from msgspec.structs import asdict, replace

from samebits.automata.rules import registry
from samebits.automata.rules.family import Rule
from samebits.automata.scene.automaton_keys import (
    AutomataCommand,
    Automaton,
    Change,
    Paint,
    Paste,
    Reseed,
    Stage,
    Trigger,
    Which,
)
from samebits.automata.scene.keys import AutomataScene, Tiling
from samebits.automata.scene.normalise.automata import settle_automaton
from samebits.automata.scene.normalise.starts import (
    Source,
    check_state,
    settle_start,
    settle_state,
    source_of,
)
from samebits.base.errors import InputError, error_context, unknown_name
from samebits.scenes.key_types import MAX_AUTOMATA, plain

_USUAL_REPEAT = 1000


def changed(automaton: Automaton, change: Change) -> Automaton:
    given = {key: value for key, value in asdict(change).items() if value is not None}
    return replace(automaton, **{key: given[key] for key in given if key != "automaton"})


@dataclass
class Roster:
    """The automata at some point of the log. `ever` has each as it was added, by number."""

    tiling: Tiling
    folder: Path | None
    ever: list[Automaton] = field(default_factory=list)
    present: dict[int, Automaton] = field(default_factory=dict)
    later_rules: list[tuple[int, Rule]] = field(default_factory=list)

    sources: list[Source | None] = field(default_factory=list)
    """Those of the commands."""

    def add(self, automaton: Automaton) -> Automaton:
        if automaton.name and any(other.name == automaton.name for other in self.ever):
            raise InputError(f"two automata have the name {automaton.name!r}")
        if len(self.present) == MAX_AUTOMATA:
            raise InputError(f"a world has at most {MAX_AUTOMATA} automata")
        self.present[len(self.ever)] = automaton
        self.ever.append(automaton)
        return automaton

    def number(self, which: Which, removed_too: bool = False) -> int:
        among = dict(enumerate(self.ever)) if removed_too else self.present
        names: dict[Which, int] = {a.name: number for number, a in among.items() if a.name}
        choices = names | {number: number for number in among}
        if not choices:
            raise InputError("there is no automaton here")
        if which not in choices:
            raise unknown_name("automaton", str(which), map(str, choices))
        return choices[which]

    def settle(self, command: AutomataCommand) -> AutomataCommand:
        if len(keys := list(plain(command))) > 1:
            raise InputError(f"give one of {' and '.join(keys)}, each in a command of its own")
        if keys in ([], ["step"]):
            return command
        with error_context(keys[0]):
            if command.paint:
                return AutomataCommand(paint=self._paint(command.paint))
            if command.paste:
                return AutomataCommand(paste=self._paste(command.paste))
            if command.change:
                return AutomataCommand(change=self._change(command.change))
            if command.add:
                self.sources.append(source := source_of(command.add.start, self.folder))
                added = settle_automaton(command.add, source, self.tiling, self.folder)
                return AutomataCommand(add=self.add(added))
            assert command.remove is not None
            del self.present[number := self.number(command.remove)]
            return AutomataCommand(remove=number)

    def _paint(self, paint: Paint) -> Paint:
        number = self.number(paint.automaton)
        cells = None if paint.cells is None else len(paint.cells)
        if cells is not None and (paint.size or paint.at or paint.random is not None):
            raise InputError("give cells, or else size, at and random")
        if paint.at and not paint.size:
            raise InputError("at goes with size")
        state = settle_state(
            paint.state, _rule(self.present[number]), cells, paint.random is not None
        )
        return replace(paint, automaton=number, state=state)

    def _paste(self, paste: Paste) -> Paste:
        number, source = self.number(paste.automaton), source_of(paste, self.folder)
        self.sources.append(source)
        paste = settle_start(paste, source, _rule(self.present[number]), self.tiling)
        return replace(paste, automaton=number)

    def _change(self, change: Change) -> Change:
        """A new rule brings its own neighbours."""
        number = self.number(change.automaton)
        after = replace(changed(self.present[number], change), start=None)
        if change.rule is not None:
            after = replace(after, neighbours=change.neighbours)
        self.present[number] = after = settle_automaton(after, None, self.tiling, self.folder)
        if change.rule is not None:
            family, rule = registry.parse(after.rule or "")
            neighbours = after.neighbours or family.neighbourhoods[0]
            change = replace(change, rule=after.rule, neighbours=neighbours)
            self.later_rules.append((number, rule))
        return replace(change, automaton=number)

    def rules_of(self, numbers: Collection[Which]) -> list[Rule]:
        """All that these automata have had."""
        every = [*enumerate(map(_rule, self.ever)), *self.later_rules]
        return [rule for number, rule in every if number in numbers]


def _rule(automaton: Automaton) -> Rule:
    return registry.parse(automaton.rule or "")[1]


def settle_scripts(scene: AutomataScene, roster: Roster) -> AutomataScene:
    """`roster` has been through the scene's commands."""
    stages, policies = [], []
    for i, stage in enumerate(scene.script.stages if scene.script else ()):
        with error_context(f"script.stages[{i}]"):
            stages.append(_stage(stage, roster))
    for i, policy in enumerate(scene.reseed):
        with error_context(f"reseed[{i}]"):
            policies.append(_policy(policy, roster))
    script = scene.script and replace(scene.script, stages=tuple(stages))
    return replace(scene, script=script, reseed=tuple(policies))


def _stage(stage: Stage, roster: Roster) -> Stage:
    run = stage.run and tuple(sorted({roster.number(which, True) for which in stage.run}))
    rules = roster.rules_of(range(len(roster.ever)) if run is None else run)
    return Stage(run, stage.until and _trigger(stage.until, rules))


def _policy(policy: Reseed, roster: Roster) -> Reseed:
    number = roster.number(policy.automaton, True)
    if isinstance(policy.state, int):
        check_state(policy.state, max(roster.rules_of([number]), key=lambda rule: rule.states))
    when = _trigger(policy.when, roster.rules_of(range(len(roster.ever))))
    return replace(policy, automaton=number, when=when)


def _trigger(trigger: Trigger, running: list[Rule]) -> Trigger:
    if not plain(trigger):
        raise InputError(f"a trigger needs one of {', '.join(Trigger.__struct_fields__)}")
    if trigger.done and not any(rule.form.can_finish for rule in running):
        raise InputError("only a rule of rows or layers, or a sandpile with no drops, is ever done")
    return replace(trigger, repeat=_USUAL_REPEAT) if trigger.repeat is True else trigger
