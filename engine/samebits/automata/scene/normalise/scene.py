"""Normalising a whole scene: its tiling, and then its automata, commands and scripts."""

import math
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from samebits.automata.patterns import rle
from samebits.automata.scene.automaton_keys import Automaton
from samebits.automata.scene.functions.replacing import names_function
from samebits.automata.scene.keys import AutomataScene, Tiling
from samebits.automata.scene.normalise.automata import normalise_automaton
from samebits.automata.scene.normalise.commands import CommandNormaliser
from samebits.automata.scene.normalise.figure import normalise_figure
from samebits.automata.scene.normalise.starts import golly_topology, load_pattern, pattern_topology
from samebits.automata.tilings import registry as tilings
from samebits.automata.tilings.golly_topologies import GollyTopology
from samebits.automata.tilings.periodic.from_polygons import MAX_POINTS
from samebits.base.errors import InputError, error_context
from samebits.scenes.key_types import MAX_CELLS, MAX_SIDE, plain

_DEFAULT_CELLS = 4096


def normalise_scene(scene: AutomataScene, folder: Path | None) -> AutomataScene:
    """Normalise all but the claims. `folder` has the scene's files; with None, it may name none."""
    if scene.tiling is None and not scene.automata:
        raise InputError("the scene has no [tiling], [[automata]], [model], [program] or [image]")
    written, patterns = scene.tiling, []
    for i, automaton in enumerate(scene.automata):
        with error_context(f"automata[{i}].start"):
            patterns.append(loaded := load_pattern(automaton.start, folder))
            if loaded and not loaded.radius and not (scene.tiling and automaton.rule):
                written = _with_pattern_grid(written, loaded.pattern, automaton)
    with error_context("tiling"):
        tiling = _normalise_tiling(written or Tiling())
    with error_context("figure"):
        scene = replace(scene, figure=normalise_figure(scene.figure, tiling))
    normaliser = CommandNormaliser(tiling, folder)
    for i, (automaton, loaded) in enumerate(zip(scene.automata, patterns, strict=True)):
        with error_context(f"automata[{i}]"):
            normaliser.add(automaton, loaded)
    automata = tuple(normaliser.present.values())
    rules = _each("figure.rules", scene.figure.rules, partial(_normalise_rule, tiling, folder))
    scene = scene.with_figure(rules=rules) if rules else scene
    commands = _each("commands", scene.commands, normaliser.normalise)
    scene = replace(scene, tiling=tiling, automata=automata, commands=commands)
    if tiling.is_open:
        _check_open(scene)
    credits = [loaded.pattern.credit for loaded in (*patterns, *normaliser.patterns) if loaded]
    if script := scene.script:
        stages = _each("script.stages", script.stages, normaliser.normalise_stage)
        script = replace(script, stages=stages)
    policies = _each("reseed", scene.reseed, normaliser.normalise_policy)
    return replace(scene.with_credit(credits), script=script, reseed=policies)


def _each[T](key: str, items: Iterable[T], normalise: Callable[[T], T]) -> tuple[T, ...]:
    """Normalise the items of a list, with the key and the index in any error."""
    done = []
    for i, item in enumerate(items):
        with error_context(f"{key}[{i}]"):
            done.append(normalise(item))
    return tuple(done)


def _normalise_rule(tiling: Tiling, folder: Path | None, text: str) -> str:
    """Check one of `figure.rules`. It stays as written for readers, unless it names a file."""
    rule = normalise_automaton(Automaton(text), None, tiling, folder).parsed_rule
    return rule.notation if rule.short or names_function(text) else text


def _check_open(scene: AutomataScene) -> None:
    if not scene.automata:
        raise InputError("a bare tiling needs a size, so it cannot be open")
    if scene.reseed:
        raise InputError("reseed: a policy covers every cell, so it needs a bounded grid")
    if scene.script and any(stage.until and stage.until.done for stage in scene.script.stages):
        raise InputError("script: on the open plane nothing is done. Use repeat or activity_below")


def _with_pattern_grid(tiling: Tiling | None, pattern: rle.Pattern, automaton: Automaton) -> Tiling:
    """Take the tiling from the grid that a pattern names, or check that the two agree.

    A file that was exported without a rule is known by the first words of its comment, "Cells
    only:".
    """
    if tiling is None and automaton.rule is None and rle.CELLS_ONLY[:11] in pattern.credit:
        raise InputError("the file says that it has the cells alone, so give its rule in a scene")
    if tiling is None:
        return Tiling(grid=str(pattern_topology(pattern)))
    must_agree = pattern.grid and automaton.rule is None
    if must_agree and golly_topology(_normalise_tiling(tiling)) != pattern_topology(pattern):
        advice = "Leave [tiling] out to use that grid, or give a rule to use the cells alone"
        raise InputError(f"the pattern's grid :{pattern.grid} is not the scene's tiling. {advice}")
    return tiling


def _normalise_golly_grid(tiling: Tiling, topology: GollyTopology) -> Tiling:
    """Check that no key contradicts `grid`, and prefer an ordinary boundary that is the same."""
    size = topology.size if all(topology.size) else None
    if replace(tiling, size=tiling.size or size) != Tiling(size=size, grid=tiling.grid):
        raise InputError("one of Golly's grids is of squares, and has a size and a boundary itself")
    if max(topology.size) > MAX_SIDE:
        raise InputError(f"the grid :{topology} is past the limits of {MAX_SIDE:,} a side")
    if not any(topology.size):
        return Tiling(boundary="open")
    tiling = Tiling(size=size, grid=str(topology))
    if topology.is_dead_or_wrap:
        tiling = Tiling(size=size, boundary="wrap" if topology.kind == "T" else "dead")
    return _normalise_grid(tiling) if size else tiling


def _normalise_tiling(tiling: Tiling) -> Tiling:
    family = tilings.tiling_id(tiling.family)
    tiling, given = replace(tiling, family=family), plain(tiling)
    if tiling.grid is not None:
        return _normalise_golly_grid(tiling, GollyTopology.parse(tiling.grid))
    is_patch = family in tilings.APERIODIC_LEVELS
    allowed = ["level" if is_patch else "size", "cells"]
    if sum(key in given for key in allowed) > 1:
        raise InputError(f"give {' or '.join(allowed)}, not both")
    allowed += ["centre"] * (is_patch and tiling.level is None)
    allowed += ["parameters", "edges", "bend"] * tilings.is_isohedral(family)
    allowed += ["polygons", "vectors"] * (family == tilings.CUSTOM_FAMILY)
    if strays := [key for key in given if key not in ("family", "boundary", *allowed)]:
        raise InputError(f"{family} takes no {strays[0]}. Valid: boundary, {', '.join(allowed)}")
    if family == tilings.CUSTOM_FAMILY and not (tiling.polygons and tiling.vectors):
        raise InputError(f"the family {family} needs both polygons and vectors")
    return _normalise_patch(tiling) if is_patch else _normalise_grid(tiling)


def _normalise_patch(tiling: Tiling) -> Tiling:
    family, levels = tiling.family, tilings.APERIODIC_LEVELS[tiling.family]
    if tiling.boundary in ("wrap", "open"):
        cannot = "wrap" if tiling.boundary == "wrap" else "be open"
        raise InputError(f"{family} never repeats, so it cannot {cannot}. Valid: dead, live")
    if tiling.level is not None and tiling.level not in levels:
        raise InputError(f"{family} has levels {levels[0]} to {levels[-1]}, not {tiling.level}")
    if (tiling.cells or 0) > tilings.MAX_PATCH_CELLS:
        raise InputError(f"an aperiodic patch has at most {tilings.MAX_PATCH_CELLS:,} cells")
    return replace(tiling, cells=tiling.cells or _DEFAULT_CELLS) if tiling.level is None else tiling


def _normalise_grid(tiling: Tiling) -> Tiling:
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
        limits = f"{MAX_CELLS:,} cells and {MAX_SIDE:,} a side"
        raise InputError(f"size {size[0]} by {size[1]} is past the limits of {limits}")
    return replace(tiling, size=size, cells=None)
