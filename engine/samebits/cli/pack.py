"""The command `samebits pack`."""

from pathlib import Path
from typing import Any

import click
import msgspec

from samebits.base import files
from samebits.base.errors import InputError, MismatchError, error_context
from samebits.base.progress import progress
from samebits.cli.jobs import PATH, catalogue_option, combine_options, open_catalogue
lazy from samebits.search.sharing import packs, receipts
lazy from samebits.search.sharing.packs import Pack

_verify_options = combine_options(
    click.argument("folder", type=PATH),
    click.option("--all", "every", is_flag=True, help="Run every record again, not a sample."),
    click.option("--seed", type=click.IntRange(0, 1 << 53), help="Repeat a receipt's sample."),
    click.option("--name", default="", help="Who is checking, for the receipt."),
    click.option("--receipt", type=PATH, help="Write the receipt here, not in receipts/."),
)


@click.group()
def pack() -> None:
    """Share finished jobs, in a form that others can check."""


@pack.command()
@click.argument("folder", type=PATH)
@click.argument("names", metavar="[JOB]...", nargs=-1)
@catalogue_option
def export(folder: Path, names: tuple[str, ...], catalogue_path: Path) -> None:
    """Write some jobs, or all that are finished, as a new folder."""
    catalogue = open_catalogue(catalogue_path)
    finished = [job for job in catalogue.jobs() if job.state == "done" and not job.spec.is_shard]
    chosen = list(map(catalogue.job, names)) or finished
    click.echo(f"manifest: {packs.export(catalogue, chosen, folder)}")


@pack.command()
@_verify_options
def verify(folder: Path, every: bool, seed: int | None, name: str, receipt: Path | None) -> Pack:
    """Check a pack's files and geometry, run a sample of its records again, and write a receipt."""
    if receipt and receipt.exists():
        raise InputError(f"{receipt} exists already, and a receipt replaces nothing")
    contents = packs.read(folder)
    count = sum(len(job.finds) for job in contents.jobs)
    to_check = count if every else min(count, receipts.SAMPLE_SIZE)
    with error_context(folder), progress(to_check, "records") as advance:
        result = receipts.check(contents, every, seed, click.format_filename(name), advance)
    receipt = receipt or Path("receipts", f"{contents.hash[:16]}-{result['sample_seed']}.json")
    files.write(receipt, msgspec.json.format(msgspec.json.encode(result)) + b"\n")
    click.echo(f"manifest: {contents.hash}\nreceipt: {receipt}")
    click.echo(f"{result['passed']:,} passed of the {to_check:,} checked, among {count:,} records")
    if shown := ", ".join(record_id[:8] for record_id in result["failed"][:10]):
        raise MismatchError(f"{folder}: running them again does not give these records: {shown}")
    return contents


@pack.command("import")
@_verify_options
@catalogue_option
def import_pack(catalogue_path: Path, **options: Any) -> None:
    """Verify a pack, and add all of it to the catalogue or nothing."""
    if options["receipt"] and options["receipt"].resolve() == catalogue_path.resolve():
        raise InputError("the receipt and the catalogue need a file each")
    if catalogue_path.exists():
        open_catalogue(catalogue_path)  # Refuses a wrong file before the long check.
    jobs = click.get_current_context().invoke(verify, **options).jobs
    open_catalogue(catalogue_path, create=True).add_finished(jobs)
    click.echo("\n".join(f"imported {job.spec.id}" for job in jobs))
