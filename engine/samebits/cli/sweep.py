"""samebits sweep"""

import json
import re
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from samebits.base.errors import InputError, located
from samebits.cli import outputs

if TYPE_CHECKING:
    from samebits.scenes.keys import Scene


@click.command()
@click.argument("source", metavar="SCENE", type=click.Path(path_type=Path, readable=False))
@click.option(
    "--vary",
    metavar="KEY=V,V",
    multiple=True,
    help="A key and its values, as in robots=2,4,6 or robots=2..9, in place of the scene's.",
)
@click.option("--replications", type=int, help="Runs of each combination, under as many seeds.")
@click.option(
    "--interval",
    type=click.Choice(["t", "bootstrap"], case_sensitive=False),
    help="How the 95% intervals are made, in place of the scene's method.",
)
@click.option("--gens", type=click.IntRange(0), default=0, help="Run on after the commands.")
@click.option("--seed", type=int, help="The first seed, in place of the scene's.")
@click.option(
    "--workers",
    type=click.IntRange(1, 1024),
    help="Use so many processes. No result depends on it.",
)
@outputs.options("png", "svg", "save", "csv")
@click.option("--summary", type=outputs.FILE, help="Write the means and intervals as CSV.")
@click.option("--json", "as_json", is_flag=True, help="Print the arms and their runs as JSON.")
def sweep(
    source: Path,
    vary: tuple[str, ...],
    replications: int | None,
    interval: str | None,
    gens: int,
    seed: int | None,
    workers: int | None,
    summary: Path | None,
    as_json: bool,
    **paths: Path | None,
) -> None:
    """Run a scene for each combination of some keys' values, with the same seeds for each."""
    from msgspec.structs import replace

    from samebits.automata.scene.claim_keys import Claims
    from samebits.cli import scene_work
    from samebits.models.discovery import Library
    from samebits.scenes import checks, isolation, scene_files
    from samebits.scenes.resolve import stepped

    wanted = outputs.wanted(paths)
    outputs.wanted({"csv": summary})
    scene = scene_files.read_scene(source, edit=partial(_with_sweep, vary, replications, interval))
    scene = scene_files.reseeded(scene, seed)
    scene = replace(stepped(scene, gens), claims=Claims(), record=None) if gens else scene
    library = Library.for_file(source)
    names = {kind: scene_work.path_for(path, scene, library) for kind, path in wanted.items()}
    means = scene_work.path_for(summary, scene, library) if summary else None
    with located(source):
        result, faults, table = isolation.call(
            scene_work.sweep,
            scene,
            library,
            exempt=[*names.values(), *filter(None, [means])],
            workers=workers,
            wanted=names,
            summary=means,
            with_arms=as_json,
        )
    if as_json:
        click.echo(json.dumps(result))
    else:
        click.echo(table)
        click.echo("\n".join(["", *outputs.lines(result | {"measures": {}})]))
    with located(source):
        checks.insist(faults)


def _with_sweep(
    vary: tuple[str, ...], replications: int | None, interval: str | None, scene: "Scene"
) -> "Scene":
    """Options make it another sweep, of which the scene's claims and record say nothing."""
    from msgspec.structs import replace

    from samebits.automata.scene.claim_keys import Claims
    from samebits.scenes import parsing
    from samebits.scenes.key_types import plain
    from samebits.scenes.keys import Figure, Sweep

    if not vary and replications is None and not (interval and scene.sweep):
        if scene.sweep is None:
            raise InputError("it has no [sweep], so give --vary or --replications")
        return scene
    keys = plain(scene.sweep or Sweep())
    saved_with_intervals = "arms" in keys and "replications" in keys
    keys.setdefault("interval", "bootstrap" if saved_with_intervals else "t")
    if interval:
        keys["interval"] = interval
    if vary:
        keys |= {"vary": list(map(_varied, vary)), "arms": ()}
    if replications is not None:
        keys["replications"] = replications
    plot = scene.figure.plot and replace(scene.figure.plot, x_label="")
    figure = scene.figure if scene.sweep and not vary else Figure(plot=plot)
    own = parsing.from_data({"sweep": keys}).sweep
    return replace(scene, sweep=own, claims=Claims(), figure=figure, record=None)


def _varied(text: str) -> dict[str, Any]:
    from samebits.scenes import parsing

    key, equals, values = text.partition("=")
    if not (equals and key.strip() and values.strip()):
        raise InputError(f"--vary takes KEY=VALUE,VALUE, not {text!r}")
    if ends := re.fullmatch(r"\s*(-?\d{1,18})\s*\.\.\s*(-?\d{1,18})\s*", values):
        return {"key": key, "range": [int(ends[1]), int(ends[2])]}
    try:
        return {"key": key, "values": parsing.decoded(f"v = [{values}]".encode(), False)["v"]}
    except InputError:  # words need no quotes
        return {"key": key, "values": [value.strip() for value in values.split(",")]}
