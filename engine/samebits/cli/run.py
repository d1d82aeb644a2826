"""samebits run"""

import json
import re
from pathlib import Path

import click

from samebits.cli import outputs
from samebits.cli.reporting import progress, quiet_models
from samebits.errors import InputError, located
from samebits.formats.rle import CELLS_ONLY


@click.command()
@click.argument("source", metavar="INPUT", type=click.Path(path_type=Path, readable=False))
@click.option(
    "--gens", type=click.IntRange(0), default=0, help="Run on after the scene's commands."
)
@click.option("--seed", type=int, help="Use this seed in place of the scene's.")
@click.option("--threads", type=int, help="Use at most this many. No result depends on it.")
@click.option("--cpu", is_flag=True, help="Never use a GPU.")
@click.option("--gpu", is_flag=True, help="Use a GPU, a software one too, for all that it can run.")
@click.option("--expect", metavar="HASH", help="Fail unless the run ends on this hash.")
@click.option(
    "--period",
    metavar="WITHIN",
    type=click.IntRange(1),
    help="Then look for an exact repeat within so many generations.",
)
@outputs.options(*outputs.KINDS)
@click.option("--json", "as_json", is_flag=True, help="Print the result as one JSON object.")
def run(
    source: Path,
    gens: int,
    seed: int | None,
    threads: int | None,
    cpu: bool,
    gpu: bool,
    expect: str | None,
    period: int | None,
    as_json: bool,
    **paths: Path | None,
) -> None:
    """Run a scene, a pattern file, a picture with its scene, preset:ID or apgcode:CODE."""
    from samebits import saving
    from samebits.models import subjects
    from samebits.models.library import Library
    from samebits.world import checks, exports, sources
    from samebits.world.backends import Hardware
    from samebits.world.periods import find_period
    from samebits.world.resolving import stepped
    from samebits.world.simulation import Simulation

    if cpu and gpu:
        raise click.UsageError("give --cpu or --gpu, not both")
    if expect is not None and not re.fullmatch("[0-9a-f]{16}", expect := expect.strip().lower()):
        raise InputError(f"--expect takes a hash of 16 hex digits, not {expect!r}")
    wanted = outputs.wanted(paths)
    scene = sources.reseeded(sources.read_scene(source), seed)
    hardware = Hardware.named("cpu" if cpu else "gpu" if gpu else "auto", threads)
    with located(source), progress(stepped(scene, gens).total_steps) as advance, quiet_models():
        world = subjects.start(scene, hardware, Library.for_file(source))
        if period and not isinstance(world, Simulation):
            raise InputError("--period is for automata")
        saving.check_writable(world, wanted, pictures_too=not (scene.panels or scene.figure.plot))
        world.replay(scene, advance)
        faults = subjects.faults(scene, world)
        world.step(gens, advance)
    with quiet_models():
        outputs.write(world, wanted)
        result, measures = subjects.result(world), world.measures
    if isinstance(world, Simulation) or as_json:
        result = {"generation": 0, "population": measures.get("population", 0), **result}
        result |= {"backend": world.backend, "step_seconds": round(world.step_seconds, 6)}
    if isinstance(world, Simulation):
        for kind in sorted(wanted.keys() & {"rle", "mc"}):
            if exports.golly_rule(world.state, kind) is None:
                click.echo(f"{wanted[kind]}: {CELLS_ONLY}", err=True)
        if period:
            result["repeats_from"], result["period"] = find_period(world, period) or (None, None)
    click.echo(json.dumps(result) if as_json else "\n".join(outputs.lines(result)))
    if expect not in (None, result["hash"]):
        faults.append(f"the hash is {result['hash']}, not the expected {expect}")
    with located(source):
        checks.insist(faults)
