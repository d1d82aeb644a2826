"""A scene's tiling and automata in their one spelling, with the patterns inlined."""

import math
from pathlib import Path

from msgspec.structs import replace

from samebits import files
from samebits.errors import InputError, located
from samebits.formats import rle
from samebits.rules import registry
from samebits.rules.forms import Walk
from samebits.tilings import registry as tilings
from samebits.tilings.drawn import MAX_POINTS
from samebits.world.scene import (
    MAX_CELLS,
    MAX_SIDE,
    Automaton,
    Scene,
    Start,
    Tiling,
    plain,
)

_DEFAULT_CELLS = 4096
_SOURCES = ("cells", "random", "pattern", "rle")
_GOES_WITH = {
    "size": ("random",),
    "at": ("random", "pattern", "rle"),
    "state": ("cells", "random"),
}


def settle(scene: Scene, folder: Path | None) -> Scene:
    """`folder` is where the scene's files lie. With None, it may name no file."""
    if scene.tiling is None and not scene.automata:
        raise InputError("the scene has no [tiling] and no [[automata]]")
    patterns = []
    for i, automaton in enumerate(scene.automata):
        with located(f"automata[{i}].start"):
            patterns.append(_pattern(automaton.start, folder))
    written = scene.tiling
    for i, (automaton, pattern) in enumerate(zip(scene.automata, patterns, strict=True)):
        if pattern and (scene.tiling is None or automaton.rule is None):
            with located(f"automata[{i}].start"):
                written = _with_grid(written, pattern, automaton)
    with located("tiling"):
        tiling = _tiling(written or Tiling())
    automata = []
    for i, (automaton, pattern) in enumerate(zip(scene.automata, patterns, strict=True)):
        with located(f"automata[{i}]"):
            automata.append(_automaton(automaton, pattern, tiling))
    names = [automaton.name for automaton in automata if automaton.name]
    if len(set(names)) < len(names):
        raise InputError(f"automata: two have the name {max(names, key=names.count)!r}")
    return replace(scene, tiling=tiling, automata=tuple(automata))


def _pattern(start: object, folder: Path | None) -> rle.Pattern | None:
    if not isinstance(start, Start):
        return None
    given = plain(start)
    if len(sources := [key for key in _SOURCES if key in given]) > 1:
        raise InputError(f"give one of {' and '.join(sources)}, not several")
    for key, owners in _GOES_WITH.items():
        if key in given and not any(owner in given for owner in owners):
            raise InputError(f"{key} goes with {' or '.join(owners)}")
    if start.pattern is None:
        return None if start.rle is None else rle.parse(start.rle)
    if folder is None:
        raise InputError("a scene inside a picture cannot name a file")
    with located(start.pattern):
        return read_pattern(folder / start.pattern)


def read_pattern(path: Path) -> rle.Pattern:
    # Only comments may hold more than ASCII, and old ones come in many encodings.
    return rle.parse(files.read(path).decode("utf-8-sig", errors="replace"))


def _grid_of(pattern: rle.Pattern) -> Tiling | None:
    if pattern.grid is None:
        return None
    boundary, size = rle.read_grid(pattern.grid)
    return Tiling(size=size, boundary="wrap" if boundary == "wrap" else "dead")


def _with_grid(tiling: Tiling | None, pattern: rle.Pattern, automaton: Automaton) -> Tiling | None:
    """The tiling, given a pattern whose own grid has to be honoured."""
    grid = _grid_of(pattern)
    if tiling is None and grid is None:
        raise InputError(
            "the pattern names no grid, and the open plane is not supported. End its rule with "
            ":T200,100 (a torus) or :P200,100 (dead edges), or use it in a scene with a [tiling]"
        )
    if tiling and grid and automaton.rule is None and _tiling(tiling) != grid:
        raise InputError(
            f"the pattern's grid :{pattern.grid} is not the scene's tiling. "
            "Leave [tiling] out to use that grid, or give a rule to use the cells alone"
        )
    return tiling or grid


def _tiling(tiling: Tiling) -> Tiling:
    family = tilings.tiling_id(tiling.family)
    tiling, given = replace(tiling, family=family), plain(tiling)
    allowed = ["level" if family in tilings.LEVELS else "size", "cells"]
    if sum(key in given for key in allowed) > 1:
        raise InputError(f"give {' or '.join(allowed)}, not both")
    allowed += ["parameters", "edges", "bend"] * tilings.is_isohedral(family)
    allowed += ["polygons", "vectors"] * (family == tilings.OWN)
    if strays := [key for key in given if key not in ("family", "boundary", *allowed)]:
        raise InputError(f"{family} takes no {strays[0]}. Valid: boundary, {', '.join(allowed)}")
    if family == tilings.OWN and not (tiling.polygons and tiling.vectors):
        raise InputError(f"the family {family} needs both polygons and vectors")
    return _patch(tiling) if family in tilings.LEVELS else _grid(tiling)


def _patch(tiling: Tiling) -> Tiling:
    levels = tilings.LEVELS[tiling.family]
    if tiling.boundary == "wrap":
        raise InputError(f"{tiling.family} never repeats, so it cannot wrap. Valid: dead, live")
    if tiling.level is not None and tiling.level not in levels:
        raise InputError(
            f"{tiling.family} has levels {levels[0]} to {levels[-1]}, not {tiling.level}"
        )
    if (tiling.cells or 0) > tilings.MAX_PATCH_CELLS:
        raise InputError(f"an aperiodic patch has at most {tilings.MAX_PATCH_CELLS:,} cells")
    return replace(tiling, cells=tiling.cells or _DEFAULT_CELLS) if tiling.level is None else tiling


def _grid(tiling: Tiling) -> Tiling:
    if tiling.size and tiling.size[0] * tiling.size[1] * MAX_POINTS <= MAX_CELLS:
        return tiling  # within the limits whatever its unit cell, so that need not be built yet
    (tiles, aspect), size = tilings.cell_shape(tiling.family, tiling.options), tiling.size
    if size is None:
        count = (tiling.cells or _DEFAULT_CELLS) / tiles
        rows = max(round(math.sqrt(count * aspect)), 1)
        size = max(round(count / rows), 1), rows
    if max(size) > MAX_SIDE or size[0] * size[1] * tiles > MAX_CELLS:
        raise InputError(
            f"size {size[0]} by {size[1]} is past the limits of {MAX_CELLS:,} cells "
            f"and {MAX_SIDE:,} a side"
        )
    return replace(tiling, size=size, cells=None)


def _automaton(automaton: Automaton, pattern: rle.Pattern | None, tiling: Tiling) -> Automaton:
    text = automaton.rule
    if text is None and pattern is None:
        raise InputError('there is no rule. Give one, as in rule = "B3/S23"')
    if text is not None and ":" in text:
        raise InputError(f"rule {text[:80]!r} names a grid. Give its size and boundary in [tiling]")
    if text is None and pattern is not None:
        text = pattern.rule or "B3/S23"
    family, rule = registry.parse(text or "")
    if automaton.rule is None and rule.golly is None:
        raise InputError(
            f"Golly runs the pattern's rule {text} in a way that is not supported. "
            "Give the rule in a scene to run it as it is written"
        )
    if rule.tiling not in (None, tiling.family):
        raise InputError(f"{text} needs the {rule.tiling} tiling, not {tiling.family}")
    rows = rule.form.table if isinstance(rule.form, Walk) else ()
    if rows and tiling.family in tilings.LEVELS:
        raise InputError(f"{text} needs a periodic tiling, not {tiling.family}")
    straight = any(turn == 0 for row in rows for _, turn, _ in row)
    if straight and any(
        len(c) % 2 for c in tilings.unit_cell(tiling.family, tiling.options).corners
    ):
        raise InputError(
            f"{text} goes straight on, so it needs tiles with an even number of sides, "
            f"as in square, hex, 4.8.8 and 4.6.12, not {tiling.family}"
        )
    allowed = (rule.neighbours,) if rule.neighbours else family.neighbourhoods
    neighbours = automaton.neighbours or allowed[0]
    if neighbours not in allowed:
        raise InputError(f"{text} uses {allowed[0]} neighbours, not {neighbours}")
    start = automaton.start
    if pattern and isinstance(start, Start):
        at = start.at or _position(pattern, tiling)
        start = replace(start, pattern=None, rle=pattern.bare(), at=at)
    default = neighbours == family.neighbourhoods[0]
    return replace(
        automaton, rule=rule.notation, neighbours=None if default else neighbours, start=start
    )


def _position(pattern: rle.Pattern, tiling: Tiling) -> tuple[int, int] | None:
    """Where Golly puts the pattern, if it is on the grid that it was saved from."""
    if tiling.size is None or pattern.position is None:
        return None
    if pattern.grid != rle.grid_suffix(tiling.boundary, tiling.size):
        return None
    x, y = pattern.position
    return (x + tiling.size[0] // 2, y + tiling.size[1] // 2) if pattern.grid else None
