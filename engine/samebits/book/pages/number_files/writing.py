"""Publishing figures/numbers.tex and numbers.json, which are whole and current or else absent.

A file of either name that does not begin as samebits begins it is the user's, and is left alone.
"""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from pathlib import Path

import msgspec

from samebits.base import checksums, files, layout
from samebits.base.errors import InputError
from samebits.book import checking, publishing
from samebits.book.book import Book
from samebits.book.pages.number_files import latex, ownership
from samebits.book.pages.number_files.values import SceneValues, scene_values
from samebits.book.pins import gate


def _as_json(scenes: Mapping[str, SceneValues]) -> bytes:
    listed = {
        figure: {
            **msgspec.structs.asdict(scene),
            "values": {name: each.value for name, each in scene.values.items()},
            "texts": {name: each.text for name, each in scene.values.items()},
        }
        for figure, scene in scenes.items()
    }
    keys = {"comment": ownership.NOTICE, "format": 1, "scenes": listed}
    return msgspec.json.format(msgspec.json.encode(keys), indent=1) + b"\n"


_WRITERS: dict[str, Callable[[Mapping[str, SceneValues]], bytes]] = {
    "tex": latex.document,
    "json": _as_json,
}


def listed_ids(book: Book) -> list[str]:
    """The scenes whose numbers are listed: all but those that are made from the numbers."""
    later = checksums.load(book.root / layout.SCENES_AFTER_NUMBERS, set[str]) or ()
    return [figure for figure in book.ids if figure not in later]


def withdraw(book: Book) -> None:
    """Delete the files that samebits wrote."""
    for kind in ownership.written_kinds(book.root):
        files.remove(ownership.path_of(book.root, kind))


def _collect(book: Book, listed: list[checking.Verdict]) -> dict[str, SceneValues] | None:
    """The values of the listed scenes, or None if one of them has failed its check."""
    if any(verdict.errors for verdict in listed):
        return None
    return {verdict.id: scene_values(book, verdict) for verdict in listed}


def publish(
    book: Book, verdicts: list[checking.Verdict], kinds: Iterable[str]
) -> dict[Path, bytes]:
    """Write the files with these endings, or withdraw both unless every listed scene passed.

    Returns what was written, by path.
    """
    scenes, ids = None, set(listed_ids(book))
    try:
        scenes = _collect(book, [verdict for verdict in verdicts if verdict.id in ids])
    finally:
        if scenes is None:
            withdraw(book)
    written = {}
    if scenes is not None:
        for kind in set(kinds).intersection(ownership.free_kinds(book.root)):
            written[path := ownership.path_of(book.root, kind)] = _WRITERS[kind](scenes)
            files.write(path, written[path])
    return written


def kinds_to_publish(book: Book) -> set[str]:
    """The endings that a whole build writes. It starts no file that a user's rule could make."""
    names = {kind: ownership.path_of(Path(), kind).as_posix() for kind in _WRITERS}
    unclaimed = [kind for kind in names if not publishing.is_made_by_user(book, names[kind])]
    return {*unclaimed, *ownership.written_kinds(book.root)} & {*ownership.free_kinds(book.root)}


def plan(book: Book) -> str:
    """A text that changes with the files that a build writes, and the scenes that they list."""
    return repr((sorted(kinds_to_publish(book)), listed_ids(book)))


def publish_all(book: Book, verdicts: list[checking.Verdict]) -> dict[Path, bytes]:
    """`publish` all of `kinds_to_publish`."""
    return publish(book, verdicts, kinds_to_publish(book))


def refresh(book: Book, verdicts: list[checking.Verdict]) -> None:
    """Keep the files that exist current, where Snakemake is not there to say whose they are."""
    if kinds := ownership.written_kinds(book.root):
        with suppress(InputError):  # a bad quote withdraws them, and stops no page
            publish(book, verdicts, kinds)


def is_published(book: Book, kind: str, ids: list[str]) -> bool:
    """Whether the cache shows that figures/ has this file as a build would write it for `ids`."""
    path = ownership.path_of(book.root, kind)
    if not (path.is_file() and gate.is_passed(book, ids)):
        return False
    try:
        scenes = _collect(book, [checking.cached_verdict(book, figure) for figure in ids])
    except InputError:
        return False
    return scenes is not None and _WRITERS[kind](scenes) == path.read_bytes()
