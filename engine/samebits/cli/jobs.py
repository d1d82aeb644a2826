"""The command `samebits jobs`, and the options that other commands for searches share."""

import json
from collections.abc import Callable
from functools import reduce
from pathlib import Path
from typing import Any

import click

from samebits.base.errors import InputError
from samebits.base.progress import progress
from samebits.search.results import reports
lazy from samebits.search import job_runner
lazy from samebits.search.catalogue import Catalogue, JobLostError
lazy from samebits.search.interface import AnySearch, create_search
lazy from samebits.search.job_specs import Job, JobSpec


def combine_options(*decorators: Callable[[Any], Any]) -> Callable[[Any], Any]:
    """Make one decorator of several of click's, which keep their order in the help."""
    return lambda command: reduce(lambda inner, add: add(inner), reversed(decorators), command)


_SHOWN = 10
PATH = click.Path(path_type=Path, readable=False)
_job_argument = click.argument("name", metavar="[JOB]", required=False)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
catalogue_option = click.option(
    "--catalogue",
    "catalogue_path",
    type=PATH,
    default="catalogue.sqlite",
    envvar="SAMEBITS_CATALOGUE",
    show_default=True,
    help="The SQLite file of jobs and records.",
)
run_options = combine_options(
    catalogue_option,
    click.option("--threads", type=int, help="The maximum number of threads."),
    click.option("--batch", type=click.IntRange(1), help="Fix the number of items in a step."),
    click.option("--gpu", is_flag=True, help="Use a GPU for a hunt, a census or explore."),
    json_option,
)


def open_catalogue(path: Path, create: bool = False) -> Catalogue:
    """Open a catalogue. Its module loads the engine, so it is imported only now."""
    return Catalogue(path, create)


def run_and_report(
    search: AnySearch, spec: JobSpec, catalogue_path: Path, batch: int | None, as_json: bool
) -> None:
    """Run a job to its end and print its report. Exit with status 3 if the job is taken away."""
    catalogue = open_catalogue(catalogue_path, create=True)
    try:
        with progress(spec.last - spec.first, spec.noun) as advance:
            job = job_runner.run(catalogue, search, spec, batch, advance)
    except JobLostError as error:
        click.echo(f"samebits: {error}", err=True)
        raise SystemExit(3) from None
    _print_report(catalogue, job, _SHOWN, as_json)


def _print_report(catalogue: Catalogue, job: Job, limit: int | None, as_json: bool) -> None:
    digest = reports.results_hash(finds := catalogue.finds(job.spec.id))
    if as_json:
        results = {"hash": digest, **reports.unsettled_as_data(finds)}
        results["finds"] = reports.finds_as_data(job, finds)
        click.echo(json.dumps(reports.job_as_data(job) | results))
    else:
        lines = reports.headline(job), f"hash: {digest}", *reports.report_lines(job, finds, limit)
        click.echo("\n".join(lines))


@click.group()
def jobs() -> None:
    """Look after searches. JOB is the start of an id; without it, the latest job is meant."""


@jobs.command("list")
@catalogue_option
@json_option
def list_jobs(catalogue_path: Path, as_json: bool) -> None:
    """List the jobs."""
    found = open_catalogue(catalogue_path).jobs()
    if as_json:
        click.echo(json.dumps(list(map(reports.job_as_data, found))))
    else:
        click.echo("".join(f"{reports.headline(job)}\n" for job in found), nl=False)


@jobs.command()
@_job_argument
@catalogue_option
@json_option
def status(name: str | None, catalogue_path: Path, as_json: bool) -> None:
    """Say whether a job is running, stalled, stopped or done, and give its settings."""
    data = reports.job_as_data(job := open_catalogue(catalogue_path).job(name))
    settings = data["settings"].items()
    lines = [f"  {key} = {json.dumps(value)}" for key, value in settings if value is not None]
    click.echo(json.dumps(data) if as_json else "\n".join([reports.headline(job), *lines]))


@jobs.command()
@_job_argument
@catalogue_option
def stop(name: str | None, catalogue_path: Path) -> None:
    """Stop a job. The process that is running it writes nothing more."""
    catalogue = open_catalogue(catalogue_path)
    catalogue.stop(name := catalogue.job(name).spec.id)
    click.echo(reports.headline(catalogue.job(name)))


@jobs.command()
@_job_argument
@run_options
def resume(name: str | None, threads: int | None, gpu: bool, **options: Any) -> None:
    """Continue a stopped or stalled job from its last checkpoint."""
    spec = open_catalogue(options["catalogue_path"]).job(name).spec
    search = create_search(spec.settings, "gpu" if gpu else "cpu", threads, spec.pins.methods)
    run_and_report(search, spec, **options)


@jobs.command()
@_job_argument
@click.option("--all", "every", is_flag=True, help=f"List every find, not {_SHOWN} of each kind.")
@catalogue_option
@json_option
def report(name: str | None, every: bool, catalogue_path: Path, as_json: bool) -> None:
    """List what a job has found so far. Two runs that found the same have the same hash."""
    catalogue = open_catalogue(catalogue_path)
    _print_report(catalogue, catalogue.job(name), None if every else _SHOWN, as_json)


@jobs.command()
@click.argument("paths", metavar="FILE...", nargs=-1, required=True, type=PATH)
@catalogue_option
def merge(paths: tuple[Path, ...], catalogue_path: Path) -> None:
    """Join the finished shards in some catalogues into the job that a single run would give."""
    merged, problems = job_runner.merge_shards(map(open_catalogue, paths))
    if not merged:
        raise InputError("; ".join(problems) or "these catalogues hold no shards")
    click.echo("".join(f"not merged: {problem}\n" for problem in problems), err=True, nl=False)
    (catalogue := open_catalogue(catalogue_path, create=True)).add_finished(merged)
    for job in merged:
        click.echo(reports.headline(catalogue.job(job.spec.id)))
