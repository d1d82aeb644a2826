"""Listing every value of a scene under the name, and with the text, that a page would give it."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress

import msgspec

from samebits.base.errors import InputError, error_context
from samebits.book.book import Book
from samebits.book.checking import Verdict
from samebits.book.pages.held_digits import held_value, limit_digits
from samebits.book.pages.variables import Variables, values
from samebits.scenes import tolerances
from samebits.scenes.content.recorded import Columns

MAX_CELLS = 1000
"""Of a larger table, only the cells among a scene's `quotes` are listed."""
_UNCERTAINTY = "_err"
"""The ending by which a number's uncertainty is known."""


class Value(msgspec.Struct, frozen=True):
    """One value. Neither field has a digit that could change while the pin passes."""

    value: int | float | str
    """For a text, a format or a pair, this is `text` again."""
    text: str
    is_number: bool


class SceneValues(msgspec.Struct, frozen=True):
    """A scene's values by name, with the paths of its file and its pin, and its config hash."""

    scene: str
    pin: str
    config: str
    values: dict[str, Value]


class _Listing(Variables):
    """A scene's variables, in which a model's tolerances limit the digits as a script's do."""

    def __init__(self, verdict: Verdict) -> None:
        super().__init__(verdict)
        assert verdict.render is not None
        pin = verdict.render.pin
        self._within = pin.tolerances if pin.kind == "tolerance" else None

    def _share(self, name: str) -> float:
        if self._within is None:
            return super()._share(name)
        if not (isinstance(value := self._single_value(name), float) and value):
            return 0
        measure = name if name in self._values else self._column_of(name).partition(".")[2]
        relative, absolute = tolerances.of_measure(measure, self._within)
        return relative + absolute / abs(value)

    def named(self, name: str) -> Value:
        """The value that has a name."""
        value, quoted = self._single_value(name), self.quote(name)
        if isinstance(value, str):
            return Value(quoted.text, quoted.text, quoted.is_number and not quoted.is_plain)
        held = held_value(value, share := self._share(name))
        return Value(held, limit_digits(quoted.text, value, share) if held else "0", True)

    def quoted(self, expression: str) -> Value:
        """The value of a name, a pair or a format."""
        if self._find(expression):
            return self.named(expression)
        quoted = self.quote(expression)
        return Value(quoted.text, quoted.text, quoted.is_number)


def scene_values(book: Book, verdict: Verdict) -> SceneValues:
    """All that is listed of a figure that has passed. Raises InputError for a bad quote."""
    assert verdict.figure is not None
    assert verdict.render is not None
    listing, recorded = _Listing(verdict), verdict.render.recorded
    found = {name: listing.named(name) for name in (*values(verdict), *recorded.texts)}
    for name in [name for name in found if name + _UNCERTAINTY in found]:
        with suppress(InputError):  # as one of the scene's quotes, it would be explained
            pair = listing.quoted(f"{name}±{name}{_UNCERTAINTY}")
            found |= {f"{name}{sign}{name}{_UNCERTAINTY}": pair for sign in ("±", "+-")}
    for title, table in recorded.tables.items():
        for names in _cell_names(title, table):
            cell = listing.named(names[0])
            found.update((name, cell) for name in names if name not in found)
    scene = book.relative(book.scene_path(verdict.id))
    with error_context(f"{scene}: quotes"):
        found |= {quote: listing.quoted(quote) for quote in verdict.figure.scene.quotes}
    pin = book.relative(book.pin_path(verdict.id))
    return SceneValues(scene, pin, verdict.render.pin.config, found)


def _cell_names(title: str, table: Columns) -> Iterator[list[str]]:
    """Yield the names of each cell that is not empty: by its row's number and any unique label."""
    if sum(map(len, table.values())) > MAX_CELLS:
        return
    labels = list(map(str, next(iter(table.values()), ())))
    counts = Counter(labels)
    for column, cells in table.items():
        for i, (label, cell) in enumerate(zip(labels, cells, strict=True)):
            if cell is not None:
                by_label = [f"{title}.{column}.{label}"] * (counts[label] == 1)
                yield [f"{title}.{column}[{i}]", *by_label]
