"""The golden runs behind the engine's pins. Each gives a row: an id, and some hashes.

A golden run is a small, fixed computation. Its row is pinned, that is, stored in the repository, so
that any change in what the engine computes is noticed.
"""

from collections.abc import Iterator
from itertools import cycle, product
from typing import Any

from samebits.automata.kernels.lenia_tables import growth_table
from samebits.automata.kernels.neighbourhoods import lattice_taps, patch_range_table
from samebits.automata.rules import registry as rules
from samebits.automata.rules.family import Rule
from samebits.automata.rules.forms import Blocks, Convolution, Toppling, Walk
from samebits.automata.runtime.backends.bounded import Hardware
from samebits.automata.runtime.simulation import Simulation
from samebits.automata.runtime.state import WorldState
from samebits.automata.scene.keys import AutomataScene
from samebits.automata.scene.normalise.starts import LEVELS
from samebits.automata.scene.presets import all_presets
from samebits.automata.tilings import registry as tilings
from samebits.automata.tilings.fingerprint import fingerprint
from samebits.automata.tilings.grid import Grid
from samebits.automata.tilings.patch import Patch
from samebits.automata.tilings.periodic import archimedean, isohedral
from samebits.automata.tilings.periodic.incidence import ISOHEDRAL_TYPES
from samebits.automata.tilings.registry import TilingOptions
from samebits.base import checksums, installation
from samebits.base.arrays import Integers
from samebits.exact.fnv import fnv1a, little_endian
from samebits.sandbox import workers
from samebits.scenes.reading import parsing
from samebits.scenes.reading.normalise import normalise
from samebits.scenes.source import GoldenRows

Row = tuple[str, tuple[str, ...]]

_BOUNDARIES = ("dead", "wrap", "live")
_LENIA_GRIDS = ("square", "hex", "triangle", "3.6.3.6", "laves-3.3.4.3.4")
_LENIA_PATCHES = ("penrose-rhomb", "spectre")
_SOUP = {"random": 0.35}
_AUTOMATA: dict[str, dict[str, Any]] = {
    "life-like": {"rule": "B25/S346", "start": _SOUP},
    "edge": {"rule": "B03/S12", "neighbours": "edge", "start": _SOUP},
    "generations": {"rule": "B2/S345/C5", "start": _SOUP},
    "ant": {"rule": "Ant RLLR", "steps_per_gen": 100},
}


def measure() -> GoldenRows:
    """Compute every row with the engine as it is now. A second core shares the compiling."""
    if installation.cores() == 1:
        return _bounded_rows() | other_rows()
    with workers.run_in_background(workers.Task(other_rows)) as others:
        return _bounded_rows() | dict(others())


def _bounded_rows() -> dict[str, tuple[str, ...]]:
    return dict((*_dynamics(), *_semantics(), *_presets()))


def other_rows() -> dict[str, tuple[str, ...]]:
    """The rows of geometry, weights and the open plane, which a second process can compute."""
    return dict((*_geometry().items(), *_weights(), *_open_dynamics()))


def _geometry() -> GoldenRows:
    """Thousands of tilings take a while, so their rows are kept until what they rest on changes."""
    patterns = ["base/jit.py", "base/numba_internals.py", "exact/*.py"]
    patterns += "automata/tilings/**/*.py", "automata/tilings/**/*.txt", "automata/golden_runs.py"
    source = installation.files_digest(path for p in patterns for path in installation.sources(p))
    key = installation.digest(source, *installation.engine_key()[1:])
    kept = installation.cache_folder("geometry") / key
    rows: GoldenRows | None = checksums.load(kept, dict[str, tuple[str, ...]])
    if rows is None:
        rows = {f"geometry:{name}": fingerprint(name) for name in tilings.all_ids()}
        for name, kind in ISOHEDRAL_TYPES.items():
            moved = TilingOptions((0.05,) * isohedral.parameter_count(kind), bend=0.05)
            rows[f"geometry:{name}/moved"] = fingerprint(name, moved)
        checksums.store(kept, rows)
    return rows


def _run(tiling: dict[str, Any], automata: list[dict[str, Any]], generations: int) -> WorldState:
    scene = parsing.converted({"tiling": tiling, "automata": automata}, AutomataScene)
    world = Simulation(normalise(scene, None), Hardware(2))
    world.step(generations)
    return world.state


def _dynamics() -> Iterator[Row]:
    boundaries = cycle(_BOUNDARIES)
    for family in archimedean.TILINGS:
        for name, automaton in _AUTOMATA.items():
            tiling = {"family": family, "cells": 4096, "boundary": next(boundaries)}
            yield f"dynamics:{family}/{name}", (_run(tiling, [automaton], 48).hash,)
    for family, boundary in zip(tilings.APERIODIC_LEVELS, cycle(("dead", "live"))):
        for name in ("life-like", "edge", "generations"):
            state = _run({"family": family, "boundary": boundary}, [_AUTOMATA[name]], 48)
            yield f"dynamics:{family}/{name}", (state.hash,)
    ant = {"rule": "Ant RL", "steps_per_gen": 9}
    state = _run({"cells": 4096}, [{"rule": "W30"}, {"rule": "B3/S23"}, ant], 48)
    yield "dynamics:square/shared", (state.hash,)
    # Large enough for threads and bands, and long enough for ages to be skipped at first.
    for name, size in (("life-like", [2000, 1001]), ("generations", [500, 601])):
        state = _run({"size": size, "boundary": "wrap"}, [_AUTOMATA[name]], 300)
        yield f"dynamics:square/large-{name}", (state.hash,)
    # These runs are long enough to be compiled to circuits.
    for name, family, automaton in (
        ("cyclic", "hex", {"rule": "Cyclic 16/1", "start": {"random": 1}}),
        ("isotropic", "square", {"rule": "B3/S2-i34q", "start": _SOUP}),
        ("pile", "square", {"rule": "Sandpile", "start": {"pile": 30_000}}),
    ):
        state = _run({"family": family, "size": [600, 401]}, [automaton], 1500)
        yield f"dynamics:{family}/large-{name}", (state.hash,)


def _open_dynamics() -> Iterator[Row]:
    for name, family, side in (
        ("life-like", "square", 9),
        ("generations", "hex", 9),
        ("ant", "3.6.3.6", 9),
        ("range", "square", 40),
    ):
        automaton = _AUTOMATA.get(name) or {"rule": "Bosco", "start": {"random": 0.5}}
        state = _run({"family": family, "size": [side, side], "boundary": "open"}, [automaton], 70)
        yield f"dynamics:{family}/open-{name}", (state.hash,)


def _semantics() -> Iterator[Row]:
    """Give a row for each rule family: its version, and a hash of the cells that its examples
    reach.

    The runs use neither a random start nor the state hash, so that little but a change of rule can
    move a row. A sandpile that gains grains is not run on a torus, where it could not lose them.
    """
    for family in rules.families().values():
        parts = []
        for example, boundary in product(family.examples, _BOUNDARIES):
            rule = rules.parse(example)[1]
            if boundary == "wrap" and isinstance(rule.form, Toppling) and rule.form.grains:
                continue
            size = [30, 24] if isinstance(rule.form, Blocks) else [29, 23]
            tiling = {"family": (*rule.tilings, "square")[0], "size": size, "boundary": boundary}
            for generations in (12, 600):
                state = _run(tiling, [{"rule": example, "start": _fixed_start(rule)}], generations)
                parts.append(little_endian(state.fields[0].cells))
        yield f"semantics:{family.id}", (str(family.version), f"{fnv1a(*parts):016x}")


def _fixed_start(rule: Rule) -> dict[str, Any]:
    """A start in which there is every state that does not follow from state 1 by itself."""
    cells = [[x, y] for y in range(23) for x in range(29) if (x * x * y + 3 * x + y * y) % 7 < 3]
    if isinstance(rule.form, Walk) or (rule.look == "fading" and not rule.mixed):
        return {"cells": cells}
    highest = 11 if rule.look == "heights" else min(rule.states - 1, LEVELS)
    return {"cells": cells, "state": [1 + (x * y * y + 37 * x + y) % highest for x, y in cells]}


def _presets() -> Iterator[Row]:
    for name in all_presets():
        world = Simulation(normalise(AutomataScene(preset=name), None), Hardware(2))
        world.step(48)
        yield f"presets:{name}", (world.state.hash,)


def _weights() -> Iterator[Row]:
    """Hash the integer weights and the growth tables of Lenia's examples."""
    forms = [rules.parse(example)[1].form for example in rules.families()["lenia"].examples]
    convolutions = [form for form in forms if isinstance(form, Convolution)]
    for family in _LENIA_GRIDS + _LENIA_PATCHES:
        parts: list[Integers] = []
        for form in convolutions:
            if family in _LENIA_PATCHES:
                parts += patch_range_table(form, Patch(family, None, 200, "dead"), "touch")
            else:
                parts += lattice_taps(form, Grid(family, 8, 8, "dead"), "touch")
        yield f"weights:{family}", (f"{fnv1a(*map(little_endian, parts)):016x}",)
    tables = (little_endian(growth_table(form).table) for form in convolutions)
    yield "weights:growth", (f"{fnv1a(*tables):016x}",)
