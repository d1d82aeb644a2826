"""The gate: no figure is rendered by an engine that fails its pins, or by a model off its lock."""

from samebits import files, installation
from samebits.book import engine_pins
from samebits.book.book import WORK, Book
from samebits.errors import MismatchError
from samebits.models import locks

_MOST_SHOWN = 12


def _key() -> str:
    return installation.digest(
        *installation.engine_key(), installation.files_digest(engine_pins.paths())
    )


def stamp_path(book: Book) -> str:
    """What shows Snakemake that the gate has been passed, from the book's root."""
    return f"{WORK}/gate/{installation.digest(_key(), *locks.faults(book.library))}"


def pass_gate(book: Book, afresh: bool = False) -> None:
    locks.insist(book.library)
    check_engine(afresh)


def check_engine(afresh: bool = False) -> None:
    """Raise unless the engine matches its pins. A pass is remembered for the installation."""
    passed = installation.cache_folder("gates") / _key()
    if passed.exists() and not afresh:
        return
    from samebits.book import probes

    found = engine_pins.differences(engine_pins.read(), probes.measure())
    if not found:
        files.write(passed, b"passed\n")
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
