"""Everything that decides what a world does next, and the hashes of it."""

import copy
import dataclasses
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from samebits.automata.kernels.programs import Contents, Program
from samebits.automata.rules.family import Look, Rule
from samebits.automata.rules.form import Form
from samebits.automata.rules.form_states import Ants, FormState, Pile
from samebits.automata.runtime.script_state import Progress
from samebits.automata.scene.automaton_keys import Automaton
from samebits.automata.tilings.domain import Domain
from samebits.automata.tilings.periodic.unit_cell import Neighbourhood
from samebits.base.arrays import Bytes, Cells, Ints
from samebits.exact.fnv import fnv1a, little_endian
from samebits.exact.streams import Stream

_MOST_COUNTED = np.uint32(1 << 16)


@dataclass
class Field:
    """A state and an age for each cell, in cell order. Automata with its `label` share it."""

    label: object
    states: int
    look: Look
    colours: Mapping[int, int]
    contents: Contents

    @property
    def cells(self) -> Cells:
        return self.contents.on_host[0]

    @property
    def ages(self) -> Bytes:
        return self.contents.on_host[1]


@dataclass
class AutomatonState:
    """An automaton as it runs: its present keys and rule, and what it keeps beside the cells."""

    number: int
    settings: Automaton
    rule: Rule
    neighbours: Neighbourhood
    field: int
    """The index of its field."""
    form_state: FormState

    @property
    def form(self) -> Form:
        """The form of its rule."""
        return self.rule.form


@dataclass
class State:
    grid: Domain
    seed: int
    generation: int
    progress: Progress
    fields: list[Field] = dataclasses.field(default_factory=list)
    automata: list[AutomatonState] = dataclasses.field(default_factory=list)
    added: list[Automaton] = dataclasses.field(default_factory=list)
    """Every automaton that it has had, by number."""
    streams: Counter[str] = dataclasses.field(default_factory=Counter)
    lost_before: int = 0
    """By sandpiles that have been removed."""

    def copied(self) -> "State":
        """One that can be changed in place."""
        replace = dataclasses.replace
        return replace(
            self,
            progress=copy.copy(self.progress),
            fields=[replace(f, contents=f.contents.copy()) for f in self.fields],
            automata=[replace(a, form_state=a.form_state.copy()) for a in self.automata],
            added=list(self.added),
            streams=self.streams.copy(),
        )

    def new_stream(self, name: str) -> Stream:
        """Streams that would share a name are numbered from 1."""
        self.streams[name] += 1
        return Stream.named(self.seed, f"{name}/{self.streams[name]}")

    def automaton(self, number: object) -> AutomatonState | None:
        return next((a for a in self.automata if a.number == number), None)

    @property
    def running(self) -> list[AutomatonState]:
        """The automata that step in the next generation."""
        return [a for a in self.automata if a.settings.enabled and self.progress.runs(a.number)]

    @property
    def programs(self) -> list[list[Program]]:
        """Those automata, by field."""
        programs: list[list[Program]] = [[] for _ in self.fields]
        for a in self.running:
            steps = a.settings.steps_per_gen
            programs[a.field].append(Program(a.form, a.neighbours, steps, a.form_state))
        return programs

    @property
    def is_bare(self) -> bool:
        return not self.added

    @property
    def ants(self) -> list[Ants]:
        """The ants of each automaton that has them."""
        return [a.form_state for a in self.automata if isinstance(a.form_state, Ants)]

    @property
    def piles(self) -> list[Pile]:
        """The state of each sandpile."""
        return [a.form_state for a in self.automata if isinstance(a.form_state, Pile)]

    @property
    def lost(self) -> int:
        """The grains that all sandpiles have lost, those that were removed included."""
        return self.lost_before + sum(pile.lost for pile in self.piles)

    @property
    def cycle_keys(self) -> list[list[int]]:
        """For each automaton, the part of its form's state that must recur in a cycle."""
        return [a.form_state.cycle_key() for a in self.automata]

    @property
    def population(self) -> int:
        return sum(int(np.count_nonzero(field.cells)) for field in self.fields)

    @property
    def cycle_key(self) -> list[Cells | Ints]:
        """What must be the same for the world to have come round, its scripts aside."""
        keys = (np.array(key, np.int64) for key in self.cycle_keys)
        return [*(field.cells for field in self.fields), *keys]

    def has_cells_of(self, other: "State") -> bool:
        pairs = zip(self.fields, other.fields, strict=True)
        return all(np.array_equal(ours.cells, theirs.cells) for ours, theirs in pairs)

    def snapshot(self) -> list[Any]:
        """Each field's cells as they are now, for the next two."""
        return [field.cells.copy() for field in self.fields]

    def changes_since(self, before: list[Any]) -> int:
        pairs = zip(before, self.fields, strict=True)
        return sum(int(np.count_nonzero(was != field.cells)) for was, field in pairs)

    def renew_ages(self, before: list[Any]) -> None:
        """A cell that has been given another state gets a new age. New fields were empty."""
        for i, field in enumerate(self.fields):
            if i < len(before):
                new = field.cells != before[i]
                field.ages[new] = field.cells[new] > 0
            else:
                np.greater(field.cells, 0, out=field.ages.view(bool))

    def counts(self) -> list[int]:
        """Of the first field's cells in state 1, state 2, and so on to the last that it has."""
        found: list[int] = np.bincount(np.minimum(self.fields[0].cells, _MOST_COUNTED))[1:].tolist()
        return found

    def bounded(self) -> "State":
        """One whose fields are arrays."""
        return self

    def hashed_parts(self, with_ages: bool) -> Iterator[Any]:
        for field in self.fields:
            yield from (little_endian(field.cells), field.ages)[: 1 + with_ages]

    @property
    def cells_hash(self) -> str:
        return f"{fnv1a(*self.hashed_parts(False)):016x}"

    @property
    def hash(self) -> str:
        """The layout is part of the format: see the manual's page on hashes."""
        lines = [
            f"tiling {self.grid.description}",
            f"generation {self.generation}",
            f"fields {len(self.fields)}",
        ]
        for a in self.automata:
            steps = a.settings.steps_per_gen
            lines.append(f"automaton {a.field} {a.neighbours} {steps} {a.rule.label}")
            lines.append(" ".join(["memory", *map(str, a.form_state.numbers())]))
            lines += ["off"] * (not a.settings.enabled)
        lines += self.progress.lines([a.number for a in self.automata], self.seed)
        header = "".join(line + "\n" for line in lines).encode() + b"\n"
        return f"{fnv1a(header, *self.hashed_parts(True)):016x}"
