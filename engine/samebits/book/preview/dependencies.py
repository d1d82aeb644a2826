"""The files that decide a figure, whether its scene can be read or not."""

from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from samebits.base import checksums
from samebits.base.layout import MODELS, STYLE
from samebits.book.book import Book, BookScene
from samebits.book.cache import renders
from samebits.book.cache.entries import Entry
from samebits.book.cancellation import identity_of
from samebits.book.named_files import named_files
from samebits.book.preview.watching import Watcher
from samebits.sandbox.permissions import SITE_FOLDERS
from samebits.scenes.isolation import needs_of

OF_GATE = frozenset({"pins/*.*", "pins/models", MODELS})
"""The engine's pins, and the locks of models with what they lock."""


class Dependencies(NamedTuple):
    """What decides one figure. Files, folders and globs are named as a `Watcher` names them."""

    patterns: frozenset[str] = frozenset()
    """All of them."""
    read_by_run: frozenset[str] = frozenset()
    """Those that its code may read as it runs, and which `identity` therefore does not cover."""
    identity: object = None
    """Differs whenever its scene or its code would make the work differ."""
    code: tuple[tuple[str, bytes], ...] = ()
    """The name and text of each file of users' code that is known before the run."""
    upstream: tuple[str, ...] = ()
    table: str = ""


def _named(book: Book, paths: Iterable[str | Path]) -> set[str]:
    root = book.root.resolve()
    named = (p.relative_to(root) if p.is_relative_to(root) else p for p in map(Path, paths))
    return {path.as_posix() for path in named}


def _modules_beside(scripts: Iterable[str]) -> Iterator[str]:
    """Yield globs for what these scripts could import, so that a new module is noticed."""
    for script in scripts:
        if script.endswith(".py"):
            folder = PurePosixPath(script).parent
            yield from (str(folder / "*.py"), str(folder / "*/__init__.py"), "matplotlibrc")


def _editable_libraries(figure: BookScene) -> set[str]:
    """Return the files outside the book and site-packages that the cached render has read."""
    entry = checksums.load(renders.path_of(figure), Entry[object])
    read = (Path(o.subject) for o in entry.trace.observations if o.kind == "file") if entry else ()
    outside = (path for path in read if path.is_absolute())
    return {path.as_posix() for path in outside if not set(path.parts) & set(SITE_FOLDERS)}


def watch(watcher: Watcher, book: Book, name: str) -> Dependencies:
    """Find what decides a figure, and watch it. Files are watched before `book` reads them."""
    fixed = STYLE, book.relative(book.scene_path(name)), book.relative(book.pin_path(name))
    watcher.add(fixed)
    named = named_files(book, name)
    watcher.add(patterns := {*fixed, *named, *_modules_beside(named)})
    if not isinstance(figure := book.scene(name), BookScene):
        watcher.add([MODELS])
        return Dependencies(frozenset({*patterns, MODELS}))
    scenes = figure.ancestry
    codes = [code for each in scenes for code in each.context.codes.values()]
    read = _named(book, (path for code in codes for path in code.paths))
    read.update(pattern for each in scenes for pattern in needs_of(each.scene).inputs)
    read.update(_modules_beside(code.name for code in codes if code.script_paths))
    if codes:
        read |= {"matplotlibrc", *_editable_libraries(figure)}
    frozen = (book.relative(each.frozen_path.parent) for each in scenes if each.scene.freeze)
    watcher.add(patterns := {*patterns, *read, *frozen})
    texts = (
        (_named(book, [Path(code.folder, file)]).pop(), text)
        for code in codes
        for file, text in code.texts.items()
    )
    upstream = tuple(each.id for each in scenes[1:])
    known = identity_of(figure), tuple(texts), upstream, figure.scene.table
    return Dependencies(frozenset(patterns), frozenset(read), *known)
