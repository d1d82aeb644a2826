"""samebits pins"""

from pathlib import Path

import click


@click.group()
def pins() -> None:
    """Check and accept recorded hashes. Run these inside a book."""


@pins.command()
def check() -> None:
    """Check the engine's pins, then each figure against its pin and its claims."""
    from samebits.book import checking, gate
    from samebits.book.book import Book

    book = Book.around(Path.cwd())
    gate.pass_gate(afresh=True)
    verdicts = checking.judge(book)
    checking.insist(verdicts)
    click.echo(f"The engine and {len(verdicts)} figures match their pins.")


@pins.command()
@click.argument("ids", metavar="[ID]...", nargs=-1)
@click.option("--new", is_flag=True, help="Accept everything that has no pin yet.")
@click.option("--reason", default="", help="Why an engine pin changed. It goes into CHANGELOG.md.")
def accept(ids: tuple[str, ...], new: bool, reason: str) -> None:
    """Record what figures, or rows of the engine's pins, are now.

    An ID is a figure, such as life/gun, or an engine pin, such as geometry:hex. In quotes it may
    hold *, as in 'life/*'.
    """
    from samebits.book import accepting
    from samebits.book.book import Book

    if not ids and not new:
        raise click.UsageError("name the pins to accept, or give --new")
    accepted = False
    for name in accepting.accept(Book.around(Path.cwd()), ids, new, reason):
        click.echo(f"accepted {name}")
        accepted = True
    if not accepted:
        click.echo("Nothing to accept.")
