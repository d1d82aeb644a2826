"""Getting back the accepted render of a figure, of which its pin holds only the hashes.

It is looked for in the cache and among the frozen results. Then the scene that the pin holds is run
with today's code and data, and then with those in git. Whatever is found must match the pin.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from samebits.base import checksums, files, installation
from samebits.base.errors import InputError
from samebits.base.layout import FROZEN
from samebits.book.book import Book, BookScene, CacheKey
from samebits.book.cache import renders
from samebits.book.cache.entries import Entry
from samebits.book.cache.frozen import Frozen
from samebits.book.cache.render_files import Render, are_intact, paths_in
from samebits.book.pins.pin import Pin
from samebits.book.review.repository import UNSHALLOW, Repository
from samebits.drawing.encoders import reading
from samebits.sandbox.trace import Trace, matching_files
from samebits.scenes import registry
from samebits.scenes.isolation import needs_of
from samebits.scenes.keys import Record, Scene
from samebits.scenes.reading import parsing
from samebits.scenes.reading.normalise import normalise

_BUILD_IT = "Build the book once as it was when it was pinned, then review again"
_COPYING = threading.Lock()
"""Several scenes may want the same input copied."""


class Kept(NamedTuple):
    """A render and its files, by the keys of `Render.files`, and how it was come by."""

    render: Render
    files: dict[str, bytes]
    trace: Trace = Trace()
    key: CacheKey | None = None
    """Its key, if it was in the cache."""
    commit: str = ""
    """The commit whose code and data gave it, if any did."""
    has_numbers: bool = True
    """If False, only its pictures are known to be the pinned ones."""


def pinned_scene(pin: Pin) -> Scene:
    """The normalised scene that a pin holds."""
    saved = parsing.from_text(pin.scene.encode(), json=True)
    scene: Scene = registry.table_source(saved).upgrade_saved(saved, pin.content, None)
    return normalise(scene, None)


def render_pinned_scene(book: Book, figure: str, pin: Pin) -> Kept:
    """Render the scene that a pin holds, with a book's code and data.

    The render is given the pin's text of the scene, which an upgrade may have respelt.
    """
    render, data, trace, _ = renders.render_now(book.with_code(figure, pinned_scene(pin)))
    respelt = replace(render.pin, config=pin.config, scene=pin.scene)
    return Kept(replace(render, pin=respelt), data, trace)


def paths_read_by(figure: BookScene) -> list[str]:
    """The code and the inputs of a scene and of those that it takes, from the book's root."""
    root, names = figure.book.root.resolve(), list[str]()
    for each in figure.ancestry:
        for code in each.context.codes.values():
            paths = (Path(code.folder, name) for name in code.texts if not code.installed)
            names += (path.relative_to(root).as_posix() for path in paths)
        names += needs_of(each.scene).inputs
        names += [each.book.relative(each.book.scene_path(each.id))] * (each is not figure)
    return list(dict.fromkeys(names))


class Search:
    """The search for a pin's render, under the id that it had. `base` is a commit, or empty."""

    def __init__(
        self, book: Book, repository: Repository, base: str, figure: str, pin: Pin
    ) -> None:
        self._book, self._repository, self._base = book, repository, base
        self._figure, self._pin = figure, pin
        self._failure = ""
        """What went wrong in the first run of old code."""

    def find(self, now: Kept | None) -> Kept | None:
        """The pinned render, or else only its pictures, or None. `now` is today's render."""
        same_pictures = None
        for kept in filter(None, self._candidates(now)):
            found = kept.render.pin
            if self._pin.stands_for(found):
                return kept
            if found.pictures and found.pictures == self._pin.pictures:
                same_pictures = kept._replace(has_numbers=False)
        return same_pictures or self._draw_with_old_engine()

    def _candidates(self, now: Kept | None) -> Iterator[Kept | None]:
        """Yield the renders that may be the pinned one, the cheapest first."""
        book, figure, pin = self._book, self._figure, self._pin
        if paths := renders.find_pinned(book, figure, pin):
            entry: Entry[Render] | None = checksums.load(paths[0], Entry[Render])
            if entry and (kept := read_kept(paths[0].parent, entry.value)):
                yield kept._replace(trace=entry.trace, key=entry.key)
        yield _read_frozen(book.root, figure)
        if now and now.render.pin.config == pin.config:
            yield now
        elif not self._is_slow:
            with suppress(InputError):
                yield render_pinned_scene(book, figure, pin)
        for commit in self.commits:
            if root := self._repository.checkout(commit):
                kept = _read_frozen(root, figure) or self._run_in(root, commit)
                yield kept and kept._replace(commit=commit)

    @cached_property
    def _is_slow(self) -> bool:
        """Whether the scene is frozen, and so is run only to thaw it."""
        asks = any(each.scene.freeze for each in self._book.scenes([self._figure]))
        return not self._book.thaw and (asks or (self._book.root / FROZEN / self._figure).is_dir())

    @cached_property
    def commits(self) -> list[str]:
        """The commits whose code and data may be those that were pinned, the likeliest first."""
        paths = []
        with suppress(InputError):
            paths = paths_read_by(self._book.with_code(self._figure, pinned_scene(self._pin)))
        return self._repository.commits_for_pin(self._base, self._figure, paths)

    def _run_in(self, root: Path, commit: str) -> Kept | None:
        """Run the pinned scene in a copy of a commit, unless it has neither code nor data."""
        if self._is_slow:
            return None
        try:
            old = Book(root, thaw=self._book.thaw).with_code(self._figure, pinned_scene(self._pin))
            if not any(needs_of(old.scene)):
                return None
            with _COPYING:
                self._lend_inputs(old, commit)
            return render_pinned_scene(old.book, self._figure, self._pin)
        except InputError as error:
            self._failure = self._failure or f"at commit {commit[:7]} it fails: {error}"
            return None

    def _lend_inputs(self, old: BookScene, commit: str) -> None:
        """Copy today's files for each input that a commit lacks, such as ignored data."""
        root, inputs = old.book.root, (n for s in old.ancestry for n in needs_of(s.scene).inputs)
        for pattern in (name for name in inputs if not matching_files(name, root)):
            for name in matching_files(pattern, self._book.root):
                copy = (root / name).resolve()
                if any(folder.name == commit for folder in copy.parents):
                    with (self._book.root / name).open("rb") as file, files.open_atomic(copy) as to:
                        shutil.copyfileobj(file, to)

    def _draw_with_old_engine(self) -> Kept | None:
        """Draw with the engine of the commit that wrote the pin, if the book holds the engine.

        Returns None if that fails, or a picture lacks the pinned hash. A plot has no such hash.
        """
        pin, engine = self._pin, self._book.root.resolve() / "engine"
        kinds: list[str] = [kind for kind in ("png", "webp") if kind in pin.pictures]
        if not (installation.PACKAGE.is_relative_to(engine) and kinds and self.commits):
            return None
        if not (root := self._repository.checkout(commit := self.commits[0])):
            return None
        with tempfile.TemporaryDirectory() as folder:
            (scene := Path(folder, "scene.json")).write_text(pin.scene, "utf-8")
            paths = {kind: Path(folder, f"old.{kind}") for kind in kinds}
            command = [sys.executable, "-m", "samebits", "run", str(scene)]
            command += (f"--{kind}={path}" for kind, path in paths.items())
            variables = os.environ | {"PYTHONPATH": str(root / "engine")}
            if subprocess.run(command, cwd=root, env=variables, capture_output=True).returncode:
                return None
            drawn = {kind: path.read_bytes() for kind, path in paths.items()}
        good = {k: d for k, d in drawn.items() if reading.hashes(k, d)[0] == pin.pictures[k]}
        render = Render(pin, Record("", 0, "", ""), {}, (0, 0), False, dict.fromkeys(good, ""))
        return Kept(render, good, commit=commit, has_numbers=False) if good else None

    def why_lost(self) -> str:
        """Why `find` found nothing, and what to do."""
        if self._is_slow:
            return "the scene is frozen, so it was not run again. To run it, add --thaw"
        if not self._base:
            problem = "this engine does not draw it from today's files, and git has no older ones"
            return f"it is not in the cache, {problem}. {_BUILD_IT}"
        if self._repository.is_shallow:
            return f"it is not in the cache, and this clone is shallow. {UNSHALLOW}"
        if not self.commits:
            return f"it is not in the cache, and its pin was never committed. {_BUILD_IT}"
        problem = self._failure or (
            f"the code and data of commit {self.commits[0][:7]} do not give what is pinned. "
            "The cause is outside git, such as a library, a variable or ignored data"
        )
        return f"it is not in the cache, and {problem.rstrip('.')}. {_BUILD_IT}"


def read_kept(folder: Path, render: Render) -> Kept | None:
    """A render with its files from a folder, or None if one is missing or damaged."""
    if not are_intact(folder, render):
        return None
    return Kept(render, {key: path.read_bytes() for key, path in paths_in(folder, render).items()})


def _read_frozen(root: Path, figure: str) -> Kept | None:
    frozen: Frozen | None = checksums.load(root / FROZEN / figure / "result.json", Frozen)
    kept = read_kept(root / FROZEN / figure, frozen.render) if frozen else None
    return kept._replace(trace=frozen.trace) if frozen and kept else None
