"""Named palettes. Colours are integers, 0xRRGGBB.

The named hues are Okabe and Ito's (2008), which stay apart under the common kinds of colour
blindness.
"""

from dataclasses import dataclass, replace
from functools import cache
from typing import Protocol

lazy import matplotlib

from samebits.base.errors import error_context, unknown_name


@dataclass(frozen=True)
class Palette:
    """The colours of a figure.

    `empty` is the colour of state 0, and `inks` tell the other states apart. `ramp` runs from new
    to old, steadily towards `empty` in lightness, so that it reads the same without colour vision.
    """

    background: int
    empty: int
    inks: tuple[int, ...]
    ramp: tuple[int, ...]
    ring_hues: tuple[int, ...] = ()
    """Other hues that lead from the ramp's first colour to `empty`, and so close a ring."""

    @property
    def text(self) -> int:
        """The colour for text: dark if the background is lighter than mid grey, and else light."""
        return 0x222222 if sum(self.background.to_bytes(3)) > 384 else 0xEEEEEE

    def gradient(self, count: int) -> list[int]:
        """Return `count` colours that are spaced evenly along the ramp."""
        last, steps = len(self.ramp) - 1, max(count - 1, 1)
        places = (divmod(i * last, steps) for i in range(count))
        return [mix(self.ramp[k], self.ramp[min(k + 1, last)], part, steps) for k, part in places]

    def rising(self, count: int) -> list[int]:
        """Return `count` colours that lead away from `empty`, up the ramp from old to new."""
        return replace(self, ramp=(self.empty, *reversed(self.ramp))).gradient(count + 1)[1:]

    def ring(self, count: int) -> list[int]:
        """Return `count` colours that form a cycle together with `empty`."""
        ramp = self.empty, *reversed(self.ramp), *self.ring_hues, self.empty
        return replace(self, ramp=ramp).gradient(count + 2)[1:-1]


def parse_colour(text: str) -> int:
    """Return a colour such as "#14284b" as an integer."""
    return int(text[1:], 16)


def mix(first: int, second: int, part: int, whole: int) -> int:
    """Return the colour that lies `part` / `whole` of the way from the first to the second."""
    channels = zip(first.to_bytes(3), second.to_bytes(3), strict=True)
    mixed = ((a * (whole - part) + b * part + whole // 2) // whole for a, b in channels)
    return int.from_bytes(bytes(mixed))


ORANGE, _SKY, _GREEN, _YELLOW = 0xE69F00, 0x56B4E9, 0x009E73, 0xF0E442
_BLUE, VERMILION, _PINK = 0x0072B2, 0xD55E00, 0xCC79A7

PALETTES = {
    "paper": Palette(
        background=0xFFFFFF,
        empty=0xF1EDE4,
        inks=(0x14284B, ORANGE, _SKY, VERMILION, _GREEN, _PINK, _BLUE, _YELLOW),
        ramp=(0x14284B, 0x6B3F86, 0xC9553D, 0xEDB458),
        ring_hues=(_BLUE, 0x7CC4D8),
    ),
    "night": Palette(
        background=0x04070D,
        empty=0x121A2B,
        inks=(0xFFF3D1, _BLUE, ORANGE, _GREEN, _SKY, VERMILION, _PINK, _YELLOW),
        ramp=(0xFFF3D1, 0xF7B13C, 0xD6564A, 0x7D3F9B, 0x33408F),
        ring_hues=(0x6CC7B8, 0x1D6A86),
    ),
    "print": Palette(
        background=0xFFFFFF,
        empty=0xF4F4F4,
        inks=(0x000000, 0x999999, 0x555555, 0xCCCCCC),
        ramp=(0x000000, 0xC4C4C4),
    ),
}


REGION_HUES = (ORANGE, _SKY, _GREEN, _PINK, VERMILION, _BLUE)
"""The colours that marked regions take in turn."""
_COLOUR_MAPS = "viridis plasma inferno magma cividis gray coolwarm RdBu twilight"
COLOUR_MAPS = {(n + end).lower(): n + end for end in ("", "_r") for n in _COLOUR_MAPS.split()}
"""matplotlib's names for the colour maps, and for each in reverse."""
MAP_SIZE = 256
_MAP_INKS = (255, 128, 192, 64, 224, 96, 160, 32)
"""Where in a colour map its inks lie."""


@cache
def _colour_map(name: str) -> Palette:
    """A colour map as a palette, whose lowest colour is that of state 0."""
    places = [(i + 0.5) / MAP_SIZE for i in range(MAP_SIZE)]
    rows = matplotlib.colormaps[COLOUR_MAPS[name]](places).tolist()
    colours = [int.from_bytes(bytes(round(255 * part) for part in row[:3])) for row in rows]
    return Palette(0xFFFFFF, colours[0], tuple(colours[i] for i in _MAP_INKS), (*colours[:0:-1],))


class PaletteKeys(Protocol):
    """The keys of a figure that choose its colours."""

    @property
    def palette(self) -> str | tuple[str, ...]:
        """A palette's name, or colours such as "#14284b"."""

    @property
    def background(self) -> str | None:
        """A colour in place of the palette's background."""


def resolve_palette(figure: PaletteKeys) -> Palette:
    """Return the palette that a figure names, or make one from its colours, state 0 first."""
    if isinstance(figure.palette, str):
        with error_context("figure.palette"):
            if figure.palette not in (names := [*PALETTES, *COLOUR_MAPS]):
                raise unknown_name("palette", figure.palette, names)
        palette = PALETTES.get(figure.palette) or _colour_map(figure.palette)
    else:
        empty, *others = map(parse_colour, figure.palette)
        ramp = others if len(others) > 1 else [others[0], mix(others[0], empty, 3, 4)]
        palette = Palette(empty, empty, tuple(others), tuple(ramp))
    if figure.background:
        return replace(palette, background=parse_colour(figure.background))
    return palette


def continuous_colours(figure: PaletteKeys, count: int) -> list[int]:
    """Return `count` colours for rising amounts, of which the first is that of state 0."""
    palette = resolve_palette(figure)
    if isinstance(figure.palette, str):
        return [palette.empty, *palette.rising(count - 1)]
    return replace(palette, ramp=(palette.empty, *palette.inks)).gradient(count)
