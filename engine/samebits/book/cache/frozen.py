"""Frozen results: accepted renders that are kept in the repository, under pins/frozen/ID/.

Such a folder has result.json, with a checksum, and the figure's files. The result holds while the
scene, the book's code and the data are as they were. Unlike a cache entry, it outlasts a change of
samebits, a library or the machine.
"""

from pathlib import Path, PurePosixPath
from typing import Literal
from weakref import WeakKeyDictionary

import msgspec
from msgspec.structs import replace

from samebits.base import checksums, files, installation
from samebits.base.layout import FROZEN
from samebits.book.book import Book, BookScene
from samebits.book.cache import render_files
from samebits.book.cache.entries import Traced
from samebits.book.cache.render_files import Render
from samebits.sandbox.permissions import SITE_FOLDERS
from samebits.sandbox.trace import Observation, Trace, observe
from samebits.scenes.key_types import plain
from samebits.scenes.results import Result

_MAX_TEXT_BYTES = 1 << 24


class Frozen(msgspec.Struct, frozen=True):
    """The contents of result.json."""

    format: Literal[1]
    run: str
    """The scene's `definition`."""
    claims: str
    """A digest of the claims that held."""
    trace: Trace
    """What the run read of the book's files and the declared variables."""
    result: Result
    render: Render


_READ = WeakKeyDictionary[Book, dict[str, Frozen | None]]()
"""What `_read_intact` has given, by book and by id. As with scenes, a build sees one version."""


def claims_digest(figure: BookScene) -> str:
    """A digest of a scene's claims."""
    return installation.digest(msgspec.json.encode(plain(figure.scene.claims), order="sorted"))


def is_of_book(seen: Observation) -> bool:
    """Whether an observation is of the user's data or code, and not of what is installed."""
    path = PurePosixPath(seen.subject)
    is_inside = not Path(seen.subject).is_absolute() and not set(path.parts) & set(SITE_FOLDERS)
    return seen.is_data or (seen.kind in ("file", "text") and is_inside)


def _is_small_text(path: Path) -> bool:
    return (
        path.is_file() and path.stat().st_size < _MAX_TEXT_BYTES and b"\0" not in path.read_bytes()
    )


def _portable_trace(trace: Trace, root: Path) -> Trace:
    """What a run saw of the book, in a form that still holds if git changes line ends."""
    kept = [seen for seen in trace.observations if is_of_book(seen)]
    texts = {o.subject: o for o in kept if o.kind == "file" and _is_small_text(root / o.subject)}
    kept = [seen for seen in kept if seen.subject not in texts or seen.kind == "pattern"]
    kept += (
        replace(o, kind="text", value=observe("text", name, root)) for name, o in texts.items()
    )
    return Trace(tuple(sorted(kept)))


def store(figure: BookScene, result: Traced[Result], render: Render, folder: Path) -> None:
    """Freeze a render whose files are in `folder`, and delete what was frozen before."""
    path = figure.frozen_path
    # Data for browsers suit one release of the driver, and a frozen result outlasts that.
    render = replace(render, browser_data="")
    files.write(figure.book.root / FROZEN / ".gitattributes", b"* -text\n")  # keep their line ends
    copies = render_files.paths_in(path.parent, render)
    for kind, source in render_files.paths_in(folder, render).items():
        files.write(copies[kind], source.read_bytes())
    trace = _portable_trace(result[1], figure.book.root)
    kept = replace(result[0], pictures=None, log="")
    digests = figure.definition, claims_digest(figure)
    checksums.store(path, Frozen(1, *digests, trace, kept, render))
    for old in set(filter(Path.is_file, path.parent.iterdir())) - {path, *copies.values()}:
        files.remove(old)
    _READ.get(figure.book, {}).pop(figure.id, None)


def _read_intact(figure: BookScene) -> Frozen | None:
    """The frozen result, unless it or one of its files is missing or damaged."""
    known = _READ.setdefault(figure.book, {})
    if figure.id not in known:
        frozen: Frozen | None = checksums.load(path := figure.frozen_path, Frozen)
        is_intact = frozen and render_files.are_intact(path.parent, frozen.render)
        known[figure.id] = frozen if is_intact else None
    return known[figure.id]


def _examine(figure: BookScene) -> Frozen | str:
    """The frozen result if its run still holds, or else a clause that says why it does not."""
    if (frozen := _read_intact(figure)) is None:
        is_there = figure.frozen_path.exists()
        return "its frozen result is damaged" if is_there else "it has no frozen result"
    change = frozen.trace.first_change(figure.book.root, figure.book.build)
    if frozen.run != figure.definition:
        change = "the scene, its code or a scene that it takes changed"
    return f"its frozen result has lapsed, as {change}" if change else frozen


def load_run(figure: BookScene) -> Frozen | None:
    """The frozen result, if this build may use it and its run holds. Its figure may be another."""
    found = _examine(figure) if figure.may_use_frozen else None
    return found if isinstance(found, Frozen) else None


def _examine_render(figure: BookScene) -> Render | str:
    """The frozen render if the whole scene is as it was, or else a clause that says why not."""
    if isinstance(found := _examine(figure), str):
        return found
    if found.render.pin.config != figure.config:
        return "its frozen result is of another [figure]"
    return replace(found.render, is_frozen=True)


def load_render(figure: BookScene) -> Render | None:
    """The frozen render, if this build may use it and the whole scene is as it was."""
    found = _examine_render(figure) if figure.may_use_frozen else None
    return found if isinstance(found, Render) else None


def why_unusable(figure: BookScene) -> str:
    """Why a scene that asks to be frozen has no frozen render, or "" if it has one."""
    return found if isinstance(found := _examine_render(figure), str) else ""
