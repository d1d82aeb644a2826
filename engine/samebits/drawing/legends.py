"""Legends: swatches with names, and colour bars, in centred rows."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from samebits.base.errors import InputError
from samebits.drawing import polygons
from samebits.drawing.canvas import Fill, Item, Label
from samebits.drawing.palettes import Palette, mix
from samebits.drawing.text.lettering import Lettering

# Lengths are in the lettering's units.
_SWATCH_SIDE, _BAR_LENGTH, _TICK_LENGTH = 16, 320, 4
_NAME_GAP, _ENTRY_GAP, _ROW_GAP = 7, 20, 6


class Swatch(NamedTuple):
    """A colour and its name. Without a colour it is a heading for those that follow."""

    colour: int | None
    name: str


class ColourBar(NamedTuple):
    """Bands of equal width, from left to right."""

    colours: tuple[int, ...]
    ticks: tuple[tuple[float, str], ...]
    """The place of each tick, from 0 to 1, and its text."""
    name: str = ""


type Entry = Swatch | ColourBar


def round_ticks(low: float, high: float) -> tuple[tuple[float, str], ...]:
    """Ticks for a colour bar: its ends, and zero, or else its middle if that is a short number."""
    middle = 0.0 if 0.2 < -low / (high - low) < 0.8 else low / 2 + high / 2
    is_short = float(f"{middle:.3g}") == float(f"{middle:.12g}")
    values = (low, middle, high) if is_short else (low, high)
    texts = (re.sub(r"e\+?(-?)0*", r"e\1", f"{value:z,.6g}") for value in values)
    return tuple(zip(((value - low) / (high - low) for value in values), texts, strict=True))


def merge(legends: Sequence[Sequence[Entry]]) -> list[Entry] | None:
    """One legend that is true of the pictures of several, or None if they contradict each other."""
    fullest = max(legends, key=len)
    merged = list(dict.fromkeys(entry for entries in (fullest, *legends) for entry in entries))
    if len(merged) == len(set(fullest)):
        return list(fullest)
    colours = {entry.colour if isinstance(entry, Swatch) else None for entry in merged}
    is_one_to_one = len(colours) == len({entry.name for entry in merged}) == len(merged)
    return merged if is_one_to_one and None not in colours else None


class Legend:
    """Groups of entries in rows, `room` pixels wide at most. Each group begins a new row."""

    def __init__(
        self, groups: Sequence[Sequence[Entry]], lettering: Lettering, palette: Palette, room: int
    ) -> None:
        self._palette, self._room = palette, room
        for smaller in lettering.shrinking():
            self._lettering = smaller
            if all(self._fits(entry) for group in groups for entry in group):
                break
        else:
            problem = f"it does not fit in {room} pixels"
            raise InputError(f"figure.legend: {problem}. Give shorter names or a greater width")
        self._rows: list[list[Entry]] = []
        for first, *others in groups:
            self._rows.append([first])
            for entry in others:
                if self._row_width([*self._rows[-1], entry]) > room:
                    self._rows.append([])
                self._rows[-1].append(entry)
        self.width = max(map(self._row_width, self._rows))
        self.height = sum(map(self._row_height, self._rows)) - self._pixels(_ROW_GAP)

    def _pixels(self, units: float) -> int:
        return max(round(units * self._lettering.unit), 1)

    def _bar_extent(self, bar: ColourBar) -> tuple[int, int, int]:
        """The room before a bar, for its name and first tick; its length; and the room after."""
        first, last = (self._lettering.width(bar.ticks[i][1]) // 2 + 1 for i in (0, -1))
        name = self._lettering.width(bar.name) + self._pixels(2 * _NAME_GAP) if bar.name else 0
        before = max(name, first)
        return before, min(self._pixels(_BAR_LENGTH), self._room - before - last), last

    def _fits(self, entry: Entry) -> bool:
        if isinstance(entry, Swatch):
            return self._width(entry) <= self._room
        ticks = sum(self._lettering.width(text + " ") for _, text in entry.ticks)
        return ticks <= self._bar_extent(entry)[1]

    def _width(self, entry: Entry) -> int:
        if isinstance(entry, ColourBar):
            return sum(self._bar_extent(entry))
        swatch = 0 if entry.colour is None else self._pixels(_SWATCH_SIDE + _NAME_GAP)
        return swatch + self._lettering.width(entry.name)

    def _row_width(self, row: list[Entry]) -> int:
        return sum(map(self._width, row)) + (len(row) - 1) * self._pixels(_ENTRY_GAP)

    def _row_height(self, row: list[Entry]) -> int:
        has_bar = any(isinstance(entry, ColourBar) for entry in row)
        bar = "\n" * has_bar or " "  # its ticks take a second line
        tallest = max(map(self._lettering.height, [bar, *(entry.name for entry in row)]))
        return tallest + self._pixels(_ROW_GAP)

    def items(self, middle: int, top: int) -> Iterator[Item]:
        """Yield the shapes, centred on the column `middle`."""
        for row in self._rows:
            left = middle - self._row_width(row) // 2
            for entry in row:
                if isinstance(entry, Swatch):
                    yield from self._swatch(entry, left, top)
                else:
                    yield from self._bar(entry, left, top)
                left += self._width(entry) + self._pixels(_ENTRY_GAP)
            top += self._row_height(row)

    def _bands(self, colours: Sequence[int], left: int, top: int, length: int) -> Iterator[Item]:
        """Yield a framed strip of colours beside a line of text whose top is `top`."""
        top, side = self._strip_top(top), self._pixels(_SWATCH_SIDE)
        for i, colour in enumerate(colours):
            start = i * length // len(colours)  # each reaches the end, which leaves no seams
            yield Fill([polygons.rectangle(left + start, top, length - start, side)], colour)
        grey = mix(self._palette.text, self._palette.background, 1, 2)
        yield Fill([polygons.border((left, top, length, side), self._pixels(1))], grey)

    def _strip_top(self, top: int) -> int:
        return top + self._lettering.baseline - self._pixels(_SWATCH_SIDE - 2)

    def _swatch(self, swatch: Swatch, left: int, top: int) -> Iterator[Item]:
        if swatch.colour is not None:
            yield from self._bands([swatch.colour], left, top, self._pixels(_SWATCH_SIDE))
            left += self._pixels(_SWATCH_SIDE + _NAME_GAP)
        yield Label(swatch.name, left, top, self._lettering, self._palette.text, "start")

    def _bar(self, bar: ColourBar, left: int, top: int) -> Iterator[Item]:
        (before, length, _), ink = self._bar_extent(bar), self._palette.text
        yield Label(bar.name, left, top, self._lettering, ink, "start")
        yield from self._bands(bar.colours, left + before, top, length)
        bottom, thickness = self._strip_top(top) + self._pixels(_SWATCH_SIDE), self._pixels(1)
        minus = "\N{MINUS SIGN}" if self._lettering.font == "sans" else "-"
        for place, typed in bar.ticks:
            text = typed.replace("-", minus)
            x = left + before + round(place * (length - thickness))
            yield Fill([polygons.rectangle(x, bottom, thickness, self._pixels(_TICK_LENGTH))], ink)
            yield Label(text, x, bottom + self._pixels(_TICK_LENGTH + 2), self._lettering, ink)
