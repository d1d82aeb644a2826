"""The options that name files to write, and a result as lines."""

from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

import click

from samebits.base.errors import InputError
from samebits.scenes.formats import FORMATS, kind_of

FILE = click.Path(dir_okay=False, path_type=Path)
Command = Callable[..., None]


def options(*kinds: str) -> Callable[[Command], Command]:
    """A decorator that adds the option of each of these formats. Its keyword is the file ending."""

    def decorate(command: Command) -> Command:
        for kind in reversed(kinds):
            option, text = FORMATS[kind][:2]
            command = click.option(f"--{option}", kind, type=FILE, help=text)(command)
        return command

    return decorate


def wanted(paths: Mapping[str, Path | None]) -> dict[str, Path]:
    """The files that the options name, by kind. A name that promises another kind is refused."""
    found = {kind: path for kind, path in paths.items() if path}
    for kind, path in found.items():
        if kind_of(path) in {"toml", "py", *FORMATS} - {kind, FORMATS[kind].other_ending}:
            raise InputError(f"{path}: this would be a {kind} file, so end its name in .{kind}")
    return found


def lines(result: Mapping[str, Any], indent: str = "") -> Iterator[str]:
    """A result as indented lines of keys and values."""
    for key, value in result.items():
        if not isinstance(value, Mapping):
            yield f"{indent}{key}: {'none' if value is None else value}"
        elif value:
            yield f"{indent}{key}:"
            yield from lines(value, f"{indent}  ")
