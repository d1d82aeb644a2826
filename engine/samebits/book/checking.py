"""Each figure against its pin and its claims."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from samebits.base import files
from samebits.base.errors import InputError, MismatchError
from samebits.base.layout import SCENES, WORK
from samebits.book.book import Book, Source
from samebits.book.cache import entries, running
from samebits.book.cancellation import run_all, run_while_wanted
from samebits.book.pins import pin as pins
from samebits.book.pins.drift import Drift, drift
from samebits.scenes.checks import false_population
from samebits.scenes.tolerances import false_measures

_MOST_EXPLAINED = 20


@dataclass(frozen=True)
class Verdict:
    """What the check found. Only `drift` can be mended by accepting a pin."""

    id: str
    source: Source | None = None
    result: entries.Result | None = None
    broken: str | None = None
    false_claims: list[str] = field(default_factory=list)
    drift: Drift | None = None
    pictures: dict[str, Path] = field(default_factory=dict)
    """Its files in the cache, by ending."""

    @property
    def faults(self) -> list[str]:
        found = (self.broken, *self.false_claims, self.drift.text if self.drift else None)
        return [fault for fault in found if fault]


def judge(
    book: Book, ids: Iterable[str] | None = None, say: Callable[[str], object] = str
) -> list[Verdict]:
    """Check figures, first doing whatever work the cache lacks. `say` hears why each is rendered.

    The pictures of those that fail are kept in the book's folder of rejected ones.
    """
    sources = {figure: book.source(figure) for figure in (book.ids if ids is None else ids)}
    readable = [source for source in sources.values() if isinstance(source, Source)]
    outcomes = {source.id: entries.stored(book, source) for source in readable}
    unrendered = [source for source in readable if outcomes[source.id] is None]
    unproved = [source for source in readable if entries.stored_claims(book, source) is None]
    if unrendered or unproved:
        for source in unrendered:
            say(f"render {source.id}: {entries.why_missing(book, source)}")
        work = [(running.render_source, s) for s in unrendered]
        work += [(_check_claims, s) for s in unproved]
        run_all([partial(run_while_wanted, task, book, s, say) for task, s in work])
        outcomes.update((source.id, entries.stored(book, source)) for source in unrendered)
    verdicts = [
        _verdict(book, name, source, outcomes.get(name)) for name, source in sources.items()
    ]
    kept = copy_pictures((verdict for verdict in verdicts if verdict.faults), book.rejected)
    if ids is None:
        for path in set(book.rejected.rglob("*")) - kept:
            if path.is_file() and not path.name.startswith("."):
                path.unlink(missing_ok=True)
    return verdicts


def cached_verdict(book: Book, figure: str) -> Verdict:
    """What the check finds with no work done. A figure that needs any counts as broken."""
    source = book.source(figure)
    outcome = entries.stored(book, source) if isinstance(source, Source) else None
    return _verdict(book, figure, source, outcome)


def _check_claims(book: Book, source: Source) -> None:
    from samebits.scenes.stepping.rendering import check_claims

    check_claims(book, source)


def _verdict(
    book: Book,
    figure: str,
    source: Source | InputError,
    outcome: entries.Result | entries.Refusal | None,
) -> Verdict:
    if isinstance(source, InputError):
        return Verdict(figure, broken=str(source))
    if isinstance(outcome, entries.Refusal):
        return Verdict(figure, broken=f"{book.shown(book.scene_path(figure))}: {outcome.reason}")
    claims = entries.stored_claims(book, source)
    if outcome is None or claims is None:
        return Verdict(figure, broken="it or its data was changed during the build; build again")
    claimed, numbers = source.scene.claims, outcome.numbers
    claims = [
        *false_population(claimed, numbers.population or 0),
        *false_measures(claimed, numbers.measures, outcome.pin.within),
        *claims,
    ]
    try:
        pin = pins.read_pin(book.pin_path(figure))
        moved = drift(pin, outcome.pin) if pin else Drift("pin", "it has no pin")
    except InputError as error:
        moved = Drift("pin", str(error))
    pictures = entries.pictures_of(book.renders(figure), outcome)
    return Verdict(figure, source, outcome, None, claims, moved, pictures)


def copy_pictures(verdicts: Iterable[Verdict], folder: Path) -> set[Path]:
    """Copy renders into a folder under their figures' names, writing only on change."""
    copies = set()
    for verdict in verdicts:
        for kind, path in verdict.pictures.items():
            copies.add(copy := folder / f"{verdict.id}.{kind}")
            files.write(copy, path.read_bytes())
    return copies


def explain(verdict: Verdict, rejected: bool = True) -> str:
    """What is wrong with a figure, and what to do next."""
    lines = [f"{verdict.id}: {'; '.join(verdict.faults)}"]
    if verdict.result and rejected:
        kind = "webp" if "webp" in verdict.result.files else "png"
        lines.append(f"Look at {WORK}/rejected/{verdict.id}.{kind}, or run: samebits pins review")
    if verdict.false_claims:
        lines.append("Mend the scene or the claim: accepting a pin cannot override one.")
    elif verdict.drift:
        if verdict.drift.blames_code and verdict.source and verdict.source.scene.model:
            lines.append(
                "If you changed what the model does, raise its version. If you changed nothing, "
                f"run: samebits audit {SCENES}/{verdict.id}.toml"
            )
        elif verdict.drift.blames_code:
            lines.append(
                "The cause is in the engine or this computer: read samebits's CHANGELOG.md."
            )
        lines.append(f"If the new figure is right, run: samebits pins accept {verdict.id}")
    return "\n    ".join(lines)


def insist(verdicts: list[Verdict]) -> None:
    """Raise, with the failures in one message, unless all figures passed."""
    if failed := [verdict for verdict in verdicts if verdict.faults]:
        failed.sort(key=lambda verdict: not (verdict.broken or verdict.false_claims))
        lines = [f"{len(failed)} of {len(verdicts)} figures failed their check"]
        lines += map(explain, failed[:_MOST_EXPLAINED])
        if rest := failed[_MOST_EXPLAINED:]:
            lines.append(f"and also {', '.join(verdict.id for verdict in rest)}")
        raise (InputError if any(v.broken for v in failed) else MismatchError)("\n  ".join(lines))
