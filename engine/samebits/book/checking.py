"""Checking each figure against its pin, which holds its accepted hashes, and against its claims."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from samebits.base import files
from samebits.base.errors import InputError, MismatchError
from samebits.base.layout import SCENES, WORK
from samebits.base.progress import progress
from samebits.book.book import Book, BookScene
from samebits.book.cache import claims_ahead, frozen, renders, runs
from samebits.book.cache.render_files import Render, browser_data_in, paths_in
from samebits.book.cache.renders import Refusal
from samebits.book.cancellation import run_all, run_unless_edited
from samebits.book.pins.drift import Drift, find_drift
from samebits.book.pins.pin import read_pin

CHANGED_MEANWHILE = "it or its data was changed during the build; build again"
_MOST_LISTED, _MOST_REASONS = 12, 3
_MOST_EXPLAINED = 10
_MANY_RENDERS = 20
"""With fewer, they may be done before a second process has started."""
_VERSION_ADVICE = "raise the model's version, and then "
_ENGINE_ADVICE = "The cause is in the engine or this computer: read samebits's CHANGELOG.md."


@dataclass(frozen=True)
class Verdict:
    """What the check of one figure found. Only `drift` can be mended by accepting a pin."""

    id: str
    figure: BookScene | None = None
    render: Render | None = None
    broken: str | None = None
    """Why the figure has no render, if it has none."""
    false_claims: list[str] = field(default_factory=list)
    drift: Drift | None = None
    pictures: dict[str, Path] = field(default_factory=dict)
    """The paths of the figure's files, by the keys of `Render.files`."""
    browser_data: Path | None = None
    """The file from which a reader's browser runs the figure, if there is one."""
    is_pending: bool = False
    """Whether it is broken only in that its work is not in the cache."""

    @property
    def errors(self) -> list[str]:
        """A sentence for each thing that is wrong. The figure passes if there is none."""
        found = (self.broken, *self.false_claims, self.drift.text if self.drift else None)
        return [error for error in found if error]


def check_figures(
    book: Book,
    ids: Iterable[str] | None = None,
    say: Callable[[str], object] = str,
    shows_progress: bool = False,
) -> list[Verdict]:
    """Check figures, first doing whatever work the cache lacks. `say` hears why each is rendered.

    The pictures of figures that fail are copied to `book.rejected`. Without `ids`, every figure is
    checked, and older pictures are removed from that folder.
    """
    names = list(book.ids if ids is None else ids)
    readable = book.scenes(names)
    found = {figure.id: renders.cached(figure) for figure in readable}
    unrendered = [figure for figure in readable if found[figure.id] is None]
    for line in _reasons(unrendered):
        say(line)
    work = [(renders.render_into_cache, figure) for figure in unrendered]
    untested = [figure for figure in readable if runs.cached_claims(figure) is None]
    work += [(runs.check_claims, figure) for figure in untested]
    with (
        claims_ahead.in_background(book, untested if len(unrendered) >= _MANY_RENDERS else []),
        progress(len(unrendered) * shows_progress, "figures", at_once=True) as advance,
    ):

        def run(task: Callable[[BookScene], None], figure: BookScene) -> None:
            run_unless_edited(task, figure, say)
            advance(task is renders.render_into_cache)

        run_all([partial(run, *each) for each in work])
    found.update((figure.id, renders.cached(figure)) for figure in unrendered)
    verdicts = [_verdict(book, name, found.get(name)) for name in names]
    rejected = copy_pictures((verdict for verdict in verdicts if verdict.errors), book.rejected)
    if ids is None:
        clear_rejected(book, keep=rejected)
    return verdicts


def clear_rejected(book: Book, keep: set[Path]) -> None:
    """Remove the pictures of earlier failures."""
    for path in set(book.rejected.rglob("*")) - keep:
        if path.is_file() and not path.name.startswith("."):
            files.remove(path)


def _reasons(figures: list[BookScene]) -> list[str]:
    """Why each figure is rendered, or if they are many, the commonest reasons."""
    reasons = {figure.id: renders.why_missing(figure) for figure in figures}
    if len(reasons) <= _MOST_LISTED:
        return [f"render {name}: {reason}" for name, reason in reasons.items()]
    commonest = Counter(reasons.values()).most_common(_MOST_REASONS)
    counted = "; ".join(f"for {count:,}, {reason}" for reason, count in commonest)
    return [f"rendering {len(reasons):,} figures: {counted}"]


def cached_verdict(book: Book, name: str) -> Verdict:
    """Check a figure from the cache alone. It counts as broken if it still has to be run."""
    return _verdict(book, name, next(map(renders.cached, book.scenes([name])), None))


def _verdict(book: Book, name: str, render: Render | Refusal | None) -> Verdict:
    if isinstance(figure := book.scene(name), InputError):
        return Verdict(name, broken=str(figure))
    if isinstance(render, Refusal):
        return Verdict(name, broken=f"{book.relative(book.scene_path(name))}: {render.reason}")
    if render is None or (tested_errors := runs.cached_claims(figure)) is None:
        return Verdict(name, broken=CHANGED_MEANWHILE, is_pending=True)
    for other in (f"{name}.{kind}".rpartition(".")[0] for kind in render.files):
        if other != name and other in book.ids:
            return Verdict(name, broken=f"its files would mix with those of the scene {other}")
    values = render.measures, render.recorded
    measure_errors = figure.source.false_claims(figure.scene, *values, render.pin.within)
    try:
        with book.contents.recording():
            pin = read_pin(book.pin_path(name))
        path = book.scene_path(name)
        drift = find_drift(pin, render.pin, path) if pin else Drift("pin", "it has no pin")
    except InputError as error:
        drift = Drift("pin", str(error))
    is_unfrozen = figure.scene.freeze and not render.is_frozen
    if is_unfrozen and not drift and (cause := frozen.why_unusable(figure)):
        drift = Drift("pin", f"it matches its pin, but {cause}")
    folder, false_claims = renders.folder_of(figure, render), [*measure_errors, *tested_errors]
    pictures, data = paths_in(folder, render), browser_data_in(folder, render)
    return Verdict(name, figure, render, None, false_claims, drift, pictures, data)


def copy_pictures(verdicts: Iterable[Verdict], folder: Path) -> set[Path]:
    """Copy renders into a folder under their figures' names, writing only on change."""
    copies = set()
    for verdict in verdicts:
        for kind, path in verdict.pictures.items():
            copies.add(copy := folder / f"{verdict.id}.{kind}")
            files.write(copy, path.read_bytes())
    return copies


def explain(verdict: Verdict, rejected: bool = True) -> str:
    """Say what is wrong with a figure and what to do. With `rejected`, name its picture too."""
    lines = [f"{verdict.id}: {'; '.join(verdict.errors)}"]
    thaw = " --thaw" if verdict.figure and verdict.figure.book.thaw else ""
    if verdict.render and rejected:
        kinds = sorted(verdict.pictures, key=lambda kind: (kind != "webp", kind != "png"))
        look = f"Look at {WORK}/rejected/{verdict.id}.{kinds[0]}, or run" if kinds else "Run"
        lines.append(f"{look}: samebits pins review{thaw}")
    if verdict.false_claims:
        lines.append("Mend the scene or the claim: accepting a pin cannot override one.")
    elif verdict.drift:
        if verdict.drift.blames_code:
            lines.append(_advice_on_code(verdict))
        is_new_result = verdict.drift.blames_code and verdict.drift.layer == "state"
        first = _VERSION_ADVICE * bool(
            is_new_result and verdict.render and verdict.render.pin.models
        )
        accept = f"samebits pins accept{thaw} {verdict.id}"
        lines.append(f"If the new figure is right, {first}run: {accept}")
    return "\n    ".join(lines)


def _advice_on_code(verdict: Verdict) -> str:
    """What to do about a figure that has moved while its scene and its data have not."""
    if not (verdict.render and verdict.figure and verdict.figure.context.codes):
        return _ENGINE_ADVICE
    return f"If you changed nothing, run: samebits audit {SCENES}/{verdict.id}.toml"


def raise_on_failure(verdicts: list[Verdict], total: int = 0) -> None:
    """Raise, with the failures in one message, unless all passed. `total` counts others too."""
    if failed := [verdict for verdict in verdicts if verdict.errors]:
        failed.sort(key=lambda verdict: not (verdict.broken or verdict.false_claims))
        lines = [f"{len(failed)} of {total or len(verdicts)} figures failed their check"]
        lines += map(explain, failed[:_MOST_EXPLAINED])
        if rest := failed[_MOST_EXPLAINED:]:
            named = ", ".join(verdict.id for verdict in rest[:_MOST_LISTED])
            more = f" and {len(rest) - _MOST_LISTED:,} more" * (len(rest) > _MOST_LISTED)
            lines += [f"and also {named}{more}", "To see them all, run: samebits pins review"]
        raise (InputError if any(v.broken for v in failed) else MismatchError)("\n  ".join(lines))
