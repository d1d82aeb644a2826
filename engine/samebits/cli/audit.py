"""The command `samebits audit`."""

import json
from collections.abc import Iterator
from pathlib import Path

import click
import msgspec

from samebits.base.errors import error_context
from samebits.cli import options
lazy from samebits.audit import auditor
lazy from samebits.audit.auditor import AuditReport
lazy from samebits.book.cache.feeding import FeedingLibrary
lazy from samebits.scenes.reading import scene_files


@click.command()
@click.argument("source", metavar="SCENE", type=options.INPUT)
@click.option("--steps", type=click.IntRange(0), help="Steps to follow, in place of the scene's.")
@options.seed
@click.option("--json", "as_json", is_flag=True, help="Print the report as one JSON object.")
def audit(source: Path, steps: int | None, seed: int | None, as_json: bool) -> None:
    """Run a scene again under other conditions, and say where it first differs."""
    scene = scene_files.read(source).with_seed(seed).scene
    with error_context(source):
        report = auditor.audit(scene, FeedingLibrary.for_file(source), steps)
    if as_json:
        fields = msgspec.to_builtins(report)
        click.echo(json.dumps({"identical": not report.finding, **fields}))
    else:
        click.echo("\n".join(_format_report(report)))
    raise SystemExit(1 if report.finding else 0)


def _format_report(report: AuditReport) -> Iterator[str]:
    if found := report.finding:
        yield "DIFFERENT"
        yield f"variation: {found.variation}"
        if found.values:
            yield f"first step: {found.step}" + f", in {found.run}" * bool(found.run)
            yield f"field: {found.field}"
            yield f"values: {found.values[0]}, and then {found.values[1]}"
        else:
            yield f"difference: {found.field}" + f", in {found.run}" * bool(found.run)
        yield f"likely cause: {found.cause}"
        yield from (f"  {suspect}" for suspect in found.suspects)
    else:
        yield "IDENTICAL"
        yield f"{report.steps:,} steps, " * bool(report.steps) + f"with: {', '.join(report.passed)}"
        if report.steps and not report.exact:
            yield "The last two compare only its measures, within their tolerances."
    if report.untried:
        yield f"not tried, as the code failed with it: {', '.join(report.untried)}"
    if report.suspects:
        yield "worth a look:"
        yield from (f"  {suspect}" for suspect in report.suspects)
