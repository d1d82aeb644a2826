"""A world's first state, and the automata that are added to it or changed in it."""

import numpy as np

from samebits.automata.kernels.programs import Contents
from samebits.automata.kernels.unbounded.leaf_encoding import Coding
from samebits.automata.kernels.unbounded.stepping import Sparse
from samebits.automata.rules import registry
from samebits.automata.rules.family import MAX_STATES, Look, Rule
from samebits.automata.rules.forms import Blocks, Cases, Layers, Rows, Toppling, Turns, Walk
from samebits.automata.runtime import scripts
from samebits.automata.runtime.backends.bounded import Backends
from samebits.automata.runtime.backends.unbounded import check_quiet
from samebits.automata.runtime.script_state import Progress, Watch
from samebits.automata.runtime.starts import bounded, unbounded
from samebits.automata.runtime.state import Field, Machine, State
from samebits.automata.runtime.unbounded_state import OpenState
from samebits.automata.scene.automaton_keys import Automaton, Start
from samebits.automata.scene.keys import AutomataScene
from samebits.automata.tilings.domain import Land
from samebits.automata.tilings.golly_topologies import Joins
from samebits.automata.tilings.grid import Grid
from samebits.automata.tilings.patch import Patch
from samebits.base.arrays import Cells, Ints
from samebits.base.errors import InputError, located
from samebits.exact.streams import Stream
from samebits.scenes.key_types import MAX_CELLS


def land_of(scene: AutomataScene) -> Land:
    tiling = scene.tiling
    assert tiling is not None
    grid: Land
    if tiling.grid:
        grid = Grid(tiling.family, *Joins.read(tiling.grid).size, tiling.grid)
    elif tiling.size or tiling.is_open:
        grid = Grid(tiling.family, *(tiling.size or (0, 0)), tiling.boundary, tiling.options)
    else:
        grid = Patch(tiling.family, tiling.level, tiling.cells, tiling.boundary, tiling.centre)
    with located("tiling"):
        _ = grid.count
    return grid


def _is_open(land: Land) -> bool:
    return isinstance(land, Grid) and land.is_open


def first_state(scene: AutomataScene, grid: Land, backends: Backends) -> State:
    """The state of a resolved scene before its commands."""
    watches = (Watch(),) * (len(scene.reseed) + bool(scene.script))
    progress = Progress(scene.script, scene.reseed, watches)
    state = (OpenState if _is_open(grid) else State)(grid, scene.seed, scene.generation, progress)
    for i, automaton in enumerate(scene.automata):
        add(state, automaton, backends, f"automata[{i}]")
    if state.is_bare:
        state.fields.append(Field(None, 1, "states", {}, _empty(grid, 1)))
    state.renew_ages([])
    scripts.look_afresh(state)
    return state


def add(state: State, automaton: Automaton, backends: Backends, place: str) -> None:
    """Add an automaton and its start, but leave the ages. Messages call it `place`."""
    (family, rule), land = registry.parse(automaton.rule or ""), state.grid
    if state.is_bare:
        state.fields.clear()
    with located(place):
        field = _field_for(rule, _label(automaton, rule, len(state.added)), state)
    neighbours, memory = (
        automaton.neighbours or family.neighbourhoods[0],
        _first_memory(automaton, state),
    )
    machine = Machine(len(state.added), automaton, rule, neighbours, field, memory)
    state.machines.append(machine)
    state.added.append(automaton)
    if isinstance(state, OpenState):
        with located(place):
            check_quiet(machine, state.grid)
    with located(f"{place}.start"):
        start = bounded.start_of(automaton.start, rule, land)
        name = automaton.name
        stream = Stream.named(state.seed, f"start/{name}") if name else stream_of(start, state)
        if isinstance(rule.form, Layers):
            bounded.place(
                start, machine, land, alone := np.zeros_like(state.fields[field].cells), stream
            )
            machine.memory = np.concatenate([memory, np.flatnonzero(alone)])
        if automaton.start == "identity":
            state.fields[field].cells[:] = backends.identity(neighbours)
        put(start, machine, state, stream, backends)


def put(start: Start, machine: Machine, state: State, stream: Stream, backends: Backends) -> None:
    if isinstance(state, OpenState):
        unbounded.place(start, machine, state, stream, backends)
    else:
        bounded.place(
            start, machine, state.grid, cells := state.fields[machine.field].cells, stream
        )
        bounded.add_pile(start, machine, state.grid, cells, backends)


def stream_of(start: Start, state: State, prefix: str = "") -> Stream:
    """Neither the rule nor the place in the list is in the name, so both can change freely."""
    sizes = [*(start.size or ("", "")), *(start.at or ("", ""))]
    return state.new_stream(f"{prefix}random/" + ",".join(map(str, [start.random, *sizes])))


def _label(automaton: Automaton, rule: Rule, number: int) -> object:
    return automaton.field or (None if rule.states == 2 else number)


def _empty(land: Land, states: int) -> Contents:
    if _is_open(land):
        return Sparse.empty(Coding.of(states, land.shape[1], land.family == "square"))
    cells: Cells = np.zeros(land.count, "u4" if states > MAX_STATES else "u1")
    return Contents((cells, np.zeros(land.count, np.uint8)))


def _field_for(rule: Rule, label: object, state: State) -> int:
    number = next((i for i, f in enumerate(state.fields) if f.label == label), len(state.fields))
    if number == len(state.fields):
        if (number + 1) * state.grid.count > MAX_CELLS and not _is_open(state.grid):
            raise InputError(f"all fields together may have at most {MAX_CELLS:,} cells")
        contents = _empty(state.grid, rule.states)
        state.fields.append(Field(label, rule.states, rule.look, rule.colours, contents))
    _check_sharing(rule, state.fields[number])
    return number


def _kind(look: Look, states: int) -> str:
    return {"amounts": "continuous values", "heights": "grains"}.get(look, f"{states} states")


def _check_sharing(rule: Rule, field: Field) -> None:
    if field.states != rule.states:
        raise InputError(
            f"{rule.label} has {_kind(rule.look, rule.states)}, and the field that it would share "
            f"has {_kind(field.look, field.states)}. Give it a field of its own"
        )


def _first_memory(automaton: Automaton, state: State) -> Ints:
    """Without the ants and the origins, which come from a start."""
    family, rule = registry.parse(automaton.rule or "")
    form, noise = rule.form, []
    if (isinstance(form, Cases) and form.is_random) or (isinstance(form, Toppling) and form.rain):
        if automaton.name:
            noise = [Stream.named(state.seed, f"noise/{automaton.name}").signed, 0]
        else:
            noise = [state.new_stream(f"noise/{family.id}").signed, 0]
    if isinstance(form, Walk):
        return np.zeros((0, 5), np.int64)
    if isinstance(form, Turns):
        return np.array([state.generation % 2])
    zeros = {Rows: 1, Blocks: 1, Toppling: 1, Layers: 2}.get(type(form), 0)
    return np.array([0] * zeros + noise, np.int64)


def change(state: State, machine: Machine, automaton: Automaton, backends: Backends) -> None:
    """Make the machine this automaton. Under a rule of another form it starts from its cells."""
    (family, rule), field = registry.parse(automaton.rule or ""), state.fields[machine.field]
    if rule.states != field.states:
        if _is_open(state.grid):
            raise InputError(
                f"on the open plane a new rule needs {field.states} states, as the old had"
            )
        if sum(m.field == machine.field for m in state.machines) > 1:
            _check_sharing(rule, field)
        if max(rule.states, field.states) > MAX_STATES:
            raise InputError(f"{rule.label} cannot take over the cells of {machine.rule.label}")
        field.cells[field.cells >= np.int64(rule.states)] = 0
        label = _label(automaton, rule, machine.number)
        taken = any(other.label == label for other in state.fields if other is not field)
        field.label, field.states = machine.number if taken else label, rule.states
    field.look, field.colours = rule.look, rule.colours
    before, machine.automaton, machine.rule = machine.rule.form, automaton, rule
    neighbours, machine.neighbours = (
        machine.neighbours,
        automaton.neighbours or family.neighbourhoods[0],
    )
    form, memory = rule.form, machine.memory
    if isinstance(form, Walk) and isinstance(before, Walk):
        memory[memory[:, 4] >= len(form.table), 4] = 0
    elif isinstance(form, Walk):
        machine.memory = _first_memory(automaton, state)
        put(bounded.start_of(None, rule, state.grid), machine, state, Stream(0), backends)
    elif isinstance(form, Layers):
        if not isinstance(before, Layers) or neighbours != machine.neighbours:
            machine.memory = np.concatenate([[0, 0], np.flatnonzero(field.cells)])
    elif form != before:
        machine.memory = _first_memory(automaton, state)
        if type(form) is type(before):  # the cursor, the lost grains and the stream go on
            shared = min(len(memory), len(machine.memory))
            machine.memory[:shared] = memory[:shared]
    if isinstance(state, OpenState):
        check_quiet(machine, state.grid)
