"""What `run`, `sweep` and `verify` do with a scene. With a model, that happens in the sandbox.

So each function takes and gives what JSON can hold, and loads the engine only when it is called.
"""

from pathlib import Path
from typing import Any, NamedTuple

from samebits.automata.patterns.rle import CELLS_ONLY
from samebits.base import files
from samebits.base.errors import InputError, located
from samebits.cli import outputs
from samebits.cli.reporting import progress
from samebits.models.discovery import Code, Library
from samebits.scenes.keys import Record, Scene
from samebits.scenes.resolve import stepped


class Report(NamedTuple):
    result: dict[str, Any]
    faults: list[str]
    """The claims and records that do not hold."""
    text: str = ""


def path_for(path: Path, scene: Scene, library: Library) -> str:
    """A path that means the same to a worker, which runs in the book's root."""
    return str(path.absolute() if scene.model and library.root != Path.cwd() else path)


def run(
    scene: Scene,
    codes: dict[str, Code],
    hardware: tuple[str, int | None],
    gens: int,
    period: int | None,
    wanted: dict[str, str],
    with_timing: bool,
) -> Report:
    """The report's text holds notes on the files that were written."""
    from samebits.automata.runtime import exports
    from samebits.automata.runtime.hardware import choose_hardware
    from samebits.automata.runtime.periods import find_period
    from samebits.automata.runtime.simulation import Simulation
    from samebits.scenes.stepping import saving
    from samebits.scenes.stepping import world as subjects

    with progress(stepped(scene, gens).total_steps) as advance:
        world = subjects.start(scene, choose_hardware(*hardware), Library(None, codes))
        if period and not isinstance(world, Simulation):
            raise InputError("--period is for automata")
        saving.check_writable(world, wanted, pictures_too=not (scene.panels or scene.figure.plot))
        world.replay(scene, advance)
        faults = subjects.faults(scene, world)
        world.step(gens, advance)
    outputs.write(world, wanted)
    result, notes = subjects.result(world), ""
    if isinstance(world, Simulation) or with_timing:
        result = {"generation": 0, "population": world.measures.get("population", 0), **result}
        result |= {"backend": world.backend, "step_seconds": round(world.step_seconds, 6)}
    if isinstance(world, Simulation):
        for kind in sorted(wanted.keys() & {"rle", "mc"}):
            if exports.golly_rule(world.state, kind) is None:
                notes += f"{wanted[kind]}: {CELLS_ONLY}\n"
        if period:
            result["repeats_from"], result["period"] = find_period(world, period) or (None, None)
    return Report(result, faults, notes)


def sweep(
    scene: Scene,
    codes: dict[str, Code],
    workers: int | None,
    wanted: dict[str, str],
    summary: str | None,
    with_arms: bool,
) -> Report:
    """The report's text is the table of means."""
    from samebits.automata.runtime.hardware import choose_hardware
    from samebits.scenes.stepping import world as subjects
    from samebits.sweeps import tables
    from samebits.sweeps.sweep_run import Swept

    swept = Swept(scene, choose_hardware("cpu", workers), Library(None, codes))
    with progress(scene.total_steps) as advance:
        swept.replay(scene, advance, insist=(workers or 1) > 1)
    faults, result = subjects.faults(scene, swept), subjects.result(swept)
    outputs.write(swept, wanted)
    table = tables.summary_table(swept)
    if summary:
        with located(summary):
            files.write(Path(summary), tables.as_csv(table))
    arms = tables.arms_as_data(swept) if with_arms else {}
    return Report(result | arms, faults, tables.as_text(table))


def verify(scene: Scene, codes: dict[str, Code], path: str) -> Record:
    from samebits.scenes.stepping import verifying

    with progress(scene.total_steps + scene.shown_steps) as advance:
        return verifying.verify(Path(path), scene, Library(None, codes), advance)
