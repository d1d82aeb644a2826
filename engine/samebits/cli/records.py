"""samebits records"""

import json
from pathlib import Path
from typing import TYPE_CHECKING

import click

from samebits.base.errors import InputError
from samebits.cli.jobs import PATH, in_catalogue, opened

if TYPE_CHECKING:
    from samebits.search.catalogue import Catalogue
    from samebits.search.records import Record

_names = click.argument("names", metavar="[RECORD]...", nargs=-1)
_within = click.option("--job", help="Look in this job alone. With no RECORD, take all of its.")


@click.group()
def records() -> None:
    """Use what searches have found. RECORD is a name, or the start of an id."""


def _chosen(catalogue: "Catalogue", names: tuple[str, ...], job: str | None) -> "list[Record]":
    from samebits.search import reports

    if not (names or job):
        raise click.UsageError("name records, or give --job")
    job, found = job and catalogue.job(job).task.id, []
    if job and not names:
        return [find.record for find in reports.ranked(list(catalogue.finds(job)))]
    for name in names:
        if not (own := catalogue.records(click.format_filename(name).strip(), job)):
            raise InputError(f"there is no record {name[:80]!r}. `samebits jobs report` lists them")
        if len(own) > 1:
            choices = (f"{r.id[:8]} ({r.rule[:40]} on {r.tiling})" for r in own[:20])
            raise InputError(f"{name[:80]!r} could be {' or '.join(choices)}")
        found += own
    return found


@records.command()
@_names
@_within
@in_catalogue
def show(names: tuple[str, ...], job: str | None, path_of_catalogue: Path) -> None:
    """Print records, a line of JSON for each."""
    for record in _chosen(opened(path_of_catalogue), names, job):
        click.echo(json.dumps({"id": record.id, "flag": record.flag, **json.loads(record.text)}))


@records.command()
@_names
@_within
@click.option("--to", "target", type=PATH, help="Write this file, in place of printing.")
@in_catalogue
def scene(
    names: tuple[str, ...], job: str | None, target: Path | None, path_of_catalogue: Path
) -> None:
    """Make a scene with claims of a record, or a contact sheet of several."""
    from samebits.base import files
    from samebits.search import scene_export

    if target and target.exists():
        raise InputError(f"{target} exists already. Remove it, or give another name")
    text = scene_export.as_toml(_chosen(opened(path_of_catalogue), names, job))
    if target:
        files.write(target, text.encode())
    else:
        click.echo(text, nl=False)
