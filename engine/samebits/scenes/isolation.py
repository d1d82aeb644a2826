"""Reading the users' code that a scene names, and doing work on such a scene in the sandbox."""

import os
from collections.abc import Callable, Iterable
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple, Self

import msgspec

from samebits.base import installation
from samebits.base.errors import InputError
from samebits.base.layout import SCENES, book_of
from samebits.sandbox import workers
from samebits.sandbox.permissions import Access
from samebits.scenes import registry
from samebits.scenes.content import feeds
from samebits.scenes.context import Code, Context
from samebits.scenes.key_types import plain
from samebits.scenes.keys import Scene
from samebits.scenes.reading import parsing


class Needs(NamedTuple):
    """What a scene, its panels and its arms use beside their keys, as their source declares it."""

    code_names: tuple[str, ...]
    inputs: tuple[str, ...]
    environment: tuple[str, ...]
    scenes: tuple[str, ...]
    """The ids of the scenes among its inputs. `inputs` has only the files."""


def needs_of(scene: Scene) -> Needs:
    """What a normalised scene needs. Each name is given once, and they are sorted."""
    source, scenes = registry.table_source(scene), scene.all_scenes
    methods = source.code_names, source.inputs, source.environment
    codes, inputs, variables = (sorted({n for s in scenes for n in ask(s)}) for ask in methods)
    files = tuple(name for name in inputs if not name.startswith(feeds.PREFIX))
    ids = tuple(name.removeprefix(feeds.PREFIX) for name in inputs if name not in files)
    return Needs(tuple(codes), files, tuple(variables), ids)


class Library:
    """The users' code of one book or folder. Each piece is read once, so a build sees one version.

    Without `with_data`, the other files beside the code are not hashed.
    """

    def __init__(self, root: Path, with_data: bool = True) -> None:
        self.root, self._with_data = root, with_data
        self._codes: dict[tuple[str, str], Code] = {}

    @classmethod
    def for_file(cls, path: Path | None = None) -> Self:
        """The library of the book that a TOML scene is in, or else that of the current folder.

        Any file outside a book could be a stranger's, so no code is taken from beside it.
        """
        return cls((path and book_of(path)) or find_book(Path.cwd()) or Path.cwd())

    def context(self, scene: Scene, backend: str = "auto", threads: int | None = None) -> Context:
        """The context in which to run a scene, with the code that it names."""
        return Context(backend, threads, self._read_codes(scene))

    def _read_codes(self, scene: Scene) -> dict[str, Code]:
        source, codes = registry.table_source(scene), {}
        for name in needs_of(scene).code_names:
            if (scene.table, name) not in self._codes:
                self._codes[scene.table, name] = source.read_code(name, self.root, self._with_data)
            codes[name] = self._codes[scene.table, name]
        return codes

    def access(self, scene: Scene, build: str = "", exempt: Iterable[str] = ()) -> Access:
        """What the code of a scene may read. `exempt` files are those that samebits handles."""
        needs, codes = needs_of(scene), self._read_codes(scene).values()
        code_paths = tuple(sorted({path for code in codes for path in code.paths}))
        root, exempt = os.path.realpath(self.root), tuple(map(os.path.abspath, exempt))
        return Access(root, code_paths, needs.inputs, needs.environment, exempt, build, scene.table)


def find_book(folder: Path) -> Path | None:
    """The root of the book that a folder is in, if it is in one."""
    return next((root for root in (folder, *folder.parents) if (root / SCENES).is_dir()), None)


def needs_sandbox(scene: Scene) -> bool:
    """Whether running a scene may read more than its keys: users' code, files or variables."""
    return any(needs_of(scene))


def task_for(
    function: Callable[..., Any],
    scene: Scene,
    context: Context,
    access: Access | None,
    draws_plot: bool = False,
    **keywords: Any,
) -> workers.Task:
    """A call of `function(scene, context, **keywords)` in a worker, sandboxed if `access` is given.

    A book with a matplotlibrc always has matplotlib loaded before the run. If that happened only
    sometimes, the file's settings would apply by chance.
    """
    warm_up: list[Callable[[], object]] = []
    if access:
        warm_up += load_sources, *registry.table_source(scene).worker_warm_up
    if access and (draws_plot or Path(access.root, "matplotlibrc").exists()):
        warm_up.append(load_plotting)
    keywords |= {"scene": (installation.library_key(), plain(scene)), "context": context}
    parsers: dict[str, Any] = {"scene": _receive_scene, "context": _receive_context}
    return workers.Task(function, keywords, access, warm_up, parsers=parsers)


def _receive_context(sent: dict[str, Any]) -> Context:
    context = msgspec.convert(sent, Context)
    feeds.received = context.feeds
    return context


def _receive_scene(sent: tuple[str, dict[str, Any]]) -> Scene:
    """Parse a scene in the worker, unless the worker has imported other code than its caller."""
    library_key, keys = sent
    if library_key != installation.library_key():
        raise InputError("samebits itself has changed since this command started: start it again")
    return parsing.from_data(keys)


def call(
    function: Callable[..., Any], scene: Scene, context: Context, access: Access, **keywords: Any
) -> Any:
    """Call `function(scene, context, **keywords)`: in the sandbox if the scene needs it."""
    if not needs_sandbox(scene):
        return function(scene, context, **keywords)
    draws_plot = bool(scene.figure.plot)
    return workers.call(task_for(function, scene, context, access, draws_plot, **keywords))


@cache
def load_sources() -> None:
    """Import the sources, in the process from which workers are forked."""
    installation.engine_key()
    registry.installed()
    import_module("samebits.scenes.figures.figure_files")


@cache
def load_plotting() -> None:
    """Import matplotlib, in the process from which workers are forked."""
    for name in ("figure", "style", "backends.backend_agg"):
        import_module(f"matplotlib.{name}")
