"""Each figure against its pin and its claims."""

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from samebits import files
from samebits.book import pins, results
from samebits.book.book import WORK, Book, Source
from samebits.errors import InputError, MismatchError
from samebits.world.checks import false_claims


@dataclass(frozen=True)
class Verdict:
    """What the check found. Only `drift` can be mended by accepting a pin."""

    id: str
    source: Source | None = None
    result: results.Result | None = None
    broken: str | None = None
    false_claims: list[str] = field(default_factory=list)
    drift: str | None = None
    pinned: bool = True

    @property
    def faults(self) -> list[str]:
        return [fault for fault in (self.broken, *self.false_claims, self.drift) if fault]


def judge(book: Book, ids: Iterable[str] | None = None) -> list[Verdict]:
    """Check figures, rendering those that the cache lacks. The gate must have been passed.

    The pictures of those that fail are kept in the book's folder of rejected ones.
    """
    sources = {figure: book.source(figure) for figure in (book.ids if ids is None else ids)}
    readable = [source for source in sources.values() if isinstance(source, Source)]
    outcomes = {source.id: results.stored(book, source) for source in readable}
    if missing := [source for source in readable if outcomes[source.id] is None]:
        _render(book, missing)
        outcomes.update((source.id, results.stored(book, source)) for source in missing)
    verdicts = [
        _verdict(book, name, source, outcomes.get(name)) for name, source in sources.items()
    ]
    kept = copy_pictures(book, (verdict for verdict in verdicts if verdict.faults), book.rejected)
    if ids is None:
        for path in set(book.rejected.rglob("*")) - kept:
            if path.is_file() and not path.name.startswith("."):
                path.unlink(missing_ok=True)
    return verdicts


def _render(book: Book, sources: list[Source]) -> None:
    from samebits.book.rendering import render_source
    from samebits.kernels.cpu.backend import default_threads

    pool = ThreadPoolExecutor(default_threads())
    try:
        list(pool.map(partial(render_source, book), sources))
    finally:
        pool.shutdown(cancel_futures=True)


def _verdict(
    book: Book,
    figure: str,
    source: Source | InputError,
    outcome: results.Result | results.Refusal | None,
) -> Verdict:
    if isinstance(source, InputError):
        return Verdict(figure, broken=str(source))
    assert outcome is not None
    if isinstance(outcome, results.Refusal):
        return Verdict(
            figure, source, broken=f"{book.shown(book.scene_path(figure))}: {outcome.reason}"
        )
    claims = false_claims(source.scene.claims, outcome.population)
    try:
        pin = pins.read_pin(book.pin_path(figure))
    except InputError as error:
        return Verdict(figure, source, outcome, None, claims, str(error))
    drift = pins.drift(pin, outcome.pin) if pin else "it has no pin"
    return Verdict(figure, source, outcome, None, claims, drift, pinned=pin is not None)


def copy_pictures(book: Book, verdicts: Iterable[Verdict], folder: Path) -> set[Path]:
    """Copy renders into a folder under their figures' names, writing only on change."""
    copies = set()
    for verdict in verdicts:
        if verdict.source and verdict.result:
            for kind in verdict.result.files:
                copies.add(copy := folder / f"{verdict.id}.{kind}")
                files.write(copy, results.picture_path(book, verdict.source, kind).read_bytes())
    return copies


def explain(verdict: Verdict) -> str:
    """What is wrong with a figure, and what to do next."""
    lines = [f"{verdict.id}: {'; '.join(verdict.faults)}"]
    if verdict.result:
        kind = "webp" if "webp" in verdict.result.files else "png"
        lines.append(f"    Look at {WORK}/rejected/{verdict.id}.{kind}")
        if verdict.false_claims:
            lines.append("    Mend the scene or the claim: accepting a pin cannot override one.")
        else:
            lines.append(f"    If that is right, run: samebits pins accept {verdict.id}")
    return "\n".join(lines)


def insist(verdicts: list[Verdict]) -> None:
    """Raise, with every failure in one message, unless all figures passed."""
    if failed := [verdict for verdict in verdicts if verdict.faults]:
        kind = InputError if any(verdict.broken for verdict in failed) else MismatchError
        heading = f"{len(failed)} of {len(verdicts)} figures failed their check"
        raise kind("\n  ".join([heading, *map(explain, failed)]))
