"""The claim `highway`, which is proved from the ant's rule and its first pose."""

from samebits.automata.kernels.cpu.serial import highways
from samebits.automata.rules.forms import Walk
from samebits.automata.runtime.simulation import Simulation
from samebits.automata.scene.claim_keys import Highway
from samebits.automata.tilings.grid import Grid
from samebits.scenes.key_types import MAX_ANT_STEPS


def check_highway(world: Simulation, claimed: Highway) -> str | None:
    """Find the highway, in enough steps to prove the one that is claimed, and compare them."""
    start = world.start_another(world.scene).state
    ants, form, grid = start.ants[0], start.automata[0].form, start.grid
    assert isinstance(form, Walk)
    assert isinstance(grid, Grid)
    steps = min(2 * claimed.onset + 16 * claimed.period, 2 * MAX_ANT_STEPS)
    found = highways.prove(form, grid.unit, int(ants.tile[0]), int(ants.heading[0]), steps)
    if found and Highway(*found) == claimed:
        return None
    words = "from step {}, with a period of {} and a displacement of [{}, {}]"
    truth = f"it is {words.format(*found[:2], *found[2])}" if found else "there is none by then"
    said = words.format(claimed.onset, claimed.period, *claimed.displacement)
    return f"the scene claims a highway {said}, and {truth}"
