"""The record of the last build that passed, by which one with nothing to do ends quickly.

Most of such a build's time would go on parsing scenes and pins that have not changed. So the record
has the digest of every file that the build read or wrote for a figure: its scene and what that
names, its pin, its cache entries and its published copies. If each still has those bytes, under the
same code, the check would repeat itself, and is left out.

That holds only for a figure that depends on nothing else. Any other, such as one that runs users'
code, is checked in full each time. Any difference at all makes the build an ordinary one.
"""

from pathlib import Path
from typing import NamedTuple

import msgspec

from samebits.base import checksums, contents, extras, installation
from samebits.base.layout import WORK
from samebits.book import checking, publishing
from samebits.book.book import Book, BookScene
from samebits.book.cache import renders, runs
from samebits.book.checking import Verdict
from samebits.book.pins import gate
from samebits.scenes import registry
from samebits.scenes.isolation import needs_sandbox
from samebits.scenes.source import Topics

_RECORD = f"{WORK}/last-build.json"


class Passed(msgspec.Struct, array_like=True):
    """What is known of a figure that rests on its files alone, without reading its scene."""

    summary: str
    files: dict[str, str]
    """The digests of its scene's file and of those that it names, by path."""
    pictures: dict[str, str]
    """As in `Verdict`."""
    stands_alone: bool
    """Whether it has no other scene, no code and no `outputs` that a site would have to look at."""

    def verdict(self, book: Book, name: str) -> Verdict:
        """Return the figure's verdict, which is broken if it is no longer the one that passed."""
        verdict = checking.cached_verdict(book, name)
        if _summary(verdict) == self.summary:
            return verdict
        return Verdict(name, broken=f"{name}: {checking.CHANGED_MEANWHILE}")


class Repeated(NamedTuple):
    """The figures of a build with nothing to do, by id."""

    unread: dict[str, Passed]
    rechecked: dict[str, Verdict]


class _Record(msgspec.Struct):
    key: str
    gate: dict[str, Topics]
    files: dict[str, str]
    """The digest of each file, by its path."""
    passed: dict[str, Passed]
    rechecked: dict[str, str]
    """The `_summary` of each figure that `files` does not cover."""
    published: set[str]


def _key(book: Book, plan: str) -> str:
    """A digest of all that the check of every figure depends on."""
    code = installation.code_key(("",)), installation.engine_key().libraries, *registry.names()
    settings = str(book.root), book.backend, book.processor, str(book.thaw)
    return installation.digest(*code, *settings, msgspec.json.encode(book.ids), plan)


def _rests_on_files_alone(figure: BookScene) -> bool:
    scene = figure.scene
    if not all(source.notes_its_reads for source in registry.sources_of(scene)):
        return False
    has_more = figure.has_searched or figure.uses or scene.freeze or needs_sandbox(scene)
    return not (has_more or extras.versions_for(scene.figure.extra_formats))


def _summary(verdict: Verdict) -> str:
    """A digest of all that is published of a figure, or "" if it has failed."""
    if verdict.errors or not verdict.figure:
        return ""
    return installation.digest(repr(verdict.figure.scene), msgspec.json.encode(verdict.render))


def _cached_files(figure: BookScene, verdict: Verdict) -> list[Path]:
    data = [verdict.browser_data] if verdict.browser_data else []
    claims = [runs.claims_path(figure)] if figure.source.claims_need_running(figure.scene) else []
    return [renders.path_of(figure), *verdict.pictures.values(), *data, *claims]


def _passed(figure: BookScene, verdict: Verdict) -> Passed:
    read = {path: figure.book.contents.digests[path] for path in sorted(map(str, figure.files))}
    pictures = {kind: str(path) for kind, path in verdict.pictures.items()}
    has_more = figure.upstream or figure.context.codes or figure.scene.outputs
    return Passed(_summary(verdict), read, pictures, not has_more)


def remember(book: Book, verdicts: list[Verdict], plan: str, numbers: dict[Path, bytes]) -> None:
    """Record a build in which every figure passed, and which wrote these files of numbers.

    `plan` says which such files a build writes, and of which scenes.
    """
    record = _Record(_key(book, plan), gate.needs_by_name(book), {}, {}, {}, set())
    for verdict in verdicts:
        assert verdict.figure
        assert verdict.render
        for kind in verdict.pictures:
            record.published.add(name := f"{verdict.id}.{kind}")
            book.contents.add(book.figures / name, verdict.render.files[kind])
        if _rests_on_files_alone(verdict.figure):
            for path in _cached_files(verdict.figure, verdict):
                book.contents.add(path, contents.digest_now(str(path)))
            record.passed[verdict.id] = _passed(verdict.figure, verdict)
        else:
            record.rechecked[verdict.id] = _summary(verdict)
    for path, data in numbers.items():
        book.contents.add(path, contents.digest_of(data))
    record.files = book.contents.digests
    checksums.store(book.root / _RECORD, record)


def repeat(book: Book, plan: str) -> Repeated | None:
    """Return None if anything has changed. Otherwise clear away stray files, as any build does."""
    record: _Record | None = checksums.load(book.root / _RECORD, _Record)
    if not (
        record
        and record.key == _key(book, plan)
        and contents.are_unchanged(record.files)
        and gate.holds(book, record.gate)
    ):
        return None
    rechecked = {}
    for name, summary in record.rechecked.items():
        rechecked[name] = checking.cached_verdict(book, name)
        if _summary(rechecked[name]) != summary:
            return None
    checking.clear_rejected(book, keep=set())
    publishing.keep_only(book, record.published)
    return Repeated(record.passed, rechecked)
