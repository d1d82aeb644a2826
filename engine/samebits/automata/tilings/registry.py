"""Every tiling's id and aliases, and the unit cell of each periodic one.

Nothing here loads numpy, so a scene can be checked quickly.
"""

import re
from functools import lru_cache
from typing import NamedTuple

from samebits.automata.tilings.outlines import cross, dot
from samebits.automata.tilings.periodic import archimedean, isohedral, laves, named, uniform
from samebits.automata.tilings.periodic.from_polygons import from_polygons
from samebits.automata.tilings.periodic.incidence import ISOHEDRAL_TYPES
from samebits.automata.tilings.periodic.unit_cell import UnitCell
from samebits.base.errors import InputError, suggest
from samebits.exact.cyclotomic import TWELFTHS, XY

CUSTOM_FAMILY = "polygons"
"""The family of a tiling whose polygons are given in the scene."""
MAX_PATCH_CELLS = 1 << 22


class Aperiodic(NamedTuple):
    """What must be known about an aperiodic tiling before a patch of it is built."""

    levels: range
    """The levels of supertile. The highest is the last within `MAX_PATCH_CELLS`."""
    extent: int
    """How far the construction reaches from the origin along each axis, in units of length."""
    tile_area: float
    """The mean area of a tile, rounded up. Cell order depends on it, so it must never change."""
    max_degree: int
    """The most touch neighbours that a tile has."""
    tile_diameter: float
    """The diameter of the widest tile, rounded up."""


APERIODIC = {
    "penrose-kd": Aperiodic(range(1, 15), 8_000, 0.51, 10, 1.7),
    "penrose-rhomb": Aperiodic(range(1, 15), 8_000, 0.82, 11, 2),
    "hat": Aperiodic(range(8), 1_500_000, 13.9, 7, 7),
    "spectre": Aperiodic(range(8), 3_000_000, 8.2, 7, 5),
    "ammann-beenker": Aperiodic(range(1, 8), 30_000, 0.83, 12, 2),
    "pinwheel": Aperiodic(range(10), 3_000, 1.0, 17, 2.3),
}
APERIODIC_LEVELS = {name: tiling.levels for name, tiling in APERIODIC.items()}

ALIASES: dict[str, tuple[str, ...]] = {
    **{name: tiling.aliases for name, tiling in archimedean.TILINGS.items()},
    **{f"laves-{name}": aliases for name, aliases in laves.ALIASES.items()},
    **dict.fromkeys([*named.POLYGON_TILINGS, *named.ISOHEDRAL_SHAPES, *APERIODIC], ()),
    "penrose-kd": ("p2",),
    "penrose-rhomb": ("p3",),
}
"""The other names of each tiling, by id. The numbered isohedral and k-uniform ones are left out."""
_IDS = {spelling: name for name, aliases in ALIASES.items() for spelling in (name, *aliases)}
_IDS |= {"laves-4.4.4.4": "square", "laves-6.6.6": "triangle", "laves-3.3.3.3.3.3": "hex"}
_IDS[CUSTOM_FAMILY] = CUSTOM_FAMILY


class TilingOptions(NamedTuple):
    """The keys of a scene that shape a periodic tiling. Their names are part of the state hash.

    An isohedral type takes `parameters`, `edges` and `bend`. The family "polygons" takes
    `polygons` and `vectors`.
    """

    parameters: tuple[float, ...] = ()
    edges: tuple[tuple[XY, ...], ...] = ()
    bend: float = 0.0
    polygons: tuple[tuple[XY, ...], ...] = ()
    vectors: tuple[XY, XY] | None = None


NO_OPTIONS = TilingOptions()


def all_ids() -> list[str]:
    """Return the id of every built-in tiling: named ones, isohedral types, then k-uniform ones."""
    return [*ALIASES, *ISOHEDRAL_TYPES, *uniform.ids()]


def tiling_id(name: str) -> str:
    """Return a tiling's id, given any of its names in any case, or its vertex figures."""
    spelling = "-".join(name.lower().split())
    if spelling in _IDS:
        return _IDS[spelling]
    if number := re.fullmatch(r"ih-?(\d{1,2})", spelling):
        if (found := f"ih{int(number[1]):02}") not in ISOHEDRAL_TYPES:
            marked = ", ".join(str(n) for n in range(1, 94) if f"ih{n:02}" not in ISOHEDRAL_TYPES)
            reason = f"types run from 1 to 93, and {marked} need marked tiles"
            raise InputError(f"there is no {found}: {reason}")
        return found
    if number := re.fullmatch(r"(k\d)-(\d{1,4})", spelling):
        if not uniform.in_catalogue(found := f"{number[1]}-{int(number[2]):03}"):
            last_ids = ", ".join({each[:2]: each for each in uniform.ids()}.values())
            raise InputError(f"there is no {found}. Each k runs from 001 to: {last_ids}")
        return found
    if re.fullmatch(uniform.FIGURE, spelling) and (matches := uniform.with_figures(spelling)):
        # This is an Archimedean tiling's vertex figure, written from another of its polygons.
        return _IDS[uniform.format_figures(uniform.entry(matches[0]).figures)]
    if re.search(r"\d[;,\s]+\d+\.", name):
        return _id_from_figures(name)
    valid = f"{', '.join(ALIASES)}, {CUSTOM_FAMILY}, ih01 to ih93, and k1-001 to k7-1472"
    raise InputError(f"unknown tiling {name[:80]!r}.{suggest(name, _IDS)} Valid: {valid}")


def _id_from_figures(text: str) -> str:
    """Return the only k-uniform tiling with these vertex figures, one for each vertex orbit."""
    k = len(re.findall(r"[\d.]+", text))
    found = [name for name in uniform.with_figures(text) if name.startswith(f"k{k}-")]
    if len(found) == 1:
        return found[0]
    advice = f"Choose one: {', '.join(found[:40])}" if found else "See: samebits tilings --vertices"
    raise InputError(f"{len(found)} tilings have the {k} kinds of vertex {text!r}. {advice}")


def is_isohedral(name: str) -> bool:
    """Return whether the tiling with this id takes `parameters`, `edges` and `bend`."""
    return name in ISOHEDRAL_TYPES or name in named.ISOHEDRAL_SHAPES


@lru_cache(maxsize=1024)
def unit_cell(name: str, options: TilingOptions = NO_OPTIONS) -> UnitCell:
    """Build the unit cell of the periodic tiling with this id."""
    if name in archimedean.TILINGS:
        return archimedean.TILINGS[name].build()
    if name.startswith("laves-"):
        return laves.dual(unit_cell(name.removeprefix("laves-")))
    if is_isohedral(name):
        type_id, parameters, edges = named.ISOHEDRAL_SHAPES.get(name, named.IsohedralShape(name))
        edges = options.edges if options.edges or options.bend else edges
        parameters = options.parameters or parameters
        return isohedral.build(ISOHEDRAL_TYPES[type_id], parameters, edges, options.bend)
    if name == CUSTOM_FAMILY or name in named.POLYGON_TILINGS:
        polygons, vectors = named.POLYGON_TILINGS.get(name) or (options.polygons, options.vectors)
        assert vectors is not None
        return from_polygons(polygons, *vectors)
    return uniform.entry(name).build()


def unit_cell_size(name: str, options: TilingOptions) -> tuple[int, float]:
    """Return the number of tiles in a tiling's unit cell, and the cell's width over its height.

    The catalogue gives both for a k-uniform tiling, so its unit cell need not be built.
    """
    if re.match(r"k\d-", name) and (entry := uniform.entry(name)).points:
        a, b = map(TWELFTHS.xy, entry.points[:2])
        return sum(entry.faces.values()), dot(a, a) / cross(a, b)
    unit = unit_cell(name, options)
    return len(unit.tiles), unit.width / unit.height
