"""The keys of a scene that runs a script."""

from typing import Annotated, Any

from msgspec import Meta

from samebits.scenes.key_types import Name, Table
from samebits.scenes.keys import Scene

FileName = Annotated[str, Meta(max_length=1000)]


class Program(Table, frozen=True):
    """An ordinary Python script."""

    file: FileName
    """The script, named from the book's root."""
    folder: FileName = "."
    """The folder in which the script runs, named from the book's root."""
    parameters: dict[str, Any] | None = None
    """What `samebits.parameters()` gives the script."""
    arguments: tuple[str, ...] = ()
    """The words that follow the script's name on its command line."""
    inputs: tuple[FileName, ...] = ()
    """Files, folders and globs read outside its folder, from the book's root; or `scene:ID`."""
    environment: tuple[Name, ...] = ()
    """The environment variables that the script reads."""
    tolerance: Annotated[float, Meta(ge=0, le=0.1)] = 1e-9
    """How far numbers may differ from the pin, relative to their magnitude."""


class ProgramScene(Scene, frozen=True, kw_only=True):
    """A scene of a script."""

    table = "program"
    parameter_path = ("program", "parameters")

    program: Program
    """A script, in place of a tiling and automata."""
