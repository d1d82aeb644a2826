"""Running a script in a worker with nothing refused, to see what it reads and what it gives.

The sandbox's recorder hears what Python reads. What native code and other programs read is heard
through inotify on Linux. Elsewhere, the files that the script names in its text stand for those.
"""

import ast
import os
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import partial
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from samebits.base.errors import InputError
from samebits.programs.diverted_writes import WRITE_EVENT
from samebits.programs.keys import ProgramScene
from samebits.sandbox import environment, linux, trace, worker_main, workers
from samebits.sandbox.permissions import Zone
from samebits.sandbox.recorder import Recorder
from samebits.scenes import isolation, registry
from samebits.scenes.content import feeds
from samebits.scenes.content.feeds import Feed
from samebits.scenes.context import Code, Context
from samebits.scenes.keys import Scene

_VERBS = {"reads the environment variable ": "variables", "reads ": "files"}
_VERBS |= {"lists ": "folders", "imports ": "modules"}
"""How the recorder's messages go on after "the code", with the field of `Trial` for each."""
_MAX_NAME_LENGTH = 250
_WRITING_FLAGS = os.O_WRONLY | os.O_TRUNC | os.O_EXCL


class Trial(msgspec.Struct):
    """What a script used without declaring it, and what it gave.

    Paths in the book start from its root, and others are absolute.
    """

    files: set[str] = set()
    folders: set[str] = set()
    """The folders that it listed."""
    modules: set[str] = set()
    """The paths of the modules that it imported, without their endings."""
    globs: set[str] = set()
    written: set[str] = set()
    opened: set[str] = set()
    """Those of `files` that native code opened, which may have been only to write them."""
    variables: set[str] = set()
    scenes: set[str] = set()
    """The ids that it gave to `samebits.result`."""
    figures: list[str] = []
    tables: dict[str, dict[str, bool]] = {}
    """The columns of each recorded table, with whether each holds floats."""
    numbers: list[str] = []


def try_script(scene: ProgramScene, root: Path, feed_of: Callable[[str], Feed]) -> Trial:
    """Run the script of a scene that declares nothing. Raises InputError if the script fails.

    A worker cannot run other scenes. So when the script asks for one, `feed_of` gives that scene's
    result, and the script starts again.
    """
    library, root = isolation.Library(root), root.resolve()
    context, access = library.context(scene), replace(library.access(scene), enforced=False)
    words, started_ns = _words_of(scene, context.codes[scene.program.file]), time.time_ns()
    paths = (root / scene.program.folder / word for word in words)
    named = [os.path.normpath(path) for path in paths if path.is_file()]
    keywords: dict[str, Any] = {"folders": list(_folders_of(root)), "named": named}
    while True:
        task = isolation.task_for(_run_in_worker, scene, context, access, **keywords)
        [reply] = workers.run_tasks([task])
        trial: Trial = reply.value
        if not (missing := sorted(trial.scenes - context.feeds.keys())):
            break
        context = replace(context, feeds=context.feeds | {name: feed_of(name) for name in missing})
    trial.written |= _changed_since(started_ns, root, trial.files)
    # Native code expands globs unheard, and a variable that is not set is never refused.
    patterns = (word for word in words if "*" in word and ("/" in word or "." in word))
    trial.globs |= {p for p in patterns if any(fnmatchcase(file, p) for file in trial.opened)}
    looked_up = {seen.subject for seen in reply.trace.observations if seen.kind == "variable"}
    trial.variables |= (looked_up & words) - environment.initial_variables().keys()
    return trial


class _WatchedFeeds(dict[str, Feed]):
    """Results by id, which add each id that is asked for to a set."""

    def __init__(self, given: dict[str, Feed], asked: set[str]) -> None:
        super().__init__(given)
        self._asked = asked

    def __contains__(self, name: object) -> bool:
        self._asked.add(str(name))
        return super().__contains__(name)


def _run_in_worker(scene: Scene, context: Context, folders: list[str], named: list[str]) -> Trial:
    """Run the script. `folders` are those of the book, and `named` the files in its text."""
    recorder, trial = worker_main.recorder, Trial()
    assert recorder is not None
    feeds.received = _WatchedFeeds(context.feeds, trial.scenes)
    sys.addaudithook(partial(_on_event, recorder, trial))
    watcher = linux.OpenWatcher([*folders, *named]) if sys.platform == "linux" else None
    try:
        result = registry.source_of(scene).run(scene, context)
    except InputError:
        if trial.scenes - context.feeds.keys():
            return trial
        raise
    opened = watcher.opened_files() if watcher else None
    for _, subject, message in recorder.undeclared:
        action = message.removeprefix("the code ")
        getattr(trial, next(_VERBS[v] for v in _VERBS if action.startswith(v))).add(subject)
    if recorder.has_untraced_reads:
        _add_native_reads(recorder, trial, named if opened is None else opened)
    trial.figures = list(result.pictures.labelled) if result.pictures else []
    for name, columns in result.recorded.tables.items():
        trial.tables[name] = {key: float in map(type, cells) for key, cells in columns.items()}
    trial.numbers = list(result.measures)
    return trial


def _on_event(recorder: Recorder, trial: Trial, event: str, arguments: tuple[Any, ...]) -> None:
    """Note globs, and files that are written anew. This is an audit hook."""
    parts: tuple[Any, ...]
    if event == "glob.glob/2":
        names, parts = trial.globs, (arguments[2] or "", arguments[0])
    elif event in ("pathlib.Path.glob", "pathlib.Path.rglob"):
        names, parts = trial.globs, (arguments[0], "**" * event.endswith("rglob"), arguments[1])
    elif event == WRITE_EVENT or (event == "open" and arguments[2] & _WRITING_FLAGS):
        names, parts = trial.written, arguments[:1]
    else:
        return
    with suppress(TypeError):  # a file descriptor
        names.add(recorder.subject_of(str(Path(os.path.normpath(Path.cwd().joinpath(*parts))))))


def _add_native_reads(recorder: Recorder, trial: Trial, opened: Iterable[str]) -> None:
    """Add the undeclared files that were opened, and the folders that were opened to find them."""
    paths = [path for path in opened if recorder.zone_of(path) is Zone.UNDECLARED]
    files = {recorder.subject_of(path) for path in paths if Path(path).is_file()} - trial.files
    parents = {Path(name).parent.as_posix() for name in files} - {"."}
    trial.folders |= parents.intersection(map(recorder.subject_of, paths))
    trial.opened = files
    trial.files |= files


def _folders_of(root: Path) -> Iterator[str]:
    """Yield the folders of a book, but for those that are hidden or hold the site."""
    for folder, _ in trace.walk(root):
        parts = Path(folder).relative_to(root).parts
        if parts[:1] != ("site",) and not any(part.startswith(".") for part in parts):
            yield folder


def _words_of(scene: ProgramScene, code: Code) -> set[str]:
    """The script's arguments, and the short strings in its text. Any of them may be a name."""
    nodes = (node for _, tree in code.trees() for node in ast.walk(tree))
    constants = (node.value for node in nodes if isinstance(node, ast.Constant))
    words = {*scene.program.arguments, *(each for each in constants if isinstance(each, str))}
    return {word for word in words if word.isprintable() and 0 < len(word) < _MAX_NAME_LENGTH}


def _changed_since(started_ns: int, root: Path, names: Iterable[str]) -> set[str]:
    """The files that have been written or removed since a time."""
    stamps, now = {name: trace.stamp(root / name) for name in names}, time.time_ns()
    return {name for name, s in stamps.items() if not s or started_ns <= s.modified_ns <= now}
