"""Carrying out the commands that are not steps."""

import numpy as np

from samebits.automata.rules.forms import Layers
from samebits.automata.runtime import scripts, setup
from samebits.automata.runtime.backends.bounded import Backends
from samebits.automata.runtime.state import Machine, State
from samebits.automata.scene.automaton_keys import Command, Paint, Start
from samebits.automata.scene.normalise.commands import changed
from samebits.automata.scene.normalise.starts import usual_state
from samebits.base.arrays import Cells
from samebits.base.errors import located


def carry_out(state: State, command: Command, backends: Backends) -> None:
    """Change the state in place. A cell that gets another state gets a new age."""
    before = [] if state.is_bare else state.snapshot()
    with located(f"the command at generation {state.generation}"):
        if command.add:
            setup.add(state, command.add, backends, "add")
        elif command.change:
            machine = _machine(state, command.change.automaton)
            setup.change(state, machine, changed(machine.automaton, command.change), backends)
        elif action := command.paint or command.paste:
            machine = _machine(state, action.automaton)
            start = _as_start(action, machine) if isinstance(action, Paint) else action
            stream = setup.stream_of(start, state, f"{state.generation}/")
            setup.put(start, machine, state, stream, backends)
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
