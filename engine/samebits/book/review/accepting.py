"""The one place where pins are written."""

from collections.abc import Collection, Iterator, Sequence
from fnmatch import fnmatchcase

from samebits.base import files
from samebits.base.errors import InputError, MismatchError, suggestion
from samebits.base.installation import IN_CHECKOUT
from samebits.book import checking
from samebits.book.book import Book
from samebits.book.cache import running
from samebits.book.pins import drift, engine_pins, gate, pin
from samebits.scenes import parsing
from samebits.scenes.resolve import resolve

_HEADING = "## Changes to the engine's pins"


def accept(book: Book, patterns: Sequence[str], new: bool, reason: str) -> Iterator[str]:
    """Pin what the patterns name and, if `new`, whatever has no pin. Yields each id written."""
    rows = [pattern for pattern in patterns if ":" in pattern]
    figures = _matching([pattern for pattern in patterns if ":" not in pattern], book.ids, "figure")
    if rows or (new and IN_CHECKOUT):
        yield from _accept_rows(rows, new, " ".join(reason.split()))
    if new:
        figures += [name for name in book.ids if not book.pin_path(name).exists()]
    if figures:
        yield from _accept_figures(book, list(dict.fromkeys(figures)))


def _matching(patterns: Sequence[str], ids: Collection[str], kind: str) -> list[str]:
    found = []
    for pattern in patterns:
        if not (matches := [name for name in ids if fnmatchcase(name, pattern)]):
            raise InputError(
                f"there is no {kind} {pattern!r}.{suggestion(pattern, ids)} "
                "`samebits pins check` names those that fail"
            )
        found += matches
    return found


def _accept_figures(book: Book, ids: list[str]) -> Iterator[str]:
    gate.pass_gate(book)
    verdicts = checking.judge(book, ids)
    checking.insist([verdict for verdict in verdicts if verdict.broken or verdict.false_claims])
    for verdict in verdicts:
        if verdict.drift and verdict.result and verdict.result.pin.models:
            _insist_on_model_version(book, verdict.id, verdict.result.pin)
    for verdict in verdicts:
        if verdict.drift and verdict.result:
            pin.write_pin(book.pin_path(verdict.id), verdict.result.pin)
            yield verdict.id


def _insist_on_model_version(book: Book, figure: str, now: pin.Pin) -> None:
    """Under one version, the pinned scene must still do what it did with the same data."""
    try:
        pinned = pin.read_pin(book.pin_path(figure))
        if pinned and pinned.config != now.config:
            scene = resolve(parsing.from_text(pinned.scene.encode(), json=True), None)
            (result, _), _ = running.rendered(book, book.source_of(figure, scene))
            now = result.pin
    except InputError:
        return  # there is nothing left to compare with
    if (
        not pinned
        or not now.models
        or now.inputs != pinned.inputs
        or any(v > pinned.models.get(m, v) for m, v in now.models.items())
    ):
        return
    if moved := next((move for move in drift.moves(pinned, now) if move.layer == "state"), None):
        name = min(now.models)
        raise MismatchError(
            f"{figure}: in the pinned scene {moved.text}, so the version of {name} must first be "
            f"raised above {pinned.models.get(name)}"
        )


def _accept_rows(patterns: Sequence[str], new: bool, reason: str) -> list[str]:
    from samebits.automata import golden_runs

    if not IN_CHECKOUT:
        raise InputError("the engine's pins can change only in a checkout of samebits")
    pinned, now = engine_pins.read(), golden_runs.measure()
    named = _matching(patterns, {**pinned, **now}, "engine pin")
    differing = engine_pins.differences(pinned, now)
    chosen = [name for name in differing if name in named or (new and name not in pinned)]
    changed = [name for name in chosen if name in pinned]
    if changed:
        _insist_on_versions(pinned, now, differing)
        if not reason:
            raise InputError(
                f"{changed[0]} changes what stored scenes do. Say why, with --reason, "
                "which goes into CHANGELOG.md"
            )
        _log(f"- {reason} ({', '.join(f'`{name}`' for name in changed)})")
    if chosen:
        kept = {name: values for name, values in pinned.items() if name not in chosen}
        engine_pins.write(kept | {name: now[name] for name in chosen if name in now})
    return chosen


def _insist_on_versions(
    pinned: engine_pins.Rows, now: engine_pins.Rows, differing: Collection[str]
) -> None:
    for name in differing:
        kept = name.startswith("semantics:") and name in pinned and name in now
        if kept and int(now[name][0]) <= int(pinned[name][0]):
            raise MismatchError(
                f"{name} has changed, so its family's version must first be raised "
                f"above {pinned[name][0]}, in its file under rules/families/"
            )


def _log(entry: str) -> None:
    path = engine_pins.FOLDER.parent / "CHANGELOG.md"
    text = path.read_text("utf-8") if path.exists() else "# Changelog\n"
    before, _, after = text.partition(_HEADING)
    files.write(path, f"{before.rstrip()}\n\n{_HEADING}\n\n{entry}\n{after.lstrip()}".encode())
