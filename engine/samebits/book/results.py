"""The cache of renders. An entry counts only while its files are as they were written."""

import glob
import hashlib
import os
from collections.abc import Collection
from pathlib import Path

import msgspec

from samebits import files
from samebits.book.book import Book, Source
from samebits.book.pins import Pin
from samebits.world.scene_models import Measures


class Numbers(msgspec.Struct, frozen=True):
    """Of the world where the commands end."""

    generation: int
    hash: str
    cells_hash: str
    population: int | None = None
    cells: int | None = None
    log_hash: str | None = None
    measures: Measures = {}
    sealed: bool = False


class Result(msgspec.Struct, frozen=True):
    """What a render gave. `pin` is what its pin would say; `files` has each file's SHA-256."""

    pin: Pin
    numbers: Numbers
    size: tuple[int, int]
    flashes: bool
    files: dict[str, str] = {}


class Refusal(msgspec.Struct, frozen=True):
    """Why a scene that could be read could not be run."""

    reason: str


class _Entry(msgspec.Struct):
    result: Result | None = None
    refusal: Refusal | None = None


def picture_path(book: Book, source: Source, kind: str) -> Path:
    return (book.root / source.result_path).with_suffix(f".{kind}")


def store(
    book: Book, source: Source, outcome: Result | Refusal, pictures: dict[str, bytes]
) -> None:
    """Write the pictures, and last the description that makes them count."""
    for kind, data in pictures.items():
        files.write(picture_path(book, source, kind), data)
    if isinstance(outcome, Refusal):
        entry = _Entry(refusal=outcome)
    else:
        digests = {kind: hashlib.sha256(data).hexdigest() for kind, data in pictures.items()}
        entry = _Entry(msgspec.structs.replace(outcome, files=digests))
    files.write(book.root / source.result_path, msgspec.json.encode(entry))


def _whole(path: Path) -> Result | Refusal | None:
    try:
        entry = msgspec.json.decode(path.read_bytes(), type=_Entry)
        whole = entry.result is None or all(
            hashlib.sha256(path.with_suffix(f".{kind}").read_bytes()).hexdigest() == digest
            for kind, digest in entry.result.files.items()
        )
    except (FileNotFoundError, msgspec.MsgspecError):
        return None
    return (entry.result or entry.refusal) if whole else None


def stored(book: Book, source: Source) -> Result | Refusal | None:
    """A scene's render, if it is there and whole."""
    found = _whole(book.root / source.result_path)
    return None if isinstance(found, Result) and found.pin.config != source.config else found


def matching(book: Book, figure: str, pin: Pin, preferred: Collection[str] = ()) -> Path | None:
    """The description of some render that is what this pin stands for."""
    paths = book.renders(figure).glob(f"{glob.escape(pin.config[:20])}-*.json")
    for path in sorted(paths, key=lambda path: path.stem not in preferred):
        if isinstance(found := _whole(path), Result) and pin.stands_for(found.pin):
            return path
    return None


def why_missing(book: Book, source: Source) -> str:
    """Why a scene needs rendering, by how its key differs from the last render's."""
    others = sorted(book.renders(source.id).glob("*-*-*-*.json"), key=os.path.getmtime)
    if not others:
        return "it has not been rendered here before"
    if book.root / source.result_path in others:
        return "its cached render is damaged, or was asked for again"
    code = "the model or the engine's source" if source.scene.model else "the engine's source"
    parts = ("the scene", code, "a library's version", "the processor or back end")
    keys = zip(parts, others[-1].stem.split("-"), source.key.split("-"), strict=False)
    return " and ".join(part for part, was, now in keys if was != now) + " changed"


def store_claims(book: Book, source: Source, false: list[str]) -> None:
    files.write(book.root / source.claims_path, msgspec.json.encode(false))


def stored_claims(book: Book, source: Source) -> list[str] | None:
    """The sentences on a scene's false claims, if they have been checked."""
    if not source.claims_need_running:
        return []
    try:
        return msgspec.json.decode((book.root / source.claims_path).read_bytes(), type=list[str])
    except (FileNotFoundError, msgspec.MsgspecError):
        return None
