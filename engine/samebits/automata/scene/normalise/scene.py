"""A scene's tiling, automata and commands in their one spelling, with its files inlined."""

import math
from pathlib import Path

from msgspec.structs import replace

from samebits.automata.patterns import rle
from samebits.automata.rules import registry
from samebits.automata.rules.forms import Walk
from samebits.automata.scene.automaton_keys import AutomataCommand, Automaton, Start
from samebits.automata.scene.keys import AutomataScene, Tiling
from samebits.automata.scene.normalise.automata import settle_automaton
from samebits.automata.scene.normalise.commands import Roster, settle_scripts
from samebits.automata.scene.normalise.starts import grid_of, joins_of, source_of
from samebits.automata.tilings import registry as tilings
from samebits.automata.tilings.golly_topologies import GollyTopology
from samebits.automata.tilings.periodic.from_polygons import MAX_POINTS
from samebits.base.errors import InputError, error_context
from samebits.scenes.key_types import MAX_CELLS, MAX_SIDE, plain

_DEFAULT_CELLS = 4096


def normalise_scene(scene: AutomataScene, folder: Path | None) -> AutomataScene:
    """`folder` is where the scene's files lie. With None, it may name no file."""
    if scene.claims.displacement and not scene.claims.period:
        raise InputError("claims: a displacement goes with a period")
    if scene.claims.measures is not None:
        raise InputError("claims: measures are those of a [model] or a [sweep]")
    if scene.figure.crop and scene.figure.window:
        raise InputError("figure: give crop or window, not both")
    if scene.tiling is None and not scene.automata:
        raise InputError("the scene has no [tiling], no [[automata]] and no [model]")
    written, sources = scene.tiling, []
    for i, automaton in enumerate(scene.automata):
        with error_context(f"automata[{i}].start"):
            sources.append(source := source_of(automaton.start, folder))
            if source and not source.radius and not (scene.tiling and automaton.rule):
                written = _with_grid(written, source.pattern, automaton)
    with error_context("tiling"):
        tiling = _tiling(written or Tiling())
    roster, commands = Roster(tiling, folder), []
    for i, (automaton, source) in enumerate(zip(scene.automata, sources, strict=True)):
        with error_context(f"automata[{i}]"):
            roster.add(settle_automaton(automaton, source, tiling, folder))
    automata = tuple(roster.present.values())
    for i, command in enumerate(scene.commands):
        with error_context(f"commands[{i}]"):
            commands.append(roster.settle(command))
    scene = replace(scene, tiling=tiling, automata=automata, commands=tuple(commands))
    if tiling.grid and scene.claims.displacement:
        raise InputError(f"claims: a displacement cannot be checked on the grid :{tiling.grid}")
    if scene.claims.displacement and not (tiling.size or tiling.is_open):
        raise InputError("claims: a displacement needs a periodic tiling")
    if tiling.is_open:
        _check_open(scene)
    if scene.claims.highway and not _is_lone_ant(scene, tiling):
        raise InputError(
            "claims: a highway needs the open plane, one ant on it and nothing else, "
            "and no commands but steps"
        )
    credits = [source.pattern.credit for source in (*sources, *roster.sources) if source]
    return settle_scripts(scene.with_credit(credits), roster)


def _is_lone_ant(scene: AutomataScene, tiling: Tiling) -> bool:
    if tiling.boundary != "open" or len(scene.automata) != 1 or scene.script:
        return False
    automaton = scene.automata[0]
    start = automaton.start or Start()
    return (
        isinstance(registry.parse(automaton.rule or "")[1].form, Walk)
        and automaton.enabled
        and isinstance(start, Start)
        and (start == Start() or (start == Start(ants=start.ants) and len(start.ants or ()) == 1))
        and all(command == AutomataCommand(command.step) for command in scene.commands)
    )


def _check_open(scene: AutomataScene) -> None:
    if not scene.automata:
        raise InputError("a bare tiling needs a size, so it cannot be open")
    if scene.reseed:
        raise InputError("reseed: a policy covers every cell, so it needs a bounded grid")
    if scene.claims.never_reaches_edge is not None:
        raise InputError("claims: the open plane has no edge to reach")
    if scene.script and any(stage.until and stage.until.done for stage in scene.script.stages):
        raise InputError("script: on the open plane nothing is done. Use repeat or activity_below")


def _with_grid(tiling: Tiling | None, pattern: rle.Pattern, automaton: Automaton) -> Tiling:
    """The tiling, given a pattern whose own grid has to be honoured."""
    if tiling is None and automaton.rule is None and rle.CELLS_ONLY[:11] in pattern.credit:
        raise InputError("the file says that it has the cells alone, so give its rule in a scene")
    if tiling is None:
        return Tiling(grid=str(grid_of(pattern)))
    if pattern.grid and automaton.rule is None and joins_of(_tiling(tiling)) != grid_of(pattern):
        raise InputError(
            f"the pattern's grid :{pattern.grid} is not the scene's tiling. "
            "Leave [tiling] out to use that grid, or give a rule to use the cells alone"
        )
    return tiling


def _golly_grid(tiling: Tiling, joins: GollyTopology) -> Tiling:
    size = joins.size if all(joins.size) else None
    if replace(tiling, size=tiling.size or size) != Tiling(size=size, grid=tiling.grid):
        raise InputError("one of Golly's grids is of squares, and has a size and a boundary itself")
    if max(joins.size) > MAX_SIDE:
        raise InputError(f"the grid :{joins} is past the limits of {MAX_SIDE:,} a side")
    if not any(joins.size):
        return Tiling(boundary="open")
    if joins.is_dead_or_wrap:
        return _grid(Tiling(size=size, boundary="wrap" if joins.kind == "T" else "dead"))
    return _grid(own) if (own := Tiling(size=size, grid=str(joins))).size else own


def _tiling(tiling: Tiling) -> Tiling:
    family = tilings.tiling_id(tiling.family)
    tiling, given = replace(tiling, family=family), plain(tiling)
    if tiling.grid is not None:
        return _golly_grid(tiling, GollyTopology.parse(tiling.grid))
    allowed = ["level" if family in tilings.APERIODIC_LEVELS else "size", "cells"]
    if sum(key in given for key in allowed) > 1:
        raise InputError(f"give {' or '.join(allowed)}, not both")
    allowed += ["centre"] * (family in tilings.APERIODIC_LEVELS and tiling.level is None)
    allowed += ["parameters", "edges", "bend"] * tilings.is_isohedral(family)
    allowed += ["polygons", "vectors"] * (family == tilings.CUSTOM_FAMILY)
    if strays := [key for key in given if key not in ("family", "boundary", *allowed)]:
        raise InputError(f"{family} takes no {strays[0]}. Valid: boundary, {', '.join(allowed)}")
    if family == tilings.CUSTOM_FAMILY and not (tiling.polygons and tiling.vectors):
        raise InputError(f"the family {family} needs both polygons and vectors")
    return _patch(tiling) if family in tilings.APERIODIC_LEVELS else _grid(tiling)


def _patch(tiling: Tiling) -> Tiling:
    levels = tilings.APERIODIC_LEVELS[tiling.family]
    if tiling.boundary in ("wrap", "open"):
        cannot = "wrap" if tiling.boundary == "wrap" else "be open"
        raise InputError(f"{tiling.family} never repeats, so it cannot {cannot}. Valid: dead, live")
    if tiling.level is not None and tiling.level not in levels:
        raise InputError(
            f"{tiling.family} has levels {levels[0]} to {levels[-1]}, not {tiling.level}"
        )
    if (tiling.cells or 0) > tilings.MAX_PATCH_CELLS:
        raise InputError(f"an aperiodic patch has at most {tilings.MAX_PATCH_CELLS:,} cells")
    return replace(tiling, cells=tiling.cells or _DEFAULT_CELLS) if tiling.level is None else tiling


def _grid(tiling: Tiling) -> Tiling:
    if tiling.boundary == "open" and not tiling.cells:
        return tiling
    if tiling.size and tiling.size[0] * tiling.size[1] * MAX_POINTS <= MAX_CELLS:
        return tiling  # within the limits whatever its unit cell, so that need not be built yet
    (tiles, aspect), size = tilings.unit_cell_size(tiling.family, tiling.options), tiling.size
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
