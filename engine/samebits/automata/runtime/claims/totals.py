"""The claims `counts` and `lost`, which are read from the state where the commands end."""

import numpy as np

from samebits.automata.runtime.simulation import Simulation


def check_counts(world: Simulation, claimed: tuple[int, ...]) -> str | None:
    """Compare the count of cells in each state. Zeros at the end of the claim don't matter."""
    if (counts := world.state.counts()) == list(np.trim_zeros(list(claimed), "b")):
        return None
    shown = counts if len(counts) < 256 else "of more than 255 states"
    return f"the scene claims the counts {list(claimed)}, and they are {shown}"


def check_lost(world: Simulation, claimed: int) -> str | None:
    """Compare the grains that sandpiles have lost."""
    if claimed == world.state.lost:
        return None
    return f"the scene claims that {claimed} grains are lost, and {world.state.lost} are"
