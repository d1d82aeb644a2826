"""Everything that decides what a world does next, and the hashes of it."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from samebits.arrays import Bytes, Ints
from samebits.errors import InputError, located
from samebits.exact.fnv import fnv1a
from samebits.exact.streams import Stream
from samebits.rules import registry
from samebits.rules.family import Rule
from samebits.tilings.grid import Grid
from samebits.tilings.land import Land
from samebits.tilings.patch import Patch
from samebits.tilings.periodic import Neighbourhood
from samebits.world import starts
from samebits.world.scene import MAX_CELLS, Automaton, Scene, Start


@dataclass
class Field:
    """A state and an age for each cell, in cell order."""

    states: int
    fading: bool
    cells: Bytes
    ages: Bytes


@dataclass
class Machine:
    """An automaton as it runs. `memory` is its state beside the cells: a cursor, or ants."""

    rule: Rule
    neighbours: Neighbourhood
    steps_per_gen: int
    field: int
    memory: Ints


@dataclass
class State:
    grid: Land
    generation: int
    fields: list[Field]
    machines: list[Machine]

    @property
    def population(self) -> int:
        return sum(int(np.count_nonzero(field.cells)) for field in self.fields)

    @property
    def cells_hash(self) -> str:
        return f"{fnv1a(*(field.cells for field in self.fields)):016x}"

    @property
    def hash(self) -> str:
        """The layout is part of the format: see the manual's page on hashes."""
        lines = [
            f"tiling {self.grid.description}",
            f"generation {self.generation}",
            f"fields {len(self.fields)}",
        ]
        for m in self.machines:
            lines.append(f"automaton {m.field} {m.neighbours} {m.steps_per_gen} {m.rule.notation}")
            lines.append(" ".join(["memory", *map(str, m.memory.ravel().tolist())]))
        header = "".join(line + "\n" for line in lines).encode() + b"\n"
        return f"{fnv1a(header, *(part for f in self.fields for part in (f.cells, f.ages))):016x}"


def first_state(scene: Scene) -> State:
    """The state of a resolved scene before its commands."""
    tiling = scene.tiling
    assert tiling is not None
    grid: Land
    if tiling.size:
        grid = Grid(tiling.family, *tiling.size, tiling.boundary, tiling.options)
    else:
        grid = Patch(tiling.family, tiling.level, tiling.cells, tiling.boundary)
    with located("tiling"):
        count = grid.count
    state = State(grid, scene.generation, [], [])
    numbers: dict[object, int] = {}
    seen: Counter[str] = Counter()
    for i, automaton in enumerate(scene.automata):
        family, rule = registry.parse(automaton.rule or "")
        with located(f"automata[{i}]"):
            label = automaton.field or (None if rule.states == 2 else i)
            number = numbers.setdefault(label, len(numbers))
            field = _field_for(rule, number, state)
        with located(f"automata[{i}].start"):
            start = starts.start_of(automaton.start, rule, grid)
            stream = Stream.named(scene.seed, _stream_name(automaton, start, seen))
            starts.place(start, rule, grid, field.cells, stream)
            memory = starts.first_memory(start, rule, grid)
        neighbours = automaton.neighbours or family.neighbourhoods[0]
        state.machines.append(Machine(rule, neighbours, automaton.steps_per_gen, number, memory))
    if not state.fields:
        state.fields.append(Field(1, False, *np.zeros((2, count), np.uint8)))
    for field in state.fields:
        np.minimum(field.cells, 1, out=field.ages)
    return state


def _field_for(rule: Rule, number: int, state: State) -> Field:
    if number == len(state.fields):
        if (number + 1) * state.grid.count > MAX_CELLS:
            raise InputError(f"all fields together may have at most {MAX_CELLS:,} cells")
        state.fields.append(
            Field(rule.states, rule.fading, *np.zeros((2, state.grid.count), np.uint8))
        )
    field = state.fields[number]
    if field.states != rule.states:
        raise InputError(
            f"{rule.notation} has {rule.states} states, and the field that it would share has "
            f"{field.states}. Give it a field of its own"
        )
    return field


def _stream_name(automaton: Automaton, start: Start, seen: Counter[str]) -> str:
    """Neither the rule nor the place in the list is in the name, so both can change freely."""
    if automaton.name:
        return f"start/{automaton.name}"
    sizes = [*(start.size or ("", "")), *(start.at or ("", ""))]
    name = "random/" + ",".join(map(str, [start.random, *sizes]))
    seen[name] += 1
    return f"{name}/{seen[name]}"
