"""The gate, which is the check that comes before any figure is rendered.

Each kind of scene in use (a `Source`) must still give the recorded hashes of its fixed runs, which
are its pins in `golden_tables`. Each locked model must still have the files that its lock records.
"""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

from samebits.base import checksums, installation
from samebits.base.errors import MismatchError
from samebits.book.book import Book, code_key
from samebits.book.pins import golden_tables
from samebits.scenes import registry
from samebits.scenes.source import Source

_MOST_SHOWN = 12


def _pass_path(source: Source[Any]) -> Path:
    """The file in the user's cache that says that this source has passed on this machine."""
    pins = installation.files_digest(golden_tables.paths([source]))
    _, libraries, processor = installation.engine_key()
    key = installation.digest(code_key([source], drawing=False), libraries, processor, pins)
    return installation.cache_folder("gates") / key


def gating_sources(book: Book, ids: Iterable[str] | None = None) -> list[Source[Any]]:
    """The sources whose pins must hold for some figures, or for all."""
    used = {source for figure in book.scenes(ids) for source in registry.sources_of(figure.scene)}
    used |= {registry.source_named(name) for source in used for name in source.gated_by}
    return [source for source in registry.installed() if source in used]


def _not_yet_passed(sources: Iterable[Source[Any]]) -> list[Source[Any]]:
    return [s for s in sources if s.golden_tables and not checksums.read(_pass_path(s))]


def _check_locks(book: Book) -> None:
    for source in registry.installed():
        source.check_locks(book.root)


def is_passed(book: Book, ids: Iterable[str]) -> bool:
    """Whether it is known, with no work done, that the gate is open for some figures."""
    try:
        _check_locks(book)
    except MismatchError:
        return False
    return not _not_yet_passed(gating_sources(book, ids))


def pass_gate(
    book: Book,
    ids: Iterable[str] | None = None,
    afresh: bool = False,
    say: Callable[[str], object] = str,
) -> None:
    """Raise MismatchError unless the locks hold and the sources pass.

    `ids` are the figures whose sources count, or None for all. `say` hears if work is needed.
    """
    _check_locks(book)
    check_sources(gating_sources(book, ids), afresh, say)


def check_sources(
    sources: Sequence[Source[Any]], afresh: bool = False, say: Callable[[str], object] = str
) -> None:
    """Raise unless the sources match their pins. An earlier pass counts unless `afresh`.

    The sources are measured together, and a failure of one voids the passes of all.
    """
    if not (sources := sources if afresh else _not_yet_passed(sources)):
        return
    say("gate: this engine has not been checked against these pins here")
    pinned = golden_tables.read(sources)
    found = golden_tables.differences(pinned, golden_tables.measure(sources))
    for source in sources:
        if found:
            _pass_path(source).unlink(missing_ok=True)
        else:
            checksums.write(_pass_path(source), b"passed")
    if not found:
        return
    tables = [table for source in sources for table in source.golden_tables]
    rows = sorted(found, key=lambda name: tables.index(name.partition(":")[0]))
    lines = [f"the engine fails {len(found)} of its pins, so the gate stops the build"]
    lines += [f"{name} {found[name]}" for name in rows[:_MOST_SHOWN]]
    lines += [f"and {len(rows) - _MOST_SHOWN} more"] * (len(rows) > _MOST_SHOWN)
    if installation.IN_CHECKOUT:
        lines.append('If the change is meant, run: samebits pins accept ID... --reason "why"')
    else:
        lines.append("This installation does not give the released results. Install it again.")
    raise MismatchError("\n  ".join(lines))
