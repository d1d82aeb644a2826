"""Printing results, errors and tables.

rich is imported late, since it takes longer to load than a short run takes.
"""

import sys
from collections.abc import Iterable, Mapping
from typing import Any

import click
lazy from rich.console import Console
lazy from rich.table import Table
lazy from rich.text import Text

from samebits.base.errors import MismatchError, format_error


def print_error(error: BaseException) -> int:
    """Print an error to standard error, and return the exit status for it."""
    click.echo(f"samebits: {format_error(error)}", err=True)
    return 1 if isinstance(error, MismatchError) else 2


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
