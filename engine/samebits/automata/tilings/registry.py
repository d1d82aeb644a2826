"""Every tiling, by name. Nothing here loads numpy."""

import re
from functools import lru_cache
from typing import NamedTuple

from samebits.automata.tilings.periodic import archimedean, isohedral, laves, named, uniform
from samebits.automata.tilings.periodic.from_polygons import from_polygons
from samebits.automata.tilings.periodic.incidence import TYPES
from samebits.automata.tilings.periodic.unit_cell import Periodic
from samebits.base.errors import InputError, suggestion
from samebits.exact.cyclotomic import TWELFTHS, XY

OWN = "polygons"
"""The family of a tiling that a scene draws for itself."""
LEVELS = {
    "penrose-kd": range(1, 15),
    "penrose-rhomb": range(1, 15),
    "hat": range(8),
    "spectre": range(8),
    "ammann-beenker": range(1, 8),
    "pinwheel": range(10),
}
"""The aperiodic tilings. Their highest levels are the last within MAX_PATCH_CELLS."""
MAX_PATCH_CELLS = 1 << 22
EXTENTS = {
    "penrose-kd": 8_000,
    "penrose-rhomb": 8_000,
    "hat": 1_500_000,
    "spectre": 3_000_000,
    "ammann-beenker": 30_000,
    "pinwheel": 3_000,
}
"""How far their constructions reach along each axis, in units of length."""

ALIASES: dict[str, tuple[str, ...]] = {
    **{name: tiling.aliases for name, tiling in archimedean.TILINGS.items()},
    **{f"laves-{name}": others for name, others in laves.ALIASES.items()},
    **dict.fromkeys([*named.DRAWINGS, *named.PRESETS, *LEVELS], ()),
    "penrose-kd": ("p2",),
    "penrose-rhomb": ("p3",),
}
"""The tilings that have names, not numbers."""
_IDS = {spelling: name for name, others in ALIASES.items() for spelling in (name, *others)}
_IDS |= {"laves-4.4.4.4": "square", "laves-6.6.6": "triangle", "laves-3.3.3.3.3.3": "hex", OWN: OWN}


class Options(NamedTuple):
    """What a scene may say of a periodic tiling, beside its family."""

    parameters: tuple[float, ...] = ()
    edges: tuple[tuple[XY, ...], ...] = ()
    bend: float = 0.0
    polygons: tuple[tuple[XY, ...], ...] = ()
    vectors: tuple[XY, XY] | None = None


PLAIN = Options()


def every_id() -> list[str]:
    return [*ALIASES, *TYPES, *uniform.ids()]


def tiling_id(name: str) -> str:
    """The one id of a tiling, from any of its names in any case, or from its vertex figures."""
    spelling = "-".join(name.lower().split())
    if spelling in _IDS:
        return _IDS[spelling]
    if number := re.fullmatch(r"ih-?(\d{1,2})", spelling):
        if (found := f"ih{int(number[1]):02}") not in TYPES:
            marked = ", ".join(str(n) for n in range(1, 94) if f"ih{n:02}" not in TYPES)
            raise InputError(
                f"there is no {found}: types run from 1 to 93, and {marked} need marked tiles"
            )
        return found
    if number := re.fullmatch(r"(k\d)-(\d{1,4})", spelling):
        if not uniform.has(found := f"{number[1]}-{int(number[2]):03}"):
            last = {each[:2]: each for each in uniform.ids()}
            raise InputError(
                f"there is no {found}. Each k runs from 001 to: {', '.join(last.values())}"
            )
        return found
    if re.fullmatch(r"\d{1,2}(\.\d{1,2}){2,5}", spelling) and (found := _one_figure(spelling)):
        return found
    if re.search(r"\d[;,\s]+\d+\.", name):
        return _by_figures(name)
    raise InputError(
        f"unknown tiling {name[:80]!r}.{suggestion(name, _IDS)} Valid: {', '.join(ALIASES)}, "
        f"{OWN}, ih01 to ih93, and k1-001 to k7-1472"
    )


def _one_figure(text: str) -> str:
    """The Archimedean tiling with this vertex figure, from whichever polygon it is written."""
    matches = uniform.with_figures(text)
    return _IDS[uniform.written(uniform.entry(matches[0]).figures)] if matches else ""


def _by_figures(text: str) -> str:
    orbits = len(re.findall(r"[\d.]+", text))
    found = [name for name in uniform.with_figures(text) if name.startswith(f"k{orbits}-")]
    if len(found) != 1:
        which = (
            f"Choose one: {', '.join(found[:40])}" if found else "See: samebits tilings --vertices"
        )
        raise InputError(
            f"{len(found)} tilings have the {orbits} kinds of vertex {text!r}. {which}"
        )
    return found[0]


def is_isohedral(name: str) -> bool:
    return name in TYPES or name in named.PRESETS


@lru_cache(maxsize=1024)
def unit_cell(name: str, options: Options = PLAIN) -> Periodic:
    """The unit cell of the periodic tiling with this id."""
    if name in archimedean.TILINGS:
        return archimedean.TILINGS[name].build()
    if name.startswith("laves-"):
        return laves.dual(unit_cell(name.removeprefix("laves-")))
    if is_isohedral(name):
        kind, parameters, edges = named.PRESETS.get(name, named.Preset(name))
        edges = options.edges if options.edges or options.bend else edges
        return isohedral.build(TYPES[kind], options.parameters or parameters, edges, options.bend)
    if name == OWN or name in named.DRAWINGS:
        polygons, vectors = named.DRAWINGS.get(name) or (options.polygons, options.vectors)
        assert vectors is not None
        return from_polygons(polygons, *vectors)
    return uniform.entry(name).build()


def cell_shape(name: str, options: Options) -> tuple[int, float]:
    """The tiles in a unit cell, and its width over its height. The catalogue knows both."""
    if re.match(r"k\d-", name) and (entry := uniform.entry(name)).points:
        (ax, ay), (bx, by) = map(TWELFTHS.xy, entry.points[:2])
        return sum(entry.faces.values()), (ax * ax + ay * ay) / (ax * by - ay * bx)
    unit = unit_cell(name, options)
    return len(unit.tiles), unit.width / unit.height
