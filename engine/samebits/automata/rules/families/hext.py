"""HexT rules, which write half-rows of flat-topped hexagons, each cell from the three above it.

The numbering is Jimmie Rodgers's, from JETCARP.
"""

from functools import partial

from samebits.automata.rules import hex_rows
from samebits.automata.rules.family import Family

FAMILY = Family(
    id="hext",
    version=1,
    examples=("HexT 150", "HexT 30", "HexT3 sum 588"),
    parse=partial(hex_rows.parse, word="HexT", parents=(5, 0, 1), tiling="hex-flat"),
    neighbourhoods=("touch",),
)
