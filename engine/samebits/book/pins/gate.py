"""The gate: no figure is rendered by an engine that fails its pins, or by a model off its lock."""

from collections.abc import Callable
from pathlib import Path

from samebits.base import checksums, installation
from samebits.base.errors import MismatchError
from samebits.book.book import Book
from samebits.book.cancellation import run_all
from samebits.book.pins import engine_pins
from samebits.models import locks
from samebits.models.discovery import Library

_MOST_SHOWN = 12


def _record() -> Path:
    pins = installation.files_digest(engine_pins.paths())
    return installation.cache_folder("gates") / installation.digest(
        *installation.engine_key(), pins
    )


def _measure() -> engine_pins.Rows:
    from samebits.automata import golden_runs

    return golden_runs.measure()


def is_passed(book: Book) -> bool:
    """Whether it is known, with no work done, that the gate is open."""
    return bool(checksums.read(_record())) and not any(locks.faults(Library(book.root)))


def pass_gate(book: Book, afresh: bool = False, say: Callable[[str], object] = str) -> None:
    locks.insist(Library(book.root))
    check_engine(afresh, say)


def check_engine(afresh: bool = False, say: Callable[[str], object] = str) -> None:
    """Raise unless the engine matches its pins. A pass is remembered for the installation."""
    if checksums.read(passed := _record()) and not afresh:
        return
    say("gate: this engine has not been checked against these pins here")
    [measured] = run_all([_measure])
    if not (found := engine_pins.differences(engine_pins.read(), measured)):
        checksums.write(passed, b"passed")
        return
    passed.unlink(missing_ok=True)
    # A rule's own row names the cause, where the runs that use it only show the effect.
    rows = sorted(found, key=lambda name: name.startswith(("dynamics:", "presets:")))
    lines = [f"the engine fails {len(found)} of its pins, so the gate stops the build"]
    lines += [f"{name} {found[name]}" for name in rows[:_MOST_SHOWN]]
    lines += [f"and {len(rows) - _MOST_SHOWN} more"] * (len(rows) > _MOST_SHOWN)
    if installation.IN_CHECKOUT:
        lines.append('If the change is meant, run: samebits pins accept ID... --reason "why"')
    else:
        lines.append(
            "This installation does not give the released results. Install samebits again."
        )
    raise MismatchError("\n  ".join(lines))
