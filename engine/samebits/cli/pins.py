"""The commands of `samebits pins`."""

from pathlib import Path

import click

from samebits.base import files
from samebits.base.layout import WORK
from samebits.cli.options import OUTPUT
lazy from samebits.book import checking
lazy from samebits.book.book import Book
lazy from samebits.book.cache import pruning
lazy from samebits.book.pins import gate
lazy from samebits.book.review import accepting, page
lazy from samebits.models import locks
lazy from samebits.scenes.isolation import Library

_thaw_option = click.option("--thaw", is_flag=True, help="Run frozen scenes again.")


@click.group()
def pins() -> None:
    """Check, review and accept recorded hashes. Run these inside a book."""


@pins.command()
@_thaw_option
def check(thaw: bool) -> None:
    """Check the engine's pins, then each figure against its pin and its claims."""
    book = Book.around(Path.cwd(), thaw)
    gate.pass_gate(book, afresh=True)
    verdicts = checking.check_figures(book, say=lambda line: click.echo(line, err=True))
    checking.raise_on_failure(verdicts)
    click.echo(f"The engine and {len(verdicts)} figures match their pins.")


@pins.command()
@click.argument("ids", metavar="[ID]...", nargs=-1)
@click.option("--new", is_flag=True, help="Accept everything that has no pin yet.")
@click.option("--reason", default="", help="Why an engine pin changed. It goes into CHANGELOG.md.")
@_thaw_option
def accept(ids: tuple[str, ...], new: bool, reason: str, thaw: bool) -> None:
    """Accept the current results of figures or engine pins, and write their pins.

    An ID is a figure, such as life/gun, or an engine pin, such as geometry:hex. In quotes it may
    hold *, as in 'life/*'.
    """
    if not ids and not new:
        raise click.UsageError("name the pins to accept, or give --new")
    name = None
    for name in accepting.accept(Book.around(Path.cwd(), thaw), ids, new, reason):
        click.echo(f"accepted {name}")
    if name is None:
        click.echo("Nothing to accept.")


@pins.command()
@click.option("--output", type=OUTPUT, help="The page to write, in place of .samebits/review.html.")
@click.option("--against", metavar="COMMIT", help="Take the old pins from this git commit.")
@_thaw_option
def review(output: Path | None, against: str | None, thaw: bool) -> None:
    """Write a web page that compares each changed figure with its pinned version."""
    book = Book.around(Path.cwd(), thaw)
    html, count = page.review(book, against)
    files.write(output := output or book.root / WORK / "review.html", html.encode())
    click.echo(f"{count} changed: {output}")


@pins.command()
@click.argument("names", metavar="MODEL...", nargs=-1, required=True)
def lock(names: tuple[str, ...]) -> None:
    """Record the SHA-256 of each file of a model, for builds and the grader to check."""
    for name in names:
        click.echo(f"locked {name}: {locks.write(Library.for_file().root, name)}")


@pins.command()
@click.option("--dry-run", is_flag=True, help="List the files, and remove none.")
def prune(dry_run: bool) -> None:
    """List, then remove, the pins without a scene and the cached renders that nothing needs."""
    book = Book.around(Path.cwd())
    orphans = pruning.orphans(book)
    for path in orphans:
        click.echo(book.relative(path))
    if not dry_run:
        pruning.remove(book, orphans)
    click.echo(f"{'Would remove' if dry_run else 'Removed'} {len(orphans)} files.")
