"""The commands that run one input and report on it: `run`, `identify` and `census`."""

import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click
from click import IntRange

from samebits.automata.scene.claim_keys import LONGEST_RUN, OBJECT_PERIOD, SETTLING, WITHIN
from samebits.base.errors import InputError, error_context
from samebits.cli import options
from samebits.cli.reporting import print_result
from samebits.scenes.formats import FORMATS
lazy from samebits.cli import scene_work
lazy from samebits.scenes import checks
lazy from samebits.scenes.reading import scene_files

_PERIOD_HELP = "Then look for an exact repeat within this many generations."
_gens = click.option(
    "--gens",
    type=IntRange(0),
    default=0,
    help="Extra generations to run after the scene's commands.",
)
_json = click.option("--json", "as_json", is_flag=True, help="Print the result as one JSON object.")


def _limit(name: str, default: int, text: str) -> Callable[[options.Command], options.Command]:
    return click.option(name, type=IntRange(1, LONGEST_RUN), default=default, help=text)


@click.command()
@click.argument("source", metavar="INPUT", type=options.INPUT)
@_gens
@options.seed
@click.option(
    "--threads", type=int, help="The maximum number of threads. Results do not depend on it."
)
@click.option("--cpu", is_flag=True, help="Never use a GPU.")
@click.option(
    "--gpu", is_flag=True, help="Use a GPU, even a software one, wherever the rules allow."
)
@click.option("--expect", metavar="HASH", help="Fail unless the run ends on this hash.")
@click.option("--period", metavar="WITHIN", type=IntRange(1), help=_PERIOD_HELP)
@options.output_files(*FORMATS)
@click.option("--name", help="Write this labelled figure or recorded table of the scene.")
@_json
def run(
    source: Path,
    gens: int,
    seed: int | None,
    threads: int | None,
    cpu: bool,
    gpu: bool,
    expect: str | None,
    period: int | None,
    name: str | None,
    as_json: bool,
    **paths: Path | None,
) -> None:
    """Run a scene, a pattern file, a picture with its scene, preset:ID or apgcode:CODE."""
    if cpu and gpu:
        raise click.UsageError("give --cpu or --gpu, not both")
    if expect is not None and not re.fullmatch("[0-9a-f]{16}", expect := expect.strip().lower()):
        raise InputError(f"--expect takes a hash of 16 hex digits, not {expect!r}")
    outputs = options.check_outputs(paths)
    if name is not None and not outputs:
        raise click.UsageError("--name needs a file to write: give --png or --csv too")
    scene, record = scene_files.read(source).with_seed(seed)
    backend = "cpu" if cpu else "gpu" if gpu else "auto"
    keys = {"record": record, "gens": gens, "period": period, "with_timing": as_json, "name": name}
    report = scene_work.call(scene_work.run, source, scene, outputs, backend, threads, **keys)
    result, errors, notes = report
    click.echo(notes, err=True, nl=False)
    _print(result, as_json)
    if expect not in (None, result["hash"]):
        errors.append(f"the hash is {result['hash']}, not the expected {expect}")
    with error_context(source):
        checks.raise_on_failure(errors)


def _print(result: dict[str, Any], as_json: bool) -> None:
    if as_json:
        click.echo(json.dumps(result))
    else:
        print_result(result)


@click.command()
@click.argument("source", metavar="INPUT", type=options.INPUT)
@_gens
@options.seed
@_limit("--within", WITHIN, "The longest period to look for.")
@_json
def identify(source: Path, gens: int, seed: int | None, within: int, as_json: bool) -> None:
    """Say what a pattern is: its kind, apgcode, period, heat and range of rules."""
    _examine(source, seed, as_json, gens=gens, task="identify", limits=[within])


@click.command()
@click.argument("source", metavar="INPUT", type=options.INPUT)
@_gens
@options.seed
@_limit("--generations", SETTLING, "How long to wait for it to settle.")
@_limit("--period", OBJECT_PERIOD, "The longest period that an object may have.")
@_json
def census(
    source: Path, gens: int, seed: int | None, generations: int, period: int, as_json: bool
) -> None:
    """Run a pattern until it settles, and count the objects that it leaves."""
    _examine(source, seed, as_json, gens=gens, task="census", limits=[generations, period])


def _examine(source: Path, seed: int | None, as_json: bool, **keys: Any) -> None:
    scene, record = scene_files.read(source).with_seed(seed)
    result, errors, _ = scene_work.call(
        scene_work.examine, source, scene, {}, record=record, **keys
    )
    _print({k: v for k, v in result.items() if as_json or v is not None}, as_json)
    with error_context(source):
        checks.raise_on_failure(errors)
