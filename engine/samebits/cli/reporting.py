"""What commands print beside their results: failures, tables, and the progress of long runs."""

import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING

import click

from samebits.base.errors import MismatchError, format_error

if TYPE_CHECKING:  # rich takes longer to load than a short run takes
    from rich.progress import Progress

_QUIET_SECONDS = 1.0
_SECONDS_BETWEEN_LINES = 10.0


def complain(error: BaseException) -> int:
    """Print a failure, and give its exit status."""
    click.echo(f"samebits: {format_error(error)}", err=True)
    return 1 if isinstance(error, MismatchError) else 2


@contextmanager
def progress(total: int, noun: str = "generations") -> Iterator[Callable[[int], None]]:
    """Count what is done. Short runs show nothing, a terminal gets a bar, and a log gets lines."""
    done, due = 0, None
    bar: Progress | None = None

    def advance(more: int) -> None:
        nonlocal done, due, bar
        done += more
        # The clock starts at the first report, so that compiling does not count.
        due = due or time.monotonic() + _QUIET_SECONDS
        if bar:
            bar.update(bar.task_ids[0], completed=done)
        elif time.monotonic() >= due and done < total:
            if sys.stderr.isatty():
                bar = stack.enter_context(_progress_bar())
                bar.add_task(noun, total=total, completed=done)
            else:
                click.echo(f"{done:,} of {total:,} {noun} ({100 * done // total}%)", err=True)
                due = time.monotonic() + _SECONDS_BETWEEN_LINES

    with ExitStack() as stack:
        yield advance


def _progress_bar() -> "Progress":
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    return Progress(*columns, console=Console(stderr=True), redirect_stdout=False)


def print_table(rows: Iterable[Iterable[str]]) -> None:
    """Print rows of plain text in aligned columns, which are never cut or wrapped."""
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table.grid(padding=(0, 2))
    for row in rows:
        table.add_row(*map(Text, row))
    with (console := Console(width=sys.maxsize)).capture() as captured:
        console.print(table)
    click.echo("\n".join(map(str.rstrip, captured.get().splitlines())))
