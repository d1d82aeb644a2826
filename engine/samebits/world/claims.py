"""Checking a scene's claims by running it. States are compared, never hashes."""

import math
from collections.abc import Iterator

import numpy as np

from samebits.arrays import Ints
from samebits.rules.forms import Walk
from samebits.tilings.grid import Grid
from samebits.tilings.periodic import Shifted
from samebits.world.rim import first_touch
from samebits.world.scene import Scene
from samebits.world.simulation import Simulation
from samebits.world.state import State


def false_by_running(scene: Scene, world: Simulation) -> Iterator[str]:
    """A sentence for each false claim, the population aside. `world` has replayed the scene."""
    claims = scene.claims
    if claims.period and (fault := _period(world, claims.period, claims.displacement or (0, 0))):
        yield fault
    if claims.dies is not None and (fault := _death(scene, world, claims.dies)):
        yield fault
    if claims.never_reaches_edge is not None:
        generations = scene.steps + max(scene.shown_steps, claims.period or 0)
        touched = first_touch(scene, generations, world.threads)
        if claims.never_reaches_edge and touched is not None:
            yield f"the scene claims never to reach the edge, and does in generation {touched}"
        elif not claims.never_reaches_edge and touched is None:
            yield "the scene claims to reach the edge, and never does"


def _period(world: Simulation, period: int, shift: tuple[int, int]) -> str | None:
    """A shorter period must divide this one, and move by the same part of the displacement."""
    claimed = f"the scene claims a period of {period}"
    claimed += f" with a displacement of {list(shift)}" if any(shift) else ""
    whole = math.gcd(period, *shift)
    small = [n for n in range(1, math.isqrt(whole) + 1) if whole % n == 0]
    later = world.fork()
    for parts in sorted({*small, *(whole // n for n in small)}, reverse=True):
        later.step(world.state.generation + period // parts - later.state.generation)
        if _recurs(world.state, later.state, Shifted(0, shift[0] // parts, shift[1] // parts)):
            return None if parts == 1 else f"{claimed}, and it repeats after {period // parts}"
    return f"{claimed}, and it does not repeat so"


def _moved(grid: Grid, x: Ints, y: Ints, by: Shifted) -> tuple[Ints, Ints]:
    x, y = x + grid.columns_to(by, y), y + by.v
    return (x % grid.width, y % grid.height) if grid.wraps else (x, y)


def _recurs(first: State, later: State, by: Shifted) -> bool:
    grid = first.grid
    if first.population != later.population:
        return False
    for was, now in zip(first.fields, later.fields, strict=True):
        if by == (0, 0, 0):
            if not np.array_equal(was.cells, now.cells):
                return False
            continue
        y, tile, x = np.nonzero(was.cells.reshape(grid.shape))
        x, y = _moved(grid, x, y, by)
        if np.any((x < 0) | (x >= grid.width) | (y < 0) | (y >= grid.height)):
            return False
        if not np.array_equal(now.cells.reshape(grid.shape)[y, tile, x], was.cells[was.cells > 0]):
            return False
    for before, after in zip(first.machines, later.machines, strict=True):
        memory = before.memory.copy()
        if isinstance(before.rule.form, Walk):
            memory[:, 0], memory[:, 1] = _moved(grid, memory[:, 0], memory[:, 1], by)
        if not np.array_equal(memory, after.memory):
            return False
    return True


def _is_dead(world: Simulation) -> bool:
    """Empty, and not just between two flashes."""
    later = world.fork()
    later.step(1)
    return world.state.population == later.state.population == 0


def _death(scene: Scene, world: Simulation, dies: bool | int) -> str | None:
    if isinstance(dies, bool):
        end = world.fork()
        end.step(scene.shown_steps)
        if _is_dead(end) == dies:
            return None
        claim, truth = ("dies", "lives on") if dies else ("lives on", "is dead")
        return (
            f"the scene claims that it {claim}, and at generation {end.state.generation} it {truth}"
        )
    claimed = f"the scene claims that it dies at generation {dies}"
    if dies < scene.generation:
        return f"{claimed}, and it starts later"
    run = Simulation(scene, world.threads)
    if dies > scene.generation:
        run.step(dies - 1 - scene.generation)
        if not run.state.population:
            return f"{claimed}, and it is empty before that"
        run.step(1)
    return None if _is_dead(run) else f"{claimed}, and it lives on"
