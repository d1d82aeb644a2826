"""The review page: one HTML file with the old, new and difference of each changed figure."""

import tempfile
from pathlib import Path

from samebits.base.errors import MismatchError
from samebits.book.book import Book
from samebits.book.pages.html import TEMPLATES
from samebits.book.pins import gate
from samebits.book.review.changes import Change, Comparer, Group
from samebits.book.review.repository import Repository

_HEADINGS: dict[Group, str] = {
    "refused": "To mend first",
    "changed": "Changed",
    "new": "New",
    "renamed": "Renamed",
    "removed": "Removed",
    "same": "Same pictures and numbers",
}
_MOST_NAMED = 8
_MOST_VALUES = 30


def review(book: Book, against: str | None) -> tuple[str, int]:
    """Return the page and its number of figures. `against` is a commit whose pins count as old."""
    with tempfile.TemporaryDirectory() as scratch:
        comparer = Comparer(book, Repository(book.root, Path(scratch).resolve()), against)
        try:
            gate.pass_gate(book)
            warning = None
        except MismatchError as error:  # go on, since what a failing engine draws needs review
            warning = str(error)
        changes = comparer.changes()
    groups = {name: [each for each in changes if each.group == name] for name in _HEADINGS}
    accept = "samebits pins accept" + " --thaw" * book.thaw
    html = TEMPLATES.get_template("review.html").render(
        count=len(changes),
        groups={name: members for name, members in groups.items() if members},
        most_values=_MOST_VALUES,
        headings=_HEADINGS,
        alike=_by_notes(groups["same"]),
        warning=warning,
        against=against,
        accept=accept,
        all_ids=_ids_to_accept(changes, is_all_sound=not (warning or groups["refused"])),
        needs_pruning=bool(set(book.pinned_ids()) - set(book.ids)),
    )
    return html, len(changes)


def _by_notes(changes: list[Change]) -> dict[tuple[str, ...], list[Change]]:
    """The changes of which the same is said, such as those from one key of samebits.toml."""
    alike: dict[tuple[str, ...], list[Change]] = {}
    for change in changes:
        alike.setdefault((*change.notes, *change.causes), []).append(change)
    return alike


def _ids_to_accept(changes: list[Change], is_all_sound: bool) -> str:
    """The arguments that accept all that can be. One figure that is refused would stop `*`."""
    ids = [change.id for change in changes if change.acceptable]
    return '"*"' if is_all_sound and len(ids) > _MOST_NAMED else " ".join(ids)
