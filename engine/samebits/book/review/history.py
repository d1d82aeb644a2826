"""Getting back the accepted picture of a figure, of which its pin holds only the hashes.

The picture is looked for in the cache, then drawn from the scene that the pin holds, and lastly
drawn with the engine as it was in git. A pin of the kind "content" stands for a whole render, with
its numbers and tables, which is also looked for among the frozen results.
"""

import io
import os
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from samebits.base import checksums, installation
from samebits.base.errors import InputError
from samebits.base.layout import FROZEN
from samebits.book.book import Book, BookScene
from samebits.book.cache import renders
from samebits.book.cache.entries import Entry
from samebits.book.cache.frozen import Frozen
from samebits.book.cache.render_files import Render, are_intact, paths_in
from samebits.book.pins.pin import Pin
from samebits.drawing.encoders import reading
from samebits.scenes.reading import parsing
from samebits.scenes.reading.normalise import normalise

type Kept = tuple[Render, dict[str, bytes]]
"""A render and its files, by the keys of `Render.files`."""


def git(book: Book, *arguments: str) -> bytes | None:
    """What git prints, or None if it fails or is not installed."""
    try:
        done = subprocess.run(["git", *arguments], cwd=book.root, capture_output=True, check=False)
    except FileNotFoundError:
        return None
    return None if done.returncode else done.stdout


def commit_of(book: Book, revision: str) -> str:
    """The full id of the commit that git takes a revision to mean."""
    found = git(book, "rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}")
    if found is None:
        raise InputError(f"git knows no commit {revision!r} here")
    return found.decode().strip()


def pinned_ids(book: Book, commit: str) -> list[str]:
    """The figures that had pins in a commit."""
    listed = git(book, "ls-tree", "-r", "-z", "--name-only", commit, "--", "pins/figures") or b""
    names = (os.fsdecode(name) for name in listed.split(b"\0") if name.endswith(b".toml"))
    return [name.removeprefix("pins/figures/").removesuffix(".toml") for name in names]


def pinned_picture(book: Book, figure: str, pin: Pin, kind: str, commit: str) -> bytes | None:
    """The pinned picture with the ending `kind`, or None if none is found that matches."""
    for path in renders.find_pinned(book, figure, pin):
        if path.suffix == f".{kind}":
            return path.read_bytes()
    with suppress(InputError):
        render, pictures = render_pinned_scene(book, figure, pin)
        shown, shown_now = (each.data or each.pictures.get(kind) for each in (pin, render.pin))
        if pin.stands_for(render.pin) or (shown and shown == shown_now):
            return pictures.get(kind)
    return _draw_from_git(book, figure, pin, kind, commit)


def pinned_render(book: Book, figure: str, pin: Pin, commit: str) -> Kept | None:
    """A render that passes a pin of the kind "content", or None if none is found."""
    candidates = filter(None, _candidates(book, figure, pin, commit))
    return next((kept for kept in candidates if pin.stands_for(kept[0].pin)), None)


def _candidates(book: Book, figure: str, pin: Pin, commit: str) -> Iterator[Kept | None]:
    """Yield the renders that may be the pinned one, the cheapest first.

    The pinned scene is run only if it is not today's, and never if it is frozen for being slow.
    """
    if paths := renders.find_pinned(book, figure, pin):
        entry: Entry[Render] | None = checksums.load(paths[0], Entry[Render])
        yield _read_files(paths[0].parent, entry.value) if entry else None
    yield _read_frozen(book.root / FROZEN / figure)
    yield (in_git := _frozen_in_git(book, figure, commit))
    now = book.scene(figure)
    is_needless = isinstance(now, BookScene) and (now.scene.freeze or now.config == pin.config)
    if not (is_needless or in_git):
        with suppress(InputError):
            yield render_pinned_scene(book, figure, pin)


def _read_files(folder: Path, render: Render) -> Kept | None:
    """A render with its files from a folder, or None if one is missing or damaged."""
    if not are_intact(folder, render):
        return None
    return render, {key: path.read_bytes() for key, path in paths_in(folder, render).items()}


def _read_frozen(folder: Path) -> Kept | None:
    frozen: Frozen | None = checksums.load(folder / "result.json", Frozen)
    return _read_files(folder, frozen.render) if frozen else None


def _frozen_in_git(book: Book, figure: str, commit: str) -> Kept | None:
    listed = git(book, "ls-tree", "-z", "--name-only", commit, "--", f"{FROZEN}/{figure}/") or b""
    with tempfile.TemporaryDirectory() as folder:
        for name in map(os.fsdecode, filter(None, listed.split(b"\0"))):
            if data := git(book, "cat-file", "blob", f"{commit}:./{name}"):
                Path(folder, Path(name).name).write_bytes(data)
        return _read_frozen(Path(folder))


def render_pinned_scene(book: Book, figure: str, pin: Pin) -> Kept:
    """Render the scene that a pin holds, with today's code and data. Gives its pictures too."""
    scene = normalise(parsing.from_text(pin.scene.encode(), json=True), None)
    return renders.render_now(book.with_code(figure, scene))[:2]


def _draw_from_git(book: Book, figure: str, pin: Pin, kind: str, commit: str) -> bytes | None:
    """Draw with the engine of the commit that wrote the pin, if the book holds the engine itself.

    Returns None if that fails, or the picture lacks the pinned hash. A plot has no such hash.
    """
    has_engine = installation.PACKAGE.is_relative_to(book.root.resolve() / "engine")
    if not has_engine or pin.data or pin.content:
        return None
    pin_path = book.relative(book.pin_path(figure))
    pinned = git(book, "log", "-1", "--format=%H", commit, "--", pin_path)
    archive = pinned and git(book, "archive", "--format=zip", pinned.decode().strip(), "engine")
    if not archive:
        return None
    with tempfile.TemporaryDirectory() as folder:
        zipfile.ZipFile(io.BytesIO(archive)).extractall(folder)
        Path(folder, "scene.json").write_text(pin.scene)
        command = [sys.executable, "-m", "samebits", "run", "scene.json", f"--{kind}", "old"]
        environment = os.environ | {"PYTHONPATH": str(Path(folder, "engine"))}
        if subprocess.run(command, cwd=folder, env=environment, capture_output=True).returncode:
            return None
        data = Path(folder, "old").read_bytes()
    return data if reading.hashes(kind, data)[0] == pin.pictures.get(kind) else None
