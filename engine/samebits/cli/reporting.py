"""Printing results, errors, tables and the progress of long runs.

rich is imported late, since it takes longer to load than a short run takes.
"""

import sys
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from typing import Any

import click
lazy from rich.console import Console
lazy from rich.progress import MofNCompleteColumn, Progress
lazy from rich.table import Table
lazy from rich.text import Text

from samebits.base.errors import MismatchError, format_error

_QUIET_SECONDS = 1.0
_SECONDS_BETWEEN_LINES = 10.0


def print_error(error: BaseException) -> int:
    """Print an error to standard error, and return the exit status for it."""
    click.echo(f"samebits: {format_error(error)}", err=True)
    return 1 if isinstance(error, MismatchError) else 2


@contextmanager
def progress(total: int, noun: str = "generations") -> Iterator[Callable[[int], None]]:
    """Yield a function to call with each further amount done, out of `total`.

    A short run shows nothing. After that a terminal gets a bar, and a log gets a line now and then.
    """
    done, next_report = 0, None
    bar: Any = None

    def advance(more: int) -> None:
        nonlocal done, next_report, bar
        done += more
        # The clock starts at the first call, so that compiling does not count.
        next_report = next_report or time.monotonic() + _QUIET_SECONDS
        if bar:
            bar.update(bar.task_ids[0], completed=done)
        elif time.monotonic() >= next_report and done < total:
            if sys.stderr.isatty():
                bar = stack.enter_context(_make_progress_bar())
                bar.add_task(noun, total=total, completed=done)
            else:
                click.echo(f"{done:,} of {total:,} {noun} ({100 * done // total}%)", err=True)
                next_report = time.monotonic() + _SECONDS_BETWEEN_LINES

    with ExitStack() as stack:
        yield advance


def _make_progress_bar() -> Any:
    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    return Progress(*columns, console=Console(stderr=True), redirect_stdout=False)


def print_result(result: Mapping[str, Any], indent: str = "") -> None:
    """Print a nested mapping as indented `key: value` lines, leaving out empty mappings."""
    for key, value in result.items():
        if not isinstance(value, Mapping):
            click.echo(f"{indent}{key}: {'none' if value is None else value}")
        elif value:
            click.echo(f"{indent}{key}:")
            print_result(value, f"{indent}  ")


def print_table(rows: Iterable[Iterable[str]]) -> None:
    """Print rows of plain text in aligned columns, which are never cut or wrapped."""
    table = Table.grid(padding=(0, 2))
    for row in rows:
        table.add_row(*map(Text, row))
    with (console := Console(width=sys.maxsize)).capture() as captured:
        console.print(table)
    click.echo("\n".join(map(str.rstrip, captured.get().splitlines())))
