"""Checking a scene's claims by running it. States are compared, never hashes."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from samebits.automata.kernels.cpu.serial import highways
from samebits.automata.kernels.unbounded.tree_statistics import Box, TreeStatistics, statistics_of
from samebits.automata.rules.form_states import Ants
from samebits.automata.rules.forms import Walk
from samebits.automata.runtime.claims.boundary_contact import first_touch
from samebits.automata.runtime.periods import find_period
from samebits.automata.runtime.simulation import Simulation
from samebits.automata.runtime.state import State
from samebits.automata.runtime.unbounded_state import OpenState, points_of, sparse
from samebits.automata.scene.claim_keys import Highway
from samebits.automata.scene.keys import AutomataScene
from samebits.automata.tilings.domain import Domain
from samebits.automata.tilings.grid import Grid
from samebits.automata.tilings.periodic.unit_cell import LatticeSite
from samebits.base.arrays import Ints
from samebits.scenes.key_types import MAX_ANT_STEPS

_LONGEST_WAIT = 2000
_FIRST_STRETCH = 256


def false_by_running(scene: AutomataScene, world: Simulation) -> Iterator[str]:
    """A sentence for each false claim, the population aside. `world` has replayed the scene."""
    claims = scene.claims
    state = world.state
    if claims.counts is not None and (counts := state.counts()) != _trimmed(claims.counts):
        shown = counts if len(counts) < 256 else "of more than 255 states"
        yield f"the scene claims the counts {list(claims.counts)}, and they are {shown}"
    if claims.lost not in (None, state.lost):
        yield f"the scene claims that {claims.lost} grains are lost, and {state.lost} are"
    if claims.period and (fault := _period(world, claims.period, claims.displacement or (0, 0))):
        yield fault
    if claims.dies is not None and (fault := _death(scene, world, claims.dies)):
        yield fault
    if claims.highway and (fault := _highway(scene, world, claims.highway)):
        yield fault
    if claims.never_reaches_edge is not None:
        generations = scene.steps + max(scene.shown_steps, claims.period or 0)
        touched = first_touch(scene, generations, world.hardware.threads)
        if claims.never_reaches_edge and touched is not None:
            yield f"the scene claims never to reach the edge, and does in generation {touched}"
        elif not claims.never_reaches_edge and touched is None:
            yield "the scene claims to reach the edge, and never does"


def _highway(scene: AutomataScene, world: Simulation, claimed: Highway) -> str | None:
    start = Simulation(scene, world.hardware).state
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


def _trimmed(counts: Sequence[int]) -> list[int]:
    return list(np.trim_zeros(list(counts), "b"))


def _period(world: Simulation, period: int, shift: tuple[int, int]) -> str | None:
    """A shorter period must divide this one, and its displacements must add up to this one's."""
    claimed = f"the scene claims a period of {period}"
    claimed += f" with a displacement of {list(shift)}" if any(shift) else ""
    first, later, grid = world.state, world.fork(), world.state.grid
    if not isinstance(first, OpenState) and (
        abs(shift[0]) >= grid.shape[2] or abs(shift[1]) >= grid.height
    ):
        return f"{claimed}, which is as large as the grid"
    small = [n for n in range(1, math.isqrt(period) + 1) if period % n == 0]
    for after in sorted({*small, *(period // n for n in small)}):
        later.step(first.generation + after - later.state.generation)
        whole = after == period or not any(shift)
        moves = (
            [LatticeSite(0, *shift)]
            if whole
            else _parts(first, later.state, shift, period // after)
        )
        if any(_recurs(first, later.state, move) for move in moves):
            return None if after == period else f"{claimed}, and it repeats after {after}"
    return f"{claimed}, and it does not repeat so"


def _places(state: State, grid: Grid) -> Ints:
    """Where the ants are, or else the non-zero cells: rows of (u, v), along the lattice."""
    if ants := next((ants for ants in state.ants if len(ants.rows)), None):
        x, y = ants.x, ants.y
    elif isinstance(state, OpenState):
        # A move without end takes a pattern's corner to its corner.
        corners = [census.bounds[:2] for census in state.censuses if census.bounds]
        return np.array(corners[:1], object).reshape(-1, 2)
    else:
        y, _, x = np.nonzero(
            np.any([f.cells for f in state.fields], axis=0).reshape(state.grid.shape)
        )
    return np.stack([x - grid.row_shifts(y), y], axis=1)


def _parts(first: State, later: State, shift: tuple[int, int], parts: int) -> list[LatticeSite]:
    """The moves that take something to something, and that make `shift` when done `parts` times."""
    grid = first.grid
    assert isinstance(grid, Grid)
    was = _places(first, grid)
    if not len(was):
        return [LatticeSite(0, 0, 0)]
    moves = _places(later, grid) - was[0]
    u, v = (parts * moves - shift).T
    if grid.wraps:
        laps, v = np.divmod(v, grid.height)
        u = (u + grid.row_shifts(laps * grid.height)) % grid.width
    return [LatticeSite(0, *move) for move in moves[(u == 0) & (v == 0)].tolist()]


def _moved(grid: Domain, x: Ints, y: Ints, by: LatticeSite) -> tuple[Ints, Ints]:
    assert isinstance(grid, Grid)
    x, y = x + grid.column_offsets(by, y), y + by.v
    return (x % grid.width, y % grid.height) if grid.wraps else (x, y)


def _is_moved(was: TreeStatistics, now: TreeStatistics, by: LatticeSite) -> bool:
    moved = was.bounds and Box(
        *(edge + step for edge, step in zip(was.bounds, by[1:] * 2, strict=True))
    )
    return moved == now.bounds and np.array_equal(points_of(was), points_of(now))


def _recurs(first: State, later: State, by: LatticeSite) -> bool:
    grid = first.grid
    if first.population != later.population or not first.progress.is_like(later.progress):
        return False
    if by == (0, 0, 0) and not first.has_cells_of(later):
        return False
    for was, now in zip(first.fields, later.fields, strict=True) if by != (0, 0, 0) else ():
        if isinstance(first, OpenState):
            if not _is_moved(
                statistics_of(sparse(was).cells), statistics_of(sparse(now).cells), by
            ):
                return False
            continue
        y, tile, x = np.nonzero(was.cells.reshape(grid.shape))
        x, y = _moved(grid, x, y, by)
        if np.any((x < 0) | (x >= grid.shape[2]) | (y < 0) | (y >= grid.height)):
            return False
        if not np.array_equal(now.cells.reshape(grid.shape)[y, tile, x], was.cells[was.cells > 0]):
            return False
    for before, after in zip(first.automata, later.automata, strict=True):
        expected = before.form_state.copy()
        if isinstance(expected, Ants) and by != (0, 0, 0):
            expected.x[:], expected.y[:] = _moved(grid, expected.x, expected.y, by)
        if expected.cycle_key() != after.form_state.cycle_key():
            return False
    return True


def _is_dead(world: Simulation) -> bool:
    """Empty, and not just between two flashes, or until chance or a script brings something."""
    state, later, generations = world.state, world.fork(), 1
    may_revive = state.progress.watches or any(a.form.has_random_births for a in state.running)
    if not state.population and may_revive:
        if (found := find_period(world, _LONGEST_WAIT)) is None:
            return False
        generations = sum(found) - state.generation
    for _ in range(generations):
        if later.state.population:
            return False
        later.step(1)
    return not later.state.population


def _run_or_skip_to(run: Simulation, generation: int, last_command: int) -> None:
    """Reach the cells of a generation, leaving out what follows a death, and whole cycles."""
    run.step(min(generation, last_command) - run.generation)
    stretch = _FIRST_STRETCH
    while (left := generation - run.generation) > stretch:
        run.step(stretch)
        if not run.state.population and _is_dead(run):
            return
        # Looking for a cycle takes single steps, so it gets a small share of the time.
        if cycle := find_period(run, min(stretch // _FIRST_STRETCH, _LONGEST_WAIT)):
            first, period = cycle
            if first < generation:
                generation = first + (generation - first) % period
        stretch *= 2
    run.step(left)


def _death(scene: AutomataScene, world: Simulation, dies: bool | int) -> str | None:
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
    run = Simulation(scene, world.hardware)
    if dies > scene.generation:
        _run_or_skip_to(run, dies - 1, scene.generation + scene.steps)
        if not run.state.population:
            return f"{claimed}, and it is empty before that"
        run.step(1)
    return None if _is_dead(run) else f"{claimed}, and it lives on"
