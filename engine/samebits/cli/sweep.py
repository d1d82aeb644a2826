"""The command `samebits sweep`."""

import json
import re
from functools import partial
from pathlib import Path
from typing import Any

import click
lazy from msgspec.structs import replace

from samebits.base.errors import InputError, error_context
from samebits.cli import options
from samebits.cli.reporting import print_result, print_table
lazy from samebits.cli import scene_work
lazy from samebits.scenes import checks
lazy from samebits.scenes.command_log import add_steps
lazy from samebits.scenes.key_types import cleared, plain
lazy from samebits.scenes.keys import Scene, Sweep
lazy from samebits.scenes.reading import parsing, scene_files

_WORKERS = click.IntRange(1, 1024)
_METHODS = click.Choice(["t", "bootstrap"], case_sensitive=False)
_VARY_HELP = "A key and its values, as in robots=2,4,6 or robots=2..9, in place of the scene's."


@click.command()
@click.argument("source", metavar="SCENE", type=options.INPUT)
@click.option("--vary", metavar="KEY=V,V", multiple=True, help=_VARY_HELP)
@click.option("--replications", type=int, help="Runs of each combination, under as many seeds.")
@click.option("--interval", type=_METHODS, help="Make the 95% intervals by this method.")
@click.option("--gens", type=click.IntRange(0), default=0, help="Further generations to run.")
@click.option("--seed", type=int, help="The first seed, in place of the scene's.")
@click.option(
    "--workers", type=_WORKERS, help="The number of processes. Results do not depend on it."
)
@options.output_files("png", "svg", "json", "csv")
@click.option("--summary", type=options.OUTPUT, help="Write the means and intervals as CSV.")
@click.option("--json", "as_json", is_flag=True, help="Print the means and every run as JSON.")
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
    options.check_outputs({"csv": summary})
    outputs = options.check_outputs(paths) | ({"summary": summary} if summary else {})
    edit = partial(_apply_options, vary, replications, interval)
    scene, record = scene_files.read(source, edit=edit).with_seed(seed)
    if gens:
        scene, record = cleared(add_steps(scene, gens), "claims"), None
    result, errors, table = scene_work.call(
        scene_work.sweep, source, scene, outputs, "cpu", workers, record=record, with_arms=as_json
    )
    if as_json:
        click.echo(json.dumps(result))
    else:
        print_table(table)
        click.echo()
        print_result(result | {"measures": {}})
    with error_context(source):
        checks.raise_on_failure(errors)


def _apply_options(
    vary: tuple[str, ...], replications: int | None, interval: str | None, scene: Scene
) -> Scene:
    """Return the scene with the options put into its [sweep].

    That makes it another sweep, so its claims are dropped.
    """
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
        keys |= {"vary": list(map(_parse_vary, vary)), "arms": ()}
    if replications is not None:
        keys["replications"] = replications
    sweep = parsing.from_data({"sweep": keys}).sweep
    if vary or not scene.sweep:
        plot = scene.figure.plot and cleared(scene.figure.plot, "x_label", "x_scale", "x_range")
        scene = cleared(scene, "figure").with_figure(plot=plot)
    return replace(cleared(scene, "claims"), sweep=sweep)


def _parse_vary(text: str) -> dict[str, Any]:
    """Turn the text of one --vary into the keys of an entry of `sweep.vary`."""
    key, equals, values = text.partition("=")
    if not (equals and key.strip() and values.strip()):
        raise InputError(f"--vary takes KEY=VALUE,VALUE, not {text!r}")
    if ends := re.fullmatch(r"\s*(-?\d{1,18})\s*\.\.\s*(-?\d{1,18})\s*", values):
        return {"key": key, "range": [int(ends[1]), int(ends[2])]}
    try:
        return {"key": key, "values": parsing.decoded(f"v = [{values}]".encode(), json=False)["v"]}
    except InputError:  # words need no quotes
        return {"key": key, "values": [value.strip() for value in values.split(",")]}
