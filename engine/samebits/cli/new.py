"""The command `samebits new`."""

import os
import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import click

from samebits.base import files
from samebits.base.errors import InputError
from samebits.base.layout import SCENE_ID_PATTERN, SCENES
from samebits.base.toml_text import as_toml
lazy from samebits.book.cache.feeding import feed_of
lazy from samebits.programs.adopting import input_list, scene_text, trial_run
lazy from samebits.programs.keys import ProgramScene
lazy from samebits.scenes import isolation, registry
lazy from samebits.scenes.reading import scene_files

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
_SCENE_HELP = "The new scene's id. By default, the file's name without its extension."


@click.command(context_settings={"ignore_unknown_options": True, "help_option_names": ["--help"]})
@click.argument("file", metavar="FILE", type=_FILE)
@click.argument("arguments", metavar="[ARGUMENT]...", nargs=-1, type=click.UNPROCESSED)
@click.option("--scene", "figure", metavar="ID", help=_SCENE_HELP)
def new(file: Path, arguments: tuple[str, ...], figure: str | None) -> None:
    """Write the scene for a Python script, a PNG or an SVG. Run this inside a book.

    A script is run with its ARGUMENTs, to find what it reads. That is done in the book's root or,
    if it then misses a file that lies beside it, in its own folder.
    """
    if not (root := isolation.find_book(Path.cwd())):
        raise InputError(f"there is no {SCENES}/ here or above. First run: samebits init .")
    if (ending := file.suffix.lower()) not in (".py", ".png", ".svg"):
        raise InputError(f"{file}: give a .py, .png or .svg file")
    if not (name := _from_root(file, root)):
        raise InputError(f"{file} is outside the book at {root}. Move it inside")
    figure = figure or _default_id(name)
    if not re.fullmatch(SCENE_ID_PATTERN, figure):
        raise InputError(f"--scene: an id has only letters, digits and - _ . /, unlike {figure!r}")
    _refuse_if_taken(root, figure)
    if ending == ".py":
        text, uses = _describe_script(root, name, arguments, figure)
    elif arguments:
        raise InputError(f"a picture takes no arguments, such as {arguments[0]!r}")
    else:
        text, uses = _describe_image(root, name, figure), [f"![](scene:{figure})"]
    _refuse_if_taken(root, figure)  # a script may run for long
    files.write(path := root / SCENES / f"{figure}.toml", text.encode())
    if (root / (published := f"figures/{figure}.png")).exists():
        click.echo(f"warning: the build will replace {published} with this scene's.", err=True)
    click.echo(f"wrote {os.path.relpath(path)}\n\nNext:")
    if "alt = " in text:
        click.echo("  Fill in `alt` there, which says what the picture shows.")
    click.echo("\n      ".join(["  Show it in a page:", *uses]) if uses else "", nl=bool(uses))
    click.echo(
        f"  Look at it with `mkdocs serve`, and pin it:\n      samebits pins accept {figure}"
    )


def _from_root(path: Path, root: Path) -> str | None:
    """A path as the book's root names it, or None if it lies outside."""
    for each in (Path(os.path.normpath(path.absolute())), path.resolve()):
        if each.is_relative_to(root):
            return each.relative_to(root).as_posix()
    return None


def _default_id(name: str) -> str:
    """The file's stem. A picture in figures/ gets another, or the build would replace it."""
    stem = re.sub(r"[^\w.+-]+", "-", Path(name).stem).strip(".+-") or "figure"
    return f"{stem}-pinned" if Path(name).parent == Path("figures") else stem


def _refuse_if_taken(root: Path, figure: str) -> None:
    if os.path.lexists(root / SCENES / f"{figure}.toml"):
        raise InputError(f"{SCENES}/{figure}.toml exists. Choose another id with --scene ID")


def _describe_image(root: Path, name: str, figure: str) -> str:
    """The text of a picture's scene. The picture is read, so that a bad one is refused now."""
    if name.rpartition(".")[0] == f"figures/{figure}":
        raise InputError(f"the build would replace {name} with that scene. Choose another id")
    scene = scene_files.from_keys(keys := {"image": {"file": name}}, None).scene
    registry.source_of(scene).run(scene, isolation.Library(root).context(scene))
    return f"{as_toml(keys)}\n{scene_text.FIGURE}"


def _describe_script(
    root: Path, name: str, arguments: Sequence[str], figure: str
) -> tuple[str, list[str]]:
    """The text of a script's scene, and the lines with which a page can show what it gives."""
    try:
        program, trial = _try_in(".", root, name, arguments)
    except InputError as error:
        if f'folder = "{(beside := Path(name).parent.as_posix())}"' not in str(error):
            raise
        program, trial = _try_in(beside, root, name, arguments)
    program |= {
        "inputs": input_list.list_inputs(trial, root),
        "environment": sorted(trial.variables),
    }
    for entry in program["inputs"]:
        if Path(entry).is_absolute() or entry.startswith("../"):
            click.echo(f"warning: {entry} is outside the book, so a clone may lack it.", err=True)
    uses = [f"![](scene:{figure})"] * bool(trial.figures)
    uses += (f"![](scene:{figure}#{label})" for label in (*trial.figures[1:], *trial.tables))
    uses += (f"{{scene:{figure} {number}}}" for number in trial.numbers[:3])
    return scene_text.program_text(program, trial), uses


def _try_in(
    folder: str, root: Path, name: str, arguments: Sequence[str]
) -> tuple[dict[str, Any], trial_run.Trial]:
    """Run a script in one of the book's folders. Gives the keys of its [program] too."""
    program: dict[str, Any] = {"file": name} | ({} if folder == "." else {"folder": folder})
    program["arguments"] = [_as_argument(word, root / folder) for word in arguments]
    scene = scene_files.from_keys({"program": program}, None).scene
    assert isinstance(scene, ProgramScene)
    click.echo(f"running {name} from {"the book's root" if folder == '.' else folder}", err=True)
    return program, trial_run.try_script(scene, root, partial(feed_of, root))


def _as_argument(word: str, root: Path) -> str:
    """An argument for a run in `root`. A path that holds only in the current folder is respelt."""
    option, equals, value = word.partition("=") if word.startswith("--") else ("", "", word)
    if value and Path(value).exists() and not (root / value).exists():
        return option + equals + (_from_root(Path(value), root) or str(Path(value).resolve()))
    return word
