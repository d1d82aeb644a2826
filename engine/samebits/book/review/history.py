"""Getting back the picture that a pin stands for, from the cache, its scene or git."""

import io
import os
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

from samebits.automata.runtime.hardware import choose_hardware
from samebits.base import installation
from samebits.base.errors import InputError
from samebits.book.book import Book
from samebits.book.cache import entries
from samebits.book.pins.pin import Pin
from samebits.models.discovery import Code, Library
from samebits.scenes import isolation, parsing, tolerances
from samebits.scenes.keys import Scene
from samebits.scenes.resolve import resolve
from samebits.scenes.stepping import world as subjects
from samebits.scenes.stepping.figure_renderer import Shot, at_poster
from samebits.scenes.stepping.verifying import picture_hash


def git(book: Book, *arguments: str) -> bytes | None:
    """What git prints, or None if it fails or is not installed."""
    try:
        done = subprocess.run(["git", *arguments], cwd=book.root, capture_output=True, check=False)
    except FileNotFoundError:
        return None
    return None if done.returncode else done.stdout


def commit_of(book: Book, revision: str) -> str:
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
    """The pin's still or animation. Only a picture that has the pinned hash is ever given."""
    if (cached := entries.matching(book, figure, pin)) and (result := entries.result_at(cached)):
        return entries.pictures_of(cached.parent, result)[kind].read_bytes()
    return _drawn_now(book, pin, kind) or _drawn_then(book, figure, pin, kind, commit)


def _drawn_now(book: Book, pin: Pin, kind: str) -> bytes | None:
    try:
        scene = resolve(parsing.from_text(pin.scene.encode(), json=True), None)
        found: bytes | None = isolation.call(_drawn, scene, book.library, pin=pin, kind=kind)
    except InputError:
        return None
    return found


def _drawn(scene: Scene, codes: dict[str, Code], pin: Pin, kind: str) -> bytes | None:
    world = subjects.start(scene, choose_hardware(), Library(None, codes))
    world.replay(scene)
    shot = Shot(at_poster(world) if kind == "png" else world, kind)
    picture = shot.encode()
    if pin.within is not None:
        sketch = pin.sketches.get(kind)
        near = (
            sketch
            and shot.sketch
            and not tolerances.pictures_apart(sketch, shot.sketch, pin.within)
        )
        return picture.data if near else None
    same = shot.data_hash == pin.data and (pin.data or picture.hash == pin.pictures.get(shot.kind))
    return picture.data if same else None


def _drawn_then(book: Book, figure: str, pin: Pin, kind: str, commit: str) -> bytes | None:
    """Where the book holds the engine itself, draw with the engine that wrote the pin."""
    if not installation.PACKAGE.is_relative_to(book.root.resolve() / "engine") or pin.data:
        return None
    pinned = git(book, "log", "-1", "--format=%H", commit, "--", book.shown(book.pin_path(figure)))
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
    return data if picture_hash(data, kind) == pin.pictures.get(kind) else None
