"""The command `samebits search`. Each kind has a subcommand, which is made from its settings."""

import re
from pathlib import Path
from typing import Any

import click
from msgspec import inspect

from samebits.base.errors import InputError, error_context
from samebits.cli import jobs
from samebits.search import settings
from samebits.search.settings import MAX_SHARDS, Settings
lazy from samebits.search import interface, job_specs

_TYPES = {inspect.IntType: click.INT, inspect.FloatType: click.FLOAT, inspect.StrType: click.STRING}
_shard = click.option("--shard", metavar="I/N", help="Run only part I of N, for `jobs merge`.")


@click.group()
def search() -> None:
    """Run a search as a job in the catalogue. The same command again resumes it."""


def _parse_shard(text: str) -> tuple[int, int]:
    numbers = re.fullmatch(r"\s*(\d{1,5})\s*/\s*(\d{1,5})\s*", text)
    if not (numbers and 0 < int(numbers[1]) <= int(numbers[2]) <= MAX_SHARDS):
        raise InputError(f"--shard takes I/N, where 1 <= I <= N <= {MAX_SHARDS:,}, not {text!r}")
    return int(numbers[1]), int(numbers[2])


def _run(chosen: Settings, shard: str | None, threads: int | None, gpu: bool, **rest: Any) -> None:
    part = None if shard is None else _parse_shard(shard)
    created = interface.create_search(chosen, "gpu" if gpu else "cpu", threads)
    jobs.run_and_report(created, job_specs.make_spec(created, part), **rest)


@search.command()
@click.argument("path", metavar="FILE", type=jobs.PATH)
@_shard
@jobs.run_options
def file(path: Path, **options: Any) -> None:
    """Run the search in a TOML file, whose keys are `kind` and that kind's options.

    Its `shards` apply only when a book runs it.
    """
    chosen, _ = settings.read(path)
    with error_context(path):
        _run(chosen, **options)


def _make_option(field: inspect.Field) -> click.Option:
    """Make the option for a field of some settings. A tuple is an option that can be repeated."""
    assert isinstance(field.type, inspect.Metadata)
    kind, description = field.type.type, (field.type.extra_json_schema or {})["description"]
    is_list = isinstance(kind, inspect.VarTupleType)
    item = kind.item_type if isinstance(kind, inspect.VarTupleType) else kind
    item = item.types[0] if isinstance(item, inspect.UnionType) else item  # X of X | None
    choices = item.values if isinstance(item, inspect.LiteralType) else ()
    return click.Option(
        [f"--{field.name}"],
        type=click.Choice(choices, case_sensitive=False) if choices else _TYPES[type(item)],
        multiple=is_list,
        default=field.default,
        show_default=bool(field.default) or field.default == 0,
        help=description + " Repeat it for each." * is_list,
    )


def _add_command(name: str, kind: type[Settings]) -> None:
    struct = inspect.type_info(kind)
    assert isinstance(struct, inspect.StructType)

    @search.command(name, help=kind.__doc__, params=list(map(_make_option, struct.fields)))
    @_shard
    @jobs.run_options
    def command(**options: Any) -> None:
        keys = {key: options.pop(key) for key in kind.__struct_fields__}
        _run(settings.from_data({"kind": name, **keys}), **options)


for _name, _kind in settings.KINDS.items():
    _add_command(_name, _kind)
