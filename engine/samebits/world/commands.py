"""Carrying out the commands that are not steps."""

import numpy as np

from samebits.arrays import Cells
from samebits.errors import located
from samebits.rules.forms import Layers
from samebits.world import machines, scripts
from samebits.world.backends import Backends
from samebits.world.scene_automata import Command, Paint, Start
from samebits.world.settling_commands import changed
from samebits.world.settling_starts import usual_state
from samebits.world.state import Machine, State


def carry_out(state: State, command: Command, backends: Backends) -> None:
    """Change the state in place. A cell that gets another state gets a new age."""
    before = [] if state.is_bare else state.snapshot()
    with located(f"the command at generation {state.generation}"):
        if command.add:
            machines.add(state, command.add, backends, "add")
        elif command.change:
            machine = _machine(state, command.change.automaton)
            machines.change(state, machine, changed(machine.automaton, command.change), backends)
        elif action := command.paint or command.paste:
            machine = _machine(state, action.automaton)
            start = _as_start(action, machine) if isinstance(action, Paint) else action
            stream = machines.stream_of(start, state, f"{state.generation}/")
            machines.put(start, machine, state, stream, backends)
            if isinstance(machine.rule.form, Layers) and not machine.memory[0]:
                _seed_layers(machine, state.fields[machine.field].cells, before[machine.field])
        else:
            state.lost_before += sum(
                int(m.memory[0]) for m in state.piles if m.number == command.remove
            )
            state.machines = [m for m in state.machines if m.number != command.remove]
    state.renew_ages(before)
    scripts.look_afresh(state)


def _seed_layers(machine: Machine, cells: Cells, before: Cells) -> None:
    """Until its first step, what is put on a layered rule's field joins its first ring."""
    origins = np.union1d(machine.memory[2:], np.flatnonzero(cells != before))
    machine.memory = np.concatenate([[0, 0], origins[cells[origins] > 0]])


def _machine(state: State, number: object) -> Machine:
    machine = state.machine(number)
    assert machine is not None, "settling the command has checked that"
    return machine


def _as_start(paint: Paint, machine: Machine) -> Start:
    if paint.cells is not None:
        return Start(cells=paint.cells, state=paint.state)
    state = (
        usual_state(machine.rule, paint.random is not None) if paint.state is None else paint.state
    )
    chance = 1.0 if paint.random is None else paint.random
    return Start(random=chance, size=paint.size, at=paint.at, state=state)
