"""Rendering a scene into the cache, and finding renders there."""

import hashlib
import os
from contextlib import suppress
from functools import partial
from pathlib import Path

import msgspec

from samebits.base import checksums, files
from samebits.base.errors import InputError
from samebits.book.book import Book, BookScene
from samebits.book.cache import entries, runs
from samebits.book.cache.entries import Entry
from samebits.book.pins.pin import Pin, make_pin, read_pin
from samebits.sandbox.trace import Trace
from samebits.scenes import registry
from samebits.scenes.context import Context
from samebits.scenes.key_types import Measures
from samebits.scenes.keys import Record, Scene
from samebits.scenes.results import Pictures, Result
from samebits.scenes.world import FinishedWorld


class Render(msgspec.Struct, frozen=True, tag=True):
    """What checking and showing a figure need. Its pictures lie beside its entry."""

    pin: Pin
    """What its pin would say."""
    record: Record
    measures: Measures
    size: tuple[int, int]
    flashes: bool
    files: dict[str, str]
    """The SHA-256 of each picture, by file ending."""


class Refusal(msgspec.Struct, frozen=True, tag=True):
    """Why a scene that could be read could not be run or drawn."""

    reason: str


def path_of(figure: BookScene) -> Path:
    """Where a figure's present render is described."""
    return figure.cache_path("renders", figure.render_key)


def picture_paths(entry_path: Path, render: Render) -> dict[str, Path]:
    """By file ending. They are named by their contents, so no other build can replace one."""
    return {k: entry_path.with_name(f"{digest[:24]}.{k}") for k, digest in render.files.items()}


def render_now(figure: BookScene) -> tuple[Render, dict[str, bytes], Trace]:
    """Draw a figure, from its cached result if it has one. Gives its pictures by file ending."""
    scene = figure.scene
    if figure.source.run_keys(scene) is None:
        (result, pictures), trace = entries.undisturbed(figure, partial(_run_and_draw_once, figure))
    else:
        from samebits.scenes.figures.figure_files import draw_all

        result, trace = runs.result_of(figure)
        pictures = draw_all(FinishedWorld(scene, result), scene)
    pin = make_pin(scene, result, pictures, trace.data_digest)
    digests = {kind: hashlib.sha256(data).hexdigest() for kind, data in pictures.files.items()}
    render = Render(pin, result.record, result.measures, pictures.size, pictures.flashes, digests)
    return render, pictures.files, trace


def _run_and_draw_once(figure: BookScene) -> tuple[tuple[Result, Pictures], Trace]:
    [answer] = entries.call_each(figure, _run_and_draw, figure.scene, [{}])
    return answer


def _run_and_draw(scene: Scene, context: Context) -> tuple[Result, Pictures]:
    return registry.source_of(scene).run_and_draw(scene, context)


def render_into_cache(figure: BookScene) -> None:
    """Render a figure. A failure is cached too, so that the check reports it with the rest."""
    path = path_of(figure)
    value: Render | Refusal
    try:
        value, pictures, trace = render_now(figure)
        for kind, picture in picture_paths(path, value).items():
            files.write(picture, pictures[kind])
    except InputError as error:
        value, trace = Refusal(str(error)), entries.failure_trace(figure)
    if trace.observations:
        _keep_if_pinned(figure)
    checksums.store(path, Entry(figure.render_key, trace, value))  # which makes the pictures count


def _keep_if_pinned(figure: BookScene) -> None:
    """A render with new data has the key of the old one, which a review will want to show."""
    entry = _whole_entry(path := path_of(figure))
    with suppress(InputError):
        pin = read_pin(figure.book.pin_path(figure.id))
        if entry and isinstance(entry.value, Render) and pin and pin.stands_for(entry.value.pin):
            checksums.store(path.with_stem("pinned"), entry)


def _whole_entry(path: Path) -> Entry[Render | Refusal] | None:
    """The entry if it and its pictures are undamaged, whether or not its trace still holds."""
    entry: Entry[Render | Refusal] | None = checksums.load(path, Entry[Render | Refusal])
    if entry and isinstance(render := entry.value, Render):
        for kind, picture in picture_paths(path, render).items():
            data = picture.read_bytes() if picture.is_file() else b""
            if hashlib.sha256(data).hexdigest() != render.files[kind]:
                return None
    return entry


def cached(figure: BookScene) -> Render | Refusal | None:
    """A figure's render, if it is there and whole, and all that it read is as it was."""
    entry, book = _whole_entry(path_of(figure)), figure.book
    return None if entry is None or entry.trace.first_change(book.root, book.build) else entry.value


def find_pinned(book: Book, figure: str, pin: Pin, first: Path | None = None) -> list[Path]:
    """The entry and then the pictures of a cached render that a pin stands for, if there is one."""
    for path in sorted(
        book.cache_folder("renders", figure).glob("*.json"), key=lambda p: p != first
    ):
        entry = _whole_entry(path)
        if entry and isinstance(entry.value, Render) and pin.stands_for(entry.value.pin):
            return [path, *picture_paths(path, entry.value).values()]
    return []


def present_files(figure: BookScene) -> list[Path]:
    """Every file of the cache that the figure's present scene and code may use."""
    entry = _whole_entry(path := path_of(figure))
    render = entry.value if entry else None
    pictures = picture_paths(path, render).values() if isinstance(render, Render) else ()
    return [path, *pictures, runs.result_path(figure), runs.claims_path(figure)]


def forget(book: Book) -> None:
    """Have every scene run again."""
    for figure in book.scenes():
        work = path_of(figure), runs.result_path(figure), runs.claims_path(figure)
        for path in (*work, *runs.part_paths(figure)):
            path.unlink(missing_ok=True)


def why_missing(figure: BookScene) -> str:
    """Why a figure needs rendering, by its trace or by how its key differs from the last one's."""
    book, path = figure.book, path_of(figure)
    others = sorted(path.parent.glob("*.json"), key=os.path.getmtime, reverse=True)
    entry = next(filter(None, map(_whole_entry, [path] if path.exists() else others)), None)
    if entry is None:
        return (
            "its cached render is damaged"
            if path.exists()
            else "it has not been rendered here before"
        )
    code = "the model or the engine's source" if figure.context.codes else "the engine's source"
    names = ("the scene", code, "a library's version", "the processor or back end")
    parts = zip(names, entry.key, figure.render_key, strict=True)
    if changed := [name for name, was, now in parts if was != now]:
        return " and ".join(changed) + " changed"
    return entry.trace.first_change(book.root, book.build) or "its cached render is gone"
