"""Which figures have changed, and all that the review says of each."""

from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Literal

from samebits.base import checksums
from samebits.base.errors import InputError
from samebits.book import checking
from samebits.book.book import Book
from samebits.book.cache import renders
from samebits.book.cache.entries import Entry
from samebits.book.cache.render_files import Render
from samebits.book.cancellation import run_all
from samebits.book.checking import Verdict
from samebits.book.pins import gate
from samebits.book.pins.drift import find_drift, moved_layers
from samebits.book.pins.pin import Pin, parse_pin, read_pin
from samebits.book.review import accepting, causes, history
from samebits.book.review.history import Kept
from samebits.book.review.pictures import Comparison, compare_renders
from samebits.book.review.recorded_changes import Pair, TableChange, changed_tables, changed_values
from samebits.book.review.repository import Repository
from samebits.sandbox.trace import Trace

type Group = Literal["refused", "changed", "new", "renamed", "removed", "same"]


@dataclass
class Change:
    """One changed scene, as the page shows it."""

    id: str
    group: Group = "changed"
    notes: list[str] = field(default_factory=list)
    causes: list[str] = field(default_factory=list)
    """The files and libraries that have changed."""
    acceptable: bool = False
    """Whether it fails only for its pin, and `samebits pins accept` would write a new one."""
    old_commit: str = ""
    """The commit from which the old render came, if it came from one."""
    lost: str = ""
    """Why the old render cannot be shown, if there is an old pin and it cannot."""
    has_old_numbers: bool = True
    figures: list[Comparison] = field(default_factory=list)
    values: dict[str, Pair] = field(default_factory=dict)
    tables: list[TableChange] = field(default_factory=list)


class Comparer:
    """Compares a book with its old pins: those of the commit `against`, or else its own."""

    def __init__(self, book: Book, repository: Repository, against: str | None) -> None:
        self._book, self._repository = book, repository
        self._against = repository.commit(against) if against else ""
        self._base = self._against or repository.find_commit("HEAD")

    def changes(self) -> list[Change]:
        """Check every figure, and describe each that fails, differs from its old pin or is gone."""
        verdicts = checking.check_figures(self._book, shows_progress=True)
        pins = {figure: pin for figure in self._old_ids() if (pin := self._old_pin(figure))}
        old_ids = self._find_renames(verdicts, pins)
        gone = pins.keys() - self._book.ids - set(old_ids.values())
        verdicts += map(Verdict, sorted(gone))
        old_ids = {each.id: old_ids.get(each.id, each.id) for each in verdicts}
        tasks = [
            partial(self._describe, v, old_ids[v.id], pins.get(old_ids[v.id])) for v in verdicts
        ]
        return list(filter(None, run_all(tasks)))

    def _old_ids(self) -> list[str]:
        if self._against:
            return self._repository.pinned_ids(self._against)
        return self._book.pinned_ids()

    def _old_pin(self, figure: str) -> Pin | None:
        """In place of a pin in the folder that cannot be read, the last one committed counts."""
        path = self._book.pin_path(figure)
        with suppress(InputError):
            if not self._against:
                return read_pin(path)
        with suppress(InputError):
            return parse_pin(self._repository.read(self._base, self._book.relative(path)) or b"")
        return None

    def _find_renames(self, verdicts: list[Verdict], pins: dict[str, Pin]) -> dict[str, str]:
        """The old ids by the new: of the same scene under another name, or of what git pairs."""
        gone = {figure: pin for figure, pin in pins.items() if figure not in self._book.ids}
        in_git, found = self._repository.renamed_scenes(self._base) if gone else {}, {}
        for verdict in (each for each in verdicts if each.id not in pins):
            config = verdict.figure and verdict.figure.config
            same = (figure for figure, pin in gone.items() if pin.config == config)
            if gone.pop(old_id := next(same, in_git.get(verdict.id, "")), None):
                found[verdict.id] = old_id
        return found

    def _describe(self, verdict: Verdict, old_id: str, pin: Pin | None) -> Change | None:
        """Return what the page shows of a scene, or None if it passes and equals its old pin."""
        render = verdict.render
        passes_old_pin = bool(pin and render and pin.stands_for(render.pin))
        if passes_old_pin and old_id == verdict.id and not verdict.errors:
            return None
        change, now = Change(verdict.id), _present(verdict)
        old, commit = self._find_old(change, old_id, pin, now) if pin else (None, "")
        change.notes = self._notes(verdict, old_id, pin, commit)
        if verdict.figure and now and pin and not passes_old_pin:
            figure, repository = verdict.figure, self._repository
            change.causes = causes.find_causes(figure, now.trace, old, repository, commit)
        change.figures = compare_renders(old, now)
        change.has_old_numbers = old.has_numbers if old else not pin
        old_render = old.render if old and old.has_numbers else None
        change.values = changed_values(old_render, render)
        change.tables = changed_tables(old_render, render)
        refusals = self._refusals(verdict)
        change.notes += refusals
        change.acceptable = bool(verdict.drift and not refusals)
        change.group = "refused" if refusals else _group(change, old_id, pin, render)
        return change

    def _find_old(
        self, change: Change, old_id: str, pin: Pin, now: Kept | None
    ) -> tuple[Kept | None, str]:
        """The old render, and the commit that is likeliest to have the old files, or ""."""
        search = history.Search(self._book, self._repository, self._base, old_id, pin)
        if now and pin.pictures == now.render.pin.pictures and _is_exactly_same(pin, now.render):
            old: Kept | None = now
        else:
            old = search.find(now)
        change.lost = "" if old else search.why_lost()
        change.old_commit = old.commit if old else ""
        return old, change.old_commit or next(iter(search.commits), "")

    def _notes(self, verdict: Verdict, old_id: str, pin: Pin | None, commit: str) -> list[str]:
        """What happened to a scene, in clauses."""
        if verdict.id not in self._book.ids:
            return ["it was removed"]
        notes = [f"it was renamed from {old_id}"] * (old_id != verdict.id)
        notes += ["it is new"] * (not pin and not self._was_unreadable(verdict))
        if pin and verdict.render:
            is_edited = pin.config != verdict.render.pin.config
            root = self._repository.checkout(commit) if commit and is_edited else None
            old_path = Book(root).scene_path(old_id) if root else None
            path = self._book.scene_path(verdict.id)
            if drift := find_drift(pin, verdict.render.pin, path, old_path):
                notes.append(drift.text)
        if verdict.drift and self._book.pin_path(verdict.id).exists():
            is_of_pin = verdict.drift.layer == "pin"
            notes += [verdict.drift.text] * (is_of_pin or not notes)
        return list(dict.fromkeys(notes))

    def _was_unreadable(self, verdict: Verdict) -> bool:
        return not self._against and self._book.pin_path(verdict.id).exists()

    def _refusals(self, verdict: Verdict) -> list[str]:
        """Why the figure fails, and `samebits pins accept` would not mend it."""
        found = [verdict.broken, *verdict.false_claims, accepting.version_refusal(verdict)]
        if verdict.drift and not gate.is_passed(self._book, [verdict.id]):
            found.append(
                "it cannot be accepted until the failure at the top of this page is mended"
            )
        return [each.removeprefix(f"{verdict.id}: ") for each in found if each]


def _present(verdict: Verdict) -> Kept | None:
    """Today's render of a figure, with the trace of its run unless it is frozen."""
    if not (verdict.figure and verdict.render):
        return None
    entry: Entry[Render] | None = checksums.load(renders.path_of(verdict.figure), Entry[Render])
    files = {key: path.read_bytes() for key, path in verdict.pictures.items()}
    return Kept(verdict.render, files, entry.trace if entry else Trace())


def _has_moved(pin: Pin, render: Render) -> bool:
    return any(moved_layers(pin, render.pin))


def _is_exactly_same(pin: Pin, render: Render) -> bool:
    """Whether the hashes alone show that states and pixels are as pinned, so nothing need run."""
    return pin.kind == "pixels" and pin.states == render.pin.states and not _has_moved(pin, render)


def _group(change: Change, old_id: str, pin: Pin | None, render: Render | None) -> Group:
    if not render:
        return "removed"
    if old_id != change.id:
        return "renamed"
    if not pin:
        return "new" if "it is new" in change.notes else "changed"
    differs = change.lost or change.values or change.tables or _has_moved(pin, render)
    return "changed" if differs or not all(f.is_unchanged for f in change.figures) else "same"
