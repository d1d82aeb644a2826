"""The review page: one HTML file with the old, new and difference of each changed figure."""

import base64
import io
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import NamedTuple

import numpy as np
from PIL import Image

from samebits.base.arrays import Bytes
from samebits.base.errors import InputError, MismatchError
from samebits.book import checking
from samebits.book.book import Book
from samebits.book.cache.render_files import Render
from samebits.book.pages import exhibits
from samebits.book.pages.html import TEMPLATES
from samebits.book.pins import gate
from samebits.book.pins.drift import Drift, find_drift
from samebits.book.pins.pin import Pin, parse_pin, read_pin
from samebits.book.review import history
from samebits.book.review.recorded_changes import Pair, TableChange, changed_tables, changed_values
from samebits.drawing.encoders.raster import decode
from samebits.drawing.palettes import VERMILION


class Picture(NamedTuple):
    """The file that a review shows of one figure."""

    ending: str
    data: bytes


@dataclass
class Comparison:
    """The pictures of one figure. `label` is empty unless its scene labels its figures."""

    label: str
    note: str = ""
    stills: dict[str, str] = field(default_factory=dict)
    """Data URLs, by "Old", "New" and "Difference", or by "Unchanged"."""
    animations: dict[str, str] = field(default_factory=dict)


@dataclass
class Change:
    """One changed scene, as the page shows it."""

    id: str
    notes: list[str]
    acceptable: bool = False
    """Whether accepting a new pin would make the figure pass."""
    lost_pin: Pin | None = None
    """The old pin, if what it stands for could not be found."""
    figures: list[Comparison] = field(default_factory=list)
    values: dict[str, Pair] = field(default_factory=dict)
    tables: list[TableChange] = field(default_factory=list)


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
    """Return what the page shows of a scene, or None if it passes and equals its old pin."""
    pin, notes = _old_pin(book, verdict.id, commit), verdict.errors
    now = verdict.render.pin if verdict.render else None
    if commit and now and (drift := find_drift(pin, now) if pin else Drift("pin", "it is new")):
        notes = list(dict.fromkeys([drift.text, *notes]))
    if not notes:
        return None
    change = Change(verdict.id, notes, bool(verdict.drift) and not verdict.false_claims)
    if any(each and each.kind == "content" for each in (pin, now)):
        _add_content(change, book, verdict, pin, commit or "HEAD")
    else:
        _add_picture(change, book, verdict, pin, commit or "HEAD")
    return change


def _add_picture(
    change: Change, book: Book, verdict: checking.Verdict, pin: Pin | None, commit: str
) -> None:
    """Compare the animations, unless their frames are the same and the still pictures differ."""
    now = verdict.render.pin if verdict.render else None
    old, new, use_png = None, None, False
    if pin and now and pin.frames == now.frames:
        use_png = pin.pictures.get("png") != now.pictures.get("png")
    if pin:
        kind = "webp" if pin.covers_frames and not use_png else "png"
        data = history.pinned_picture(book, verdict.id, pin, kind, commit)
        old, change.lost_pin = (Picture(kind, data), None) if data else (None, pin)
    if now:
        kind = "webp" if now.covers_frames and not use_png else "png"
        new = Picture(kind, verdict.pictures[kind].read_bytes())
    change.figures.append(_compare("", old, new))


def _add_content(
    change: Change, book: Book, verdict: checking.Verdict, pin: Pin | None, commit: str
) -> None:
    """Compare every figure, number and table, where either pin is of the kind "content"."""
    render, old, new = None, {}, {}
    if verdict.render:
        files = {key: path.read_bytes() for key, path in verdict.pictures.items()}
        new = _pictures_by_label(verdict.render, files)
    if pin and (kept := history.pinned_render(book, verdict.id, pin, commit)):
        render, old = kept[0], _pictures_by_label(*kept)
    else:
        change.lost_pin = pin
    if len(old) == len(new) == 1:  # a scene's only figure is the same one, whatever its label
        old = dict(zip(new, old.values(), strict=True))
    for label in new | old:
        comparison = _compare(label, old.get(label), new.get(label))
        if render and verdict.render and (label in old) != (label in new):
            comparison.note = "it is gone" if label in old else "it is new"
        change.figures.append(comparison)
    change.values = changed_values(render, verdict.render)
    change.tables = changed_tables(render, verdict.render)


def _pictures_by_label(render: Render, files: dict[str, bytes]) -> dict[str, Picture]:
    """Return each figure's animation, or else its still."""
    pictures = {}
    for figure in exhibits.figures_of(render):
        ending = "webp" if figure.file("webp") in files else figure.still(render)
        pictures[figure.name] = Picture(ending, files[figure.file(ending)])
    return pictures


def _compare(label: str, old: Picture | None, new: Picture | None) -> Comparison:
    """Set two pictures side by side, with their difference if both have pixels."""
    given = {name: picture for name, picture in (("Old", old), ("New", new)) if picture}
    comparison = Comparison(label)
    for name, (ending, data) in given.items():
        if ending == "webp":
            comparison.animations[name] = _data_url(data, "webp")
    if old and new and "svg" not in (old.ending, new.ending):
        _compare_pixels(comparison, old.data, new.data)
    else:
        comparison.stills = {name: _still_url(picture) for name, picture in given.items()}
    return comparison


def _still_url(picture: Picture) -> str:
    if picture.ending == "svg":
        return _data_url(picture.data, "svg+xml")
    return _png_url(next(decode(picture.data)).pixels)


def _compare_pixels(comparison: Comparison, old_file: bytes, new_file: bytes) -> None:
    """Add to a comparison the first frames that differ, or else the last, and their difference.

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
    count = np.count_nonzero(differs)
    stills = {"Old": old, "New": new, "Difference": marked}
    if comparison.label and not count:
        stills = {"Unchanged": new}
    comparison.stills = {name: _png_url(pixels) for name, pixels in stills.items()}
    where = f" in frame {frame}, the first that differs" if comparison.animations and count else ""
    comparison.note = f"{count:,} of {differs.size:,} pixels differ{where}"


def _png_url(pixels: Bytes) -> str:
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "PNG")
    return _data_url(file.getvalue(), "png")


def _data_url(data: bytes, kind: str) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(data).decode()}"
