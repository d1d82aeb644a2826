"""samebits pack"""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from samebits.base.errors import InputError, MismatchError, error_context
from samebits.cli.jobs import PATH, in_catalogue, opened
from samebits.cli.reporting import progress

if TYPE_CHECKING:
    from samebits.search.packs import Pack

_folder = click.argument("folder", type=PATH)


@click.group()
def pack() -> None:
    """Share finished jobs, in a form that others can check."""


@pack.command()
@_folder
@click.argument("names", metavar="[JOB]...", nargs=-1)
@in_catalogue
def export(folder: Path, names: tuple[str, ...], path_of_catalogue: Path) -> None:
    """Write some jobs, or all that are finished, as a new folder."""
    from samebits.search import packs

    catalogue = opened(path_of_catalogue)
    whole = [job for job in catalogue.jobs() if job.state == "done" and not job.task.is_shard]
    click.echo(
        f"manifest: {packs.export(catalogue, list(map(catalogue.job, names)) or whole, folder)}"
    )


def _checking(command: Callable[..., Any]) -> Callable[..., Any]:
    for option in (
        click.option("--receipt", type=PATH, help="Write the receipt here, not in receipts/."),
        click.option("--name", default="", help="Who is checking, for the receipt."),
        click.option("--seed", type=click.IntRange(0, 1 << 53), help="Repeat a receipt's sample."),
        click.option("--all", "every", is_flag=True, help="Run every record again, not a sample."),
        _folder,
    ):
        command = option(command)
    return command


def _checked(
    folder: Path, every: bool, seed: int | None, name: str, receipt: Path | None
) -> "Pack":
    import msgspec

    from samebits.base import files
    from samebits.search import packs, receipts

    if receipt and receipt.exists():
        raise InputError(f"{receipt} exists already, and a receipt replaces nothing")
    read, name = packs.read(folder), click.format_filename(name)
    count = sum(len(finds) for _, finds in read.jobs)
    with (
        error_context(folder),
        progress(count if every else min(count, receipts.SAMPLE), "records") as advance,
    ):
        own = receipts.check(read, every, seed, name, advance)
    receipt = receipt or Path("receipts", f"{read.hash[:16]}-{own.sample_seed}.json")
    files.write(receipt, msgspec.json.format(msgspec.json.encode(own)) + b"\n")
    click.echo(f"manifest: {read.hash}\nreceipt: {receipt}")
    click.echo(f"{own.passed:,} passed of the {own.checked:,} checked, among {count:,} records")
    if own.failed:
        shown = ", ".join(record[:8] for record in own.failed[:10])
        raise MismatchError(f"{folder}: running them again does not give these records: {shown}")
    return read


@pack.command()
@_checking
def verify(**how: Any) -> None:
    """Check a pack's files and geometry, run a sample of its records again, and write a receipt."""
    _checked(**how)


@pack.command("import")
@_checking
@in_catalogue
def import_pack(path_of_catalogue: Path, **how: Any) -> None:
    """Verify a pack, and add all of it to the catalogue or nothing."""
    if how["receipt"] and how["receipt"].resolve() == path_of_catalogue.resolve():
        raise InputError("the receipt and the catalogue need a file each")
    if path_of_catalogue.exists():
        opened(path_of_catalogue)  # a wrong file is refused before the long check
    jobs = _checked(**how).jobs
    opened(path_of_catalogue, create=True).take((task, finds, 0) for task, finds in jobs)
    click.echo("".join(f"imported {task.id}\n" for task, _ in jobs), nl=False)
