"""The Laves tilings: the duals of the Archimedean ones."""

from samebits.automata.tilings.outlines import middle, sides
from samebits.automata.tilings.periodic.unit_cell import LatticeSite, UnitCell, assemble

ALIASES = {
    "3.6.3.6": ("rhombille",),
    "4.8.8": ("tetrakis-square",),
    "3.12.12": ("triakis-triangular",),
    "3.4.6.4": ("deltoidal-trihexagonal",),
    "4.6.12": ("kisrhombille",),
    "3.3.3.4.4": ("prismatic-pentagonal",),
    "3.3.4.3.4": ("cairo",),
    "3.3.3.3.6": ("floret",),
}
"""The other names of each Laves tiling, by the id of its Archimedean dual. The three regular
tilings are left out, because their duals are regular tilings again."""


def dual(unit: UnitCell) -> UnitCell:
    """Build the dual tiling: a tile around each vertex, with corners at the old tiles' middles."""
    rings = {}
    for tile, points in enumerate(unit.tiles):
        for side, (_, end) in enumerate(sides(points)):
            rings[end.item] = LatticeSite(tile, 0, 0), *unit.tiles_at_end(tile, side)
    middles = [middle(polygon) for polygon in unit.polygons]
    return assemble((unit.width, 0.0), (unit.skew, unit.height), middles, list(rings.values()))
