"""The review page: one HTML file with the old, new and difference of each changed figure."""

import base64
import io
from dataclasses import dataclass, field
from itertools import zip_longest

import numpy as np
from PIL import Image

from samebits.base.arrays import Bytes
from samebits.base.errors import InputError, MismatchError
from samebits.book import checking
from samebits.book.book import Book
from samebits.book.pages.html import TEMPLATES
from samebits.book.pins import gate
from samebits.book.pins.drift import Drift, find_drift
from samebits.book.pins.pin import Pin, parse_pin, read_pin
from samebits.book.review import history
from samebits.drawing.encoders.raster import decode
from samebits.drawing.palettes import VERMILION


@dataclass
class Change:
    """One changed figure, as the page shows it."""

    id: str
    notes: list[str]
    acceptable: bool = False
    """Whether accepting a new pin would make the figure pass."""
    had_pin: bool = False
    stills: dict[str, str] = field(default_factory=dict)
    """Data URLs, by "Old", "New" and "Difference"."""
    animations: dict[str, str] = field(default_factory=dict)


def review(book: Book, against: str | None) -> tuple[str, int]:
    """Return the page and its number of figures. `against` is a commit whose pins count as old."""
    commit = history.commit_of(book, against) if against else None
    try:
        gate.pass_gate(book)
        warning = None
    except MismatchError as error:  # go on, since what a failing engine draws needs review
        warning = str(error)
    gone = sorted(set(history.pinned_ids(book, commit)) - set(book.ids)) if commit else []
    verdicts = checking.check_figures(book)
    verdicts += (checking.Verdict(figure, broken="it was removed") for figure in gone)
    changes = list(filter(None, (_describe_change(book, verdict, commit) for verdict in verdicts)))
    page = TEMPLATES.get_template("review.html")
    return page.render(changes=changes, warning=warning, against=against), len(changes)


def _old_pin(book: Book, figure: str, commit: str | None) -> Pin | None:
    try:
        if commit is None:
            return read_pin(book.pin_path(figure))
        text = history.git(book, "show", f"{commit}:./{book.relative(book.pin_path(figure))}")
        return parse_pin(text) if text else None
    except InputError:
        return None


def _describe_change(book: Book, verdict: checking.Verdict, commit: str | None) -> Change | None:
    """Return what the page shows of a figure, or None if it passes and equals its old pin.

    Animations are compared, unless their frames are the same and the still pictures differ.
    """
    pin, notes = _old_pin(book, verdict.id, commit), verdict.errors
    now = verdict.render.pin if verdict.render else None
    if commit and now and (drift := find_drift(pin, now) if pin else Drift("pin", "it is new")):
        notes = list(dict.fromkeys([drift.text, *notes]))
    if not notes:
        return None
    acceptable = bool(verdict.drift) and not verdict.false_claims
    change, files = Change(verdict.id, notes, acceptable, had_pin=pin is not None), {}
    use_png = False
    if pin and now and pin.frames == now.frames:
        use_png = pin.pictures.get("png") != now.pictures.get("png")
    if pin:
        kind = "webp" if pin.frames and not use_png else "png"
        if old := history.pinned_picture(book, verdict.id, pin, kind, commit or "HEAD"):
            files["Old"] = old
    if now:
        kind = "webp" if now.frames and not use_png else "png"
        files["New"] = verdict.pictures[kind].read_bytes()
    change.animations = {k: _data_url(v, "webp") for k, v in files.items() if v[8:12] == b"WEBP"}
    if len(files) == 2:
        _compare_pictures(change, files["Old"], files["New"])
    else:
        change.stills = {k: _png_url(next(decode(data)).pixels) for k, data in files.items()}
    return change


def _compare_pictures(change: Change, old_file: bytes, new_file: bytes) -> None:
    """Add to a change the first frames that differ, or else the last, and their difference.

    The shorter animation stays on its last frame, and the smaller picture is padded with black.
    """
    for index, (old_frame, new_frame) in enumerate(zip_longest(decode(old_file), decode(new_file))):
        if old_frame:
            old, frame = old_frame.pixels, index
        if new_frame:
            new, frame = new_frame.pixels, index
        if not np.array_equal(old, new):
            break
    shape = np.maximum(old.shape, new.shape)
    a, b = (np.pad(each, [(0, extra) for extra in shape - each.shape]) for each in (old, new))
    differs = (a != b).any(axis=2)
    marked = np.repeat(191 + b[..., 1:2] // 4, 3, axis=2)  # the new picture, in pale grey
    marked[differs] = tuple(VERMILION.to_bytes(3))
    change.stills = {"Old": _png_url(old), "New": _png_url(new), "Difference": _png_url(marked)}
    count = np.count_nonzero(differs)
    where = f" in frame {frame}, the first that differs" if change.animations and count else ""
    change.notes.append(f"{count:,} of {differs.size:,} pixels differ{where}")


def _png_url(pixels: Bytes) -> str:
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "PNG")
    return _data_url(file.getvalue(), "png")


def _data_url(data: bytes, kind: str) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(data).decode()}"
