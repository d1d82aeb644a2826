"""Finding when a world first repeats, by Brent's cycle detection (1980).

`WorldState.is_same_as` says which states count as the same.
"""

from samebits.automata.runtime.backends.bounded import Hardware
from samebits.automata.runtime.simulation import Simulation


def find_period(world: Simulation, within: int) -> tuple[int, int] | None:
    """Give the first generation of the world's cycle, and the cycle's length.

    Gives None unless the cycle closes at most `within` generations from now.
    """
    # On a GPU, every comparison would need a download.
    world = world.fork(hardware=Hardware(world.hardware.threads))
    if (period := _cycle_length(world, within)) is None:
        return None
    behind, ahead = world.state.copy(), world.state.copy()
    world.step_in_place(ahead, period)
    for _ in range(within - period + 1):
        if behind.is_same_as(ahead):
            return behind.generation, period
        world.step_in_place(behind, 1)
        world.step_in_place(ahead, 1)
    return None


def _cycle_length(world: Simulation, within: int) -> int | None:
    """Compare each state with one that is saved anew whenever the count of steps has doubled."""
    state = world.state.copy()
    for power in range(max(2 * within - 1, 0).bit_length()):
        saved = state.copy()
        for steps in range(1, min(1 << power, within) + 1):
            world.step_in_place(state, 1)
            if saved.is_same_as(state):
                return steps
    return None
