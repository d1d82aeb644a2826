"""Stepping many small worlds in one batch, which keeps a GPU busy."""

from collections import defaultdict
from collections.abc import Sequence

from samebits.automata.kernels.programs import Contents
from samebits.automata.runtime.backends.bounded import serial_name
from samebits.automata.runtime.simulation import Simulation
from samebits.base.errors import TooLargeError
from samebits.scenes.command_log import check_steps
lazy from samebits.automata.kernels.gpu.stepping import field_stepper


def _batch_key(world: Simulation) -> object:
    """A key that is equal for worlds that can share a batch. Otherwise it is the world."""
    state, programs = world.state, world.state.programs
    plain = state.grid.boundary in ("dead", "wrap", "live")
    serial = state.script_state.trigger_states or any(map(serial_name, programs))
    if serial or not (world.hardware.gpu and plain):
        return world
    keys = (tuple((p.form.batch_key, p.neighbours, p.steps_per_gen) for p in f) for f in programs)
    return world.hardware.gpu, state.grid, *(field.states for field in state.fields), *keys


def step_together(worlds: Sequence[Simulation], generations: int) -> None:
    """Step worlds that have no commands left. Those that are alike and on a GPU go as one batch."""
    batches = defaultdict(list)
    for world in worlds:
        check_steps(world.generation, generations)
        batches[_batch_key(world)].append(world)
    waiting = list(batches.values()) if generations else []
    while waiting:
        if len(batch := waiting.pop()) == 1:
            batch[0].step(generations)
            continue
        try:
            _step_batch(batch, generations)
        except TooLargeError:
            waiting += batch[::2], batch[1::2]


def _step_batch(worlds: list[Simulation], generations: int) -> None:
    gpu, states = worlds[0].hardware.gpu, [world.state.copy() for world in worlds]
    assert gpu is not None
    for i, programs in enumerate(zip(*(state.programs for state in states), strict=True)):
        fields = [state.fields[i] for state in states]
        stepper = field_stepper(gpu, states[0].grid, fields[0].states, programs)
        together = Contents(stepper.upload([field.contents.on_host for field in fields]))
        stepper.run(together, programs, generations, aged=True)
        assert not isinstance(together.place, tuple)
        for field, arrays in zip(fields, together.place.fetch(), strict=True):
            field.contents = Contents(arrays)
    for world, state in zip(worlds, states, strict=True):
        world.adopt_stepped(state, generations)
