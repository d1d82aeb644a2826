"""samebits jobs"""

import json
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from samebits.base.errors import InputError
from samebits.cli.reporting import progress

if TYPE_CHECKING:
    from samebits.automata.runtime.backends.bounded import Hardware
    from samebits.search.catalogue import Catalogue
    from samebits.search.interface import Search
    from samebits.search.job_specs import Job, Task

_SHOWN = 10
PATH = click.Path(path_type=Path, readable=False)
in_catalogue = click.option(
    "--catalogue",
    "path_of_catalogue",
    type=PATH,
    default="catalogue.sqlite",
    envvar="SAMEBITS_CATALOGUE",
    show_default=True,
    help="The file of jobs and finds.",
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
_job = click.argument("name", metavar="[JOB]", required=False)


def running(command: Callable[..., Any]) -> Callable[..., Any]:
    for option in (
        as_json,
        click.option("--gpu", is_flag=True, help="Use a GPU for a hunt, a census or explore."),
        click.option(
            "--batch", type=click.IntRange(1), help="Items in a step, not a few seconds'."
        ),
        click.option("--threads", type=int, help="Use at most this many."),
        in_catalogue,
    ):
        command = option(command)
    return command


def hardware_of(threads: int | None, gpu: bool) -> "Hardware":
    from samebits.automata.runtime.hardware import choose_hardware

    return choose_hardware("gpu" if gpu else "cpu", threads)


def opened(path: Path, create: bool = False) -> "Catalogue":
    from samebits.search.catalogue import Catalogue

    return Catalogue(path, create)


def run_and_report(
    search: "Search", task: "Task", path_of_catalogue: Path, batch: int | None, as_json: bool
) -> None:
    from samebits.search import job_runner
    from samebits.search.catalogue import LostError

    catalogue = opened(path_of_catalogue, create=True)
    try:
        with progress(task.last - task.first, task.noun) as advance:
            job = job_runner.run(catalogue, search, task, batch, advance)
    except LostError as error:
        click.echo(f"samebits: {error}", err=True)
        raise SystemExit(3) from None
    _report(catalogue, job, _SHOWN, as_json)


def _report(catalogue: "Catalogue", job: "Job", most: int | None, as_json: bool) -> None:
    from samebits.search import reports

    finds = list(catalogue.finds(job.task.id))
    digest = reports.results_hash(finds)
    if as_json:
        rows = [reports.as_data(find) for find in reports.ranked(finds)]
        click.echo(json.dumps(reports.status(job) | {"hash": digest, "finds": rows}))
    else:
        click.echo(
            "\n".join([reports.headline(job), f"hash: {digest}", *reports.table(finds, most)])
        )


@click.group()
def jobs() -> None:
    """Look after searches. JOB is the start of an id; without it, the latest job is meant."""


@jobs.command("list")
@in_catalogue
@as_json
def list_jobs(path_of_catalogue: Path, as_json: bool) -> None:
    """List the jobs."""
    from samebits.search import reports

    found = opened(path_of_catalogue).jobs()
    if as_json:
        click.echo(json.dumps(list(map(reports.status, found))))
    else:
        click.echo("".join(f"{reports.headline(job)}\n" for job in found), nl=False)


@jobs.command()
@_job
@in_catalogue
@as_json
def status(name: str | None, path_of_catalogue: Path, as_json: bool) -> None:
    """Say whether a job is running, stalled, stopped or done, and give its settings."""
    from samebits.search import reports

    own = reports.status(job := opened(path_of_catalogue).job(name))
    keys = (
        f"  {key} = {json.dumps(value)}"
        for key, value in own["settings"].items()
        if value is not None
    )
    click.echo(json.dumps(own) if as_json else "\n".join([reports.headline(job), *keys]))


@jobs.command()
@_job
@in_catalogue
def stop(name: str | None, path_of_catalogue: Path) -> None:
    """Take a job from its runner, which writes nothing more."""
    from samebits.search import reports

    catalogue = opened(path_of_catalogue)
    catalogue.stop(name := catalogue.job(name).task.id)
    click.echo(reports.headline(catalogue.job(name)))


@jobs.command()
@_job
@running
def resume(name: str | None, threads: int | None, gpu: bool, **how: Any) -> None:
    """Run a stopped or stalled job on from its last step."""
    from samebits.search import job_runner

    task = opened(how["path_of_catalogue"]).job(name).task
    run_and_report(job_runner.resumed(task, hardware_of(threads, gpu)), task, **how)


@jobs.command()
@_job
@click.option("--all", "every", is_flag=True, help=f"List every find, not {_SHOWN} of each kind.")
@in_catalogue
@as_json
def report(name: str | None, every: bool, path_of_catalogue: Path, as_json: bool) -> None:
    """List what a job has found so far. Two runs that found the same have the same hash."""
    catalogue = opened(path_of_catalogue)
    _report(catalogue, catalogue.job(name), None if every else _SHOWN, as_json)


@jobs.command()
@click.argument("sources", metavar="FILE...", nargs=-1, required=True, type=PATH)
@in_catalogue
def merge(sources: tuple[Path, ...], path_of_catalogue: Path) -> None:
    """Join the finished shards in some catalogues into the job that a single run would give."""
    from samebits.search import job_runner, reports

    wholes, faults = job_runner.joined(list(map(opened, sources)))
    if not wholes:
        raise InputError("; ".join(faults) or "these catalogues hold no shards")
    click.echo("".join(f"not merged: {fault}\n" for fault in faults), err=True, nl=False)
    (catalogue := opened(path_of_catalogue, create=True)).take(wholes)
    for task, _, _ in wholes:
        click.echo(reports.headline(catalogue.job(task.id)))
