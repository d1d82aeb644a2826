"""The command `samebits records`."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from samebits.base import files
from samebits.base.errors import InputError
from samebits.cli.jobs import PATH, catalogue_option, json_option, open_catalogue
from samebits.search.results import common_names, reports
lazy from samebits.search.catalogue import Catalogue
lazy from samebits.search.job_specs import Job
lazy from samebits.search.records import Find
lazy from samebits.search.results import scene_export
lazy from samebits.search.results.filters import make_filter

_names = click.argument("names", metavar="[RECORD]...", nargs=-1)
_job = click.option("--job", help="Look in this job alone. With no RECORD, take all its records.")
_only_job = click.option("--job", help="Look in this job alone.")
_target = click.option("--to", "target", type=PATH, help="Write this file, in place of printing.")


@click.group()
def records() -> None:
    """Use what searches have found. RECORD is a name, a common name, or the start of an id."""


def _find_one(catalogue: Catalogue, name: str, job: str | None) -> tuple[Job, Find]:
    """Return the one record that a name means, as the latest job to meet it has it."""
    matches = catalogue.look_up(name, job)
    if code := common_names.code_of(name):
        matches += [
            m for m in catalogue.look_up(code, job) if common_names.common_name(m[1].record)
        ]
    if not matches:
        raise InputError(f"there is no record {name[:80]!r}. `samebits records list` lists them")
    distinct = {find.record.id: (its, find.record) for its, find in reversed(matches)}
    if len(distinct) > 1:
        choices = [
            f"{key[:8]} ({record.rule[:40]} on {record.tiling}, in {its})"
            for key, (its, record) in distinct.items()
        ]
        raise InputError(f"{name[:80]!r} could be {' or '.join(choices[:20])}")
    return catalogue.job(matches[0][0]), matches[0][1]


def _look_up(
    names: tuple[str, ...], job: str | None, catalogue_path: Path
) -> list[tuple[Job, Find]]:
    """Return the one record that each name means or, with no names, all the records of a job."""
    catalogue = open_catalogue(catalogue_path)
    if not (names or job):
        raise click.UsageError("name records, or give --job")
    chosen = catalogue.job(job) if job else None
    if chosen and not names:
        return [(chosen, find) for find in reports.rank(catalogue.finds(chosen.spec.id))]
    job = chosen.spec.id if chosen else None
    return [_find_one(catalogue, click.format_filename(name).strip(), job) for name in names]


def _write_or_print(target: Path | None, make_text: Callable[[], str]) -> None:
    if not target:
        click.echo(make_text(), nl=False)
    elif target.exists():
        raise InputError(f"{target} exists already. Remove it, or give another name")
    else:
        files.write(target, make_text().encode())


@records.command("list")
@_only_job
@click.option("--kind", multiple=True, help="Such as ship or linear. Repeat it for several.")
@click.option("--name", help="A name or a common name, in which * stands for any text.")
@click.option("--rule", help="A rule's notation or name.")
@click.option("--tiling", help="A tiling that `samebits tilings` lists.")
@click.option("--period", metavar="RANGE", help="The period.")
@click.option("--population", metavar="RANGE", help="The population, which is an object's least.")
@click.option("--count", metavar="RANGE", help="How often a job found the record.")
@click.option(
    "--limit", type=click.IntRange(1), help="List only this many of each job's commonest records."
)
@catalogue_option
@json_option
def list_records(
    job: str | None, limit: int | None, catalogue_path: Path, as_json: bool, **filters: Any
) -> None:
    """List the records that pass every filter, job by job. RANGE is as 4, 3..8, 20.. or ..9."""
    passes, catalogue = make_filter(**filters), open_catalogue(catalogue_path)
    data: list[dict[str, Any]] = []
    for each in [catalogue.job(job)] if job else catalogue.jobs():
        finds = catalogue.finds(each.spec.id)
        if not (shown := reports.rank(list(filter(passes, finds)))[:limit]):
            continue
        if not as_json:
            lines = *reports.table_lines(each, finds, shown, None), *reports.notes(each, shown)
            click.echo("\n" * bool(data) + "\n".join([reports.description(each), *lines]))
        data += reports.finds_as_data(each, shown)
    if as_json:
        click.echo(json.dumps(data))
    elif not data:
        click.echo("no record passes these filters", err=True)


@records.command()
@_names
@_job
@catalogue_option
def show(**selection: Any) -> None:
    """Print records, a line of JSON for each."""
    for job, find in _look_up(**selection):
        click.echo(json.dumps(*reports.finds_as_data(job, [find])))


@records.command()
@_names
@_job
@_target
@catalogue_option
def scene(target: Path | None, **selection: Any) -> None:
    """Make a scene with claims of a record, or a contact sheet of several."""
    chosen = [find.record for _, find in _look_up(**selection)]
    _write_or_print(target, lambda: scene_export.as_toml(chosen))


@records.command()
@click.argument("name", metavar="RECORD")
@_only_job
@_target
@catalogue_option
def soup(name: str, target: Path | None, **selection: Any) -> None:
    """Make a scene of the first soup that gave a record."""
    ((job, find),) = _look_up((name,), **selection)
    _write_or_print(target, lambda: scene_export.soup_as_toml(job, find))
