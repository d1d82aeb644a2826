"""Finding when a world first repeats, by comparing whole states (Brent, 1980)."""

from samebits.automata.runtime.backends.bounded import Hardware
from samebits.automata.runtime.simulation import Simulation
from samebits.automata.runtime.state import State


def _is_same(a: State, b: State) -> bool:
    return a.cycle_keys == b.cycle_keys and a.progress.is_like(b.progress) and a.has_cells_of(b)


def find_period(world: Simulation, within: int) -> tuple[int, int] | None:
    """The first generation of the cycle and its length, if it closes within so many generations."""
    run = world.fork(
        hardware=Hardware(world.hardware.threads)
    ).run_on  # a GPU would only go to and fro
    ahead, lap, period = world.state.copied(), 1, 0
    while not period and lap < 2 * within:
        kept = ahead.copied()
        for steps in range(1, min(lap, within) + 1):
            run(ahead, 1)
            if _is_same(kept, ahead):
                period = steps
                break
        lap *= 2
    if not period:
        return None
    behind, ahead = world.state.copied(), world.state.copied()
    run(ahead, period)
    for _ in range(within - period + 1):
        if _is_same(behind, ahead):
            return behind.generation, period
        run(behind, 1)
        run(ahead, 1)
    return None
