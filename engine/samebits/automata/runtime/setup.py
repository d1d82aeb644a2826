"""A world's first state, and the automata that are added to it or changed in it."""

import dataclasses

import numpy as np

from samebits.automata.kernels.programs import Contents
from samebits.automata.kernels.unbounded.leaf_encoding import LeafEncoding
from samebits.automata.kernels.unbounded.stepping import TreeContents
from samebits.automata.rules import registry
from samebits.automata.rules.family import MAX_STATES, Look, Rule
from samebits.automata.rules.form_states import FormState, Rings
from samebits.automata.runtime import scripts
from samebits.automata.runtime.backends.bounded import Backends
from samebits.automata.runtime.backends.unbounded import check_quiet
from samebits.automata.runtime.script_state import Progress, Watch
from samebits.automata.runtime.starts import bounded, unbounded
from samebits.automata.runtime.state import AutomatonState, Field, State
from samebits.automata.runtime.unbounded_state import OpenState
from samebits.automata.scene.automaton_keys import Automaton, Start
from samebits.automata.scene.keys import AutomataScene
from samebits.automata.tilings.domain import Domain
from samebits.automata.tilings.golly_topologies import GollyTopology
from samebits.automata.tilings.grid import Grid
from samebits.automata.tilings.patch import Patch
from samebits.base.arrays import Cells
from samebits.base.errors import InputError, error_context
from samebits.exact.streams import Stream
from samebits.scenes.key_types import MAX_CELLS


def land_of(scene: AutomataScene) -> Domain:
    tiling = scene.tiling
    assert tiling is not None
    grid: Domain
    if tiling.grid:
        grid = Grid(tiling.family, *GollyTopology.parse(tiling.grid).size, tiling.grid)
    elif tiling.size or tiling.is_open:
        grid = Grid(tiling.family, *(tiling.size or (0, 0)), tiling.boundary, tiling.options)
    else:
        grid = Patch(tiling.family, tiling.level, tiling.cells, tiling.boundary, tiling.centre)
    with error_context("tiling"):
        _ = grid.count
    return grid


def _is_open(land: Domain) -> bool:
    return isinstance(land, Grid) and land.is_open


def first_state(scene: AutomataScene, grid: Domain, backends: Backends) -> State:
    """The state of a resolved scene before its commands."""
    watches = (Watch(),) * (len(scene.reseed) + bool(scene.script))
    progress = Progress(scene.script, scene.reseed, watches)
    state = (OpenState if _is_open(grid) else State)(grid, scene.seed, scene.generation, progress)
    for i, settings in enumerate(scene.automata):
        add(state, settings, backends, f"automata[{i}]")
    if state.is_bare:
        state.fields.append(Field(None, 1, "states", {}, _empty(grid, 1)))
    state.renew_ages([])
    scripts.look_afresh(state)
    return state


def add(state: State, settings: Automaton, backends: Backends, place: str) -> None:
    """Add an automaton and its start, but leave the ages. Messages call it `place`."""
    (family, rule), land = registry.parse(settings.rule or ""), state.grid
    if state.is_bare:
        state.fields.clear()
    with error_context(place):
        field = _field_for(rule, _label(settings, rule, len(state.added)), state)
    neighbours = settings.neighbours or family.neighbourhoods[0]
    form_state = _initial_state(settings, state)
    automaton = AutomatonState(len(state.added), settings, rule, neighbours, field, form_state)
    state.automata.append(automaton)
    state.added.append(settings)
    if isinstance(state, OpenState):
        with error_context(place):
            check_quiet(automaton, state.grid)
    with error_context(f"{place}.start"):
        start = bounded.start_of(settings.start, rule, land)
        name = settings.name
        stream = Stream.named(state.seed, f"start/{name}") if name else stream_of(start, state)
        if isinstance(form_state, Rings):
            alone = np.zeros_like(state.fields[field].cells)
            bounded.place(start, automaton, land, alone, stream)
            form_state.origins = np.flatnonzero(alone)
        if settings.start == "identity":
            state.fields[field].cells[:] = backends.identity(neighbours)
        put(start, automaton, state, stream, backends)


def put(
    start: Start, automaton: AutomatonState, state: State, stream: Stream, backends: Backends
) -> None:
    if isinstance(state, OpenState):
        unbounded.place(start, automaton, state, stream, backends)
    else:
        cells = state.fields[automaton.field].cells
        bounded.place(start, automaton, state.grid, cells, stream)
        bounded.add_pile(start, automaton, state.grid, cells, backends)


def stream_of(start: Start, state: State, prefix: str = "") -> Stream:
    """Neither the rule nor the place in the list is in the name, so both can change freely."""
    sizes = [*(start.size or ("", "")), *(start.at or ("", ""))]
    return state.new_stream(f"{prefix}random/" + ",".join(map(str, [start.random, *sizes])))


def _label(settings: Automaton, rule: Rule, number: int) -> object:
    return settings.field or (None if rule.states == 2 else number)


def _empty(land: Domain, states: int) -> Contents:
    if _is_open(land):
        return TreeContents.empty(
            LeafEncoding.for_states(states, land.shape[1], land.family == "square")
        )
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


def _initial_state(settings: Automaton, state: State) -> FormState:
    """Make a form's state, with a new random stream if it needs one. A start adds any ants."""
    family, rule = registry.parse(settings.rule or "")
    key = 0
    if rule.form.is_random and settings.name:
        key = Stream.named(state.seed, f"noise/{settings.name}").signed
    elif rule.form.is_random:
        key = state.new_stream(f"noise/{family.id}").signed
    return rule.form.initial_state(key, state.generation)


def change(
    state: State, automaton: AutomatonState, settings: Automaton, backends: Backends
) -> None:
    """Give an automaton new settings. Under another type of form it starts afresh on its cells."""
    (family, rule), field = registry.parse(settings.rule or ""), state.fields[automaton.field]
    if rule.states != field.states:
        if _is_open(state.grid):
            raise InputError(
                f"on the open plane a new rule needs {field.states} states, as the old had"
            )
        if sum(a.field == automaton.field for a in state.automata) > 1:
            _check_sharing(rule, field)
        if max(rule.states, field.states) > MAX_STATES:
            raise InputError(f"{rule.label} cannot take over the cells of {automaton.rule.label}")
        field.cells[field.cells >= np.int64(rule.states)] = 0
        label = _label(settings, rule, automaton.number)
        taken = any(other.label == label for other in state.fields if other is not field)
        field.label, field.states = automaton.number if taken else label, rule.states
    field.look, field.colours = rule.look, rule.colours
    old = dataclasses.replace(automaton)
    automaton.settings, automaton.rule = settings, rule
    automaton.neighbours = settings.neighbours or family.neighbourhoods[0]
    form, same_type = rule.form, type(rule.form) is type(old.form)
    if form != old.form:
        initial = _initial_state(settings, state)
        automaton.form_state = form.resume(old.form_state, initial) if same_type else initial
    if form.default_start == "ant" and not same_type:
        put(bounded.start_of(None, rule, state.grid), automaton, state, Stream(0), backends)
    keeps_rings = same_type and automaton.neighbours == old.neighbours
    if isinstance(automaton.form_state, Rings) and not keeps_rings:
        automaton.form_state = Rings(np.flatnonzero(field.cells))
    if isinstance(state, OpenState):
        check_quiet(automaton, state.grid)
