"""Options and argument types that several commands share."""

from collections.abc import Callable, Mapping
from pathlib import Path

import click

from samebits.base.errors import InputError
from samebits.scenes.formats import FORMATS, kind_of

Command = Callable[..., None]
INPUT = click.Path(path_type=Path, readable=False)
"""A file to read. click does not check it, since it may be a name such as preset:ID."""
OUTPUT = click.Path(dir_okay=False, path_type=Path)
seed = click.option("--seed", type=int, help="Use this seed in place of the scene's.")


def output_files(*kinds: str) -> Callable[[Command], Command]:
    """Return a decorator that adds an option for each format, passed under its file ending."""

    def decorate(command: Command) -> Command:
        for kind in reversed(kinds):
            option, text = FORMATS[kind][:2]
            command = click.option(f"--{option}", kind, type=OUTPUT, help=text)(command)
        return command

    return decorate


def check_outputs(paths: Mapping[str, Path | None]) -> dict[str, Path]:
    """Return the files that were asked for, by format. Refuse one with another format's ending."""
    given = {kind: path for kind, path in paths.items() if path}
    for kind, path in given.items():
        if kind_of(path) in {"toml", "py", *FORMATS} - {kind, FORMATS[kind].other_ending}:
            raise InputError(f"{path}: this would be a {kind} file, so end its name in .{kind}")
    return given
