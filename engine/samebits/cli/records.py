"""The command `samebits records`."""

import json
from pathlib import Path
from typing import Any

import click

from samebits.base import files
from samebits.base.errors import InputError
from samebits.cli.jobs import PATH, catalogue_option, open_catalogue
from samebits.search import reports
lazy from samebits.search import scene_export
lazy from samebits.search.records import SearchRecord

_names = click.argument("names", metavar="[RECORD]...", nargs=-1)
_job = click.option("--job", help="Look in this job alone. With no RECORD, take all its records.")


@click.group()
def records() -> None:
    """Use what searches have found. RECORD is a name, or the start of an id."""


def _look_up(names: tuple[str, ...], job: str | None, catalogue_path: Path) -> list[SearchRecord]:
    """Return the one record that each name means or, with no names, all the records of a job."""
    catalogue = open_catalogue(catalogue_path)
    if not (names or job):
        raise click.UsageError("name records, or give --job")
    job, found = job and catalogue.job(job).spec.id, []
    if job and not names:
        return [find.record for find in reports.rank(catalogue.finds(job))]
    for name in names:
        if not (matches := catalogue.records(click.format_filename(name).strip(), job)):
            raise InputError(f"there is no record {name[:80]!r}. `samebits jobs report` lists them")
        if len(matches) > 1:
            choices = (f"{r.id[:8]} ({r.rule[:40]} on {r.tiling})" for r in matches[:20])
            raise InputError(f"{name[:80]!r} could be {' or '.join(choices)}")
        found += matches
    return found


@records.command()
@_names
@_job
@catalogue_option
def show(**selection: Any) -> None:
    """Print records, a line of JSON for each."""
    for record in _look_up(**selection):
        click.echo(json.dumps({"id": record.id, "flag": record.flag, **json.loads(record.json)}))


@records.command()
@_names
@_job
@click.option("--to", "target", type=PATH, help="Write this file, in place of printing.")
@catalogue_option
def scene(target: Path | None, **selection: Any) -> None:
    """Make a scene with claims of a record, or a contact sheet of several."""
    if target and target.exists():
        raise InputError(f"{target} exists already. Remove it, or give another name")
    text = scene_export.as_toml(_look_up(**selection))
    if target:
        files.write(target, text.encode())
    else:
        click.echo(text, nl=False)
