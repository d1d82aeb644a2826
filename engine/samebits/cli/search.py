"""samebits search"""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click
from msgspec import inspect

from samebits.base.errors import InputError, error_context
from samebits.cli import jobs
from samebits.search import settings

_TYPES = {inspect.IntType: click.INT, inspect.FloatType: click.FLOAT, inspect.StrType: click.STRING}
_sharding = click.option("--shard", metavar="I/N", help="Run only part I of N, for `jobs merge`.")


@click.group()
def search() -> None:
    """Run a search as a job in the catalogue. The same command again resumes it."""


def _start(chosen: settings.Settings, shard: str | None, **how: Any) -> None:
    from samebits.search.job_specs import search_for, task_of

    part = None
    if shard is not None:
        numbers = re.fullmatch(r"\s*(\d{1,5})\s*/\s*(\d{1,5})\s*", shard)
        part = (int(numbers[1]), int(numbers[2])) if numbers else (0, 0)
        if not 0 < part[0] <= part[1] <= settings.MAX_SHARDS:
            most = f"{settings.MAX_SHARDS:,}"
            raise InputError(
                f"--shard takes I/N, with I from 1 to N and N up to {most}, not {shard!r}"
            )
    own = search_for(chosen, jobs.hardware_of(how.pop("threads"), how.pop("gpu")))
    jobs.run_and_report(own, task_of(own, part), **how)


@search.command()
@click.argument("path", metavar="FILE", type=click.Path(path_type=Path, readable=False))
@_sharding
@jobs.running
def file(path: Path, **how: Any) -> None:
    """Run the search in a TOML file, whose keys are `kind` and that kind's options."""
    chosen, _ = settings.read(path)
    with error_context(path):
        _start(chosen, **how)


def _options(kind: type[settings.Settings]) -> Iterator[click.Option]:
    model = inspect.type_info(kind)
    assert isinstance(model, inspect.StructType)
    for field in model.fields:
        assert isinstance(field.type, inspect.Metadata)
        own, words = field.type.type, (field.type.extra_json_schema or {})["description"]
        item = own.item_type if isinstance(own, inspect.VarTupleType) else own
        item = item.types[0] if isinstance(item, inspect.UnionType) else item
        choices = item.values if isinstance(item, inspect.LiteralType) else ()
        yield click.Option(
            [f"--{field.name}"],
            type=click.Choice(choices, case_sensitive=False) if choices else _TYPES[type(item)],
            multiple=isinstance(own, inspect.VarTupleType),
            default=field.default,
            show_default=bool(field.default) or field.default == 0,
            help=words + " Repeat it for each." * isinstance(own, inspect.VarTupleType),
        )


def _command(name: str, kind: type[settings.Settings]) -> click.Command:
    @click.command(name, help=kind.__doc__, params=list(_options(kind)))
    @_sharding
    @jobs.running
    def command(**keys: Any) -> None:
        own = {key: keys.pop(key) for key in kind.__struct_fields__}
        _start(settings.from_data({"kind": name, **own}), **keys)

    return command


for _name, _kind in settings.KINDS.items():
    search.add_command(_command(_name, _kind))
