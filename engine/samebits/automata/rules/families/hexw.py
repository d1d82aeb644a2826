"""HexW rules, which write rows of pointy-topped hexagons, each cell from the two above it."""

from functools import partial

from samebits.automata.rules import hex_rows
from samebits.automata.rules.family import Family

FAMILY = Family(
    id="hexw",
    version=1,
    examples=("HexW 6", "HexW3 8229", "HexW4 2718281828"),
    parse=partial(hex_rows.parse, word="HexW", parents=(5, 0), tiling="hex"),
    neighbourhoods=("touch",),
)
