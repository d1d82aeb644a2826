"""From a scene as it was written to the one complete spelling that is run, hashed and stored."""

import math
import sys
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from samebits.base import files
from samebits.base.errors import InputError, error_context
from samebits.drawing.sizes import MAX_PICTURE_SIDE
from samebits.scenes import formats, registry
from samebits.scenes.command_log import add_steps
from samebits.scenes.figure_keys import Animation, Figure, Mark, Panel, Print
from samebits.scenes.key_types import NO_FILES, plain
from samebits.scenes.keys import METADATA, Claims, Scene
from samebits.scenes.reading import panels, parsing, plot_checks
from samebits.scenes.reading.labels import fill_label

_USUAL_NUMBERS = ("population", "density", "cells", "lost", "rule", "seed")
_LARGEST = sys.float_info.max


def normalise[AnyScene: Scene](scene: AnyScene, folder: Path | None) -> AnyScene:
    """Inline the files, list the panels and fix each spelling. A second call changes nothing.

    `folder` is where the scene's files lie. With None, it may name no file.
    """
    with error_context("figure"):
        figure, listed = normalise_figure(scene.figure), panels.list_panels(scene)
        if figure.plot or scene.sweep:
            plot_checks.check_plot(figure, bool(scene.sweep))
        animates_itself = registry.table_source(scene).animates_itself
        if figure.animation and not animates_itself:  # or else only the run can count the frames
            poster = figure.poster_among(figure.animation.frames)
            figure = replace(figure, animation=replace(figure.animation, poster=poster))
        if not (figure.animation or animates_itself):
            formats.refuse_animations(figure.formats, "the figure has no `animation`")
    whole: Any = replace(scene, figure=figure, claims=_normalise_claims(scene.claims))
    if listed and not scene.sweep:
        whole = _inline_panels(whole, listed, folder)
    normalised: AnyScene = registry.source_of(whole).normalise(whole, folder)
    return add_steps(normalised, 0)  # which merges the commands, in panels and arms too


def _inline_panels(scene: Scene, listed: tuple[Panel, ...], folder: Path | None) -> Scene:
    """Return the scene with a complete, normalised scene in each of its panels.

    A contact sheet, or a scene with none of a source's keys, has no world but those of its panels.
    It takes the start and the commands of the first panel.
    """
    is_sheet, shown = bool(scene.figure.sheet), []
    for i, panel in enumerate(listed):
        with error_context(f"figure.sheet: {panel.label}" if is_sheet else f"figure.panels[{i}]"):
            shown.append(
                (_check_label(panel.label, scene.figure), _panel_scene(panel, scene, folder))
            )
    inlined = tuple(Panel(label, panel.without_metadata()) for label, panel in shown)
    scene = scene.with_figure(panels=inlined, sheet=None, filmstrip=None)
    scene = scene.with_credit([panel.figure.credit for _, panel in shown])
    if is_sheet or plain(scene).keys() <= set(Scene.__struct_fields__):
        if not is_sheet and (scene.commands or scene.seed or scene.generation):
            raise InputError("a scene of panels alone has no seed or commands: use a panel's `set`")
        scene = with_run_of(scene, shown[0][1])
    if any(panel.table != scene.table for _, panel in shown):
        raise InputError("figure: its panels show either models or automata, not both")
    return scene


def with_run_of(scene: Scene, other: Scene) -> Scene:
    """The scene with the start and the commands of another, whose type it takes."""
    if type(scene) is type(other):
        return replace(scene, commands=other.commands, **other.start)
    outer = ("sweep", "figure", *METADATA)
    kept = {key: value for key, value in plain(scene).items() if key in outer}
    return parsing.from_data(plain(other) | {"figure": {}} | kept)


def _check_label(text: str, figure: Figure) -> str:
    """Refuse before the run a misspelt placeholder, and what the pixel font cannot draw."""
    if figure.font == "pixel" and not (figure.plot or text.isascii()):
        advice = 'which has only printable ASCII. Put font = "sans" in [figure]'
        raise InputError(f"the label {text!r} is drawn in the pixel font, {advice}")
    fill_label(text, 0, dict.fromkeys(_USUAL_NUMBERS, 0))
    return text


def _panel_scene(panel: Panel, around: Scene, folder: Path | None) -> Scene:
    if not isinstance(panel.scene, str):
        return _normalise_panel(panel.scene or panels.as_panel(around), panel, folder)
    if folder is None:
        raise InputError(NO_FILES)
    with error_context(panel.scene):
        path = folder / panel.scene
        other = parsing.from_text(files.read(path), formats.kind_of(path) == "json")
        return _normalise_panel(panels.inherit_style(other, around.figure), panel, path.parent)


def _normalise_panel(scene: Scene, panel: Panel, folder: Path | None) -> Scene:
    before = registry.table_source(scene).expand(scene, panel.set or ())
    scene = panels.set_keys(before, panel.set) if panel.set else before
    if panels.list_panels(scene) or scene.figure.plot or scene.sweep:
        raise InputError("a panel cannot hold panels, a plot or a sweep")
    if ignored := panel.set and panels.outer_changes(before, scene):
        raise InputError(f"{ignored[0]} belongs to the whole figure, so a panel cannot set it")
    return normalise(panels.as_panel(scene), folder)


def _normalise_claims(claims: Claims) -> Claims:
    """Check the claimed measures. JSON has no infinity, so open ranges end at `_LARGEST`."""
    measures = dict(claims.measures or {})
    for name, claimed in measures.items():
        if isinstance(claimed, str):
            continue
        ends = claimed if isinstance(claimed, tuple) else (claimed,)
        if any(end != end for end in ends) or all(abs(end) == math.inf for end in ends):
            advice = "claim a finite number, or a range with at least one finite end"
            raise InputError(f"claims.measures.{name}: a measure is finite, so {advice}")
        if isinstance(claimed, tuple):
            measures[name] = max(claimed[0], -_LARGEST), min(claimed[1], _LARGEST)
    return replace(claims, measures=measures) if measures else claims


def normalise_figure(figure: Figure) -> Figure:
    """Check the keys that every figure has, and fix their spelling."""
    if figure.width and figure.zoom:
        raise InputError("give width or zoom, not both")
    if figure.plot and (figure.animation or figure.filmstrip):
        raise InputError("a plot cannot have an animation or a filmstrip")
    for i, mark in enumerate(figure.marks):
        with error_context(f"marks[{i}]"):
            _check_mark(mark)
    palette = figure.palette
    is_named = isinstance(palette, str)
    return replace(
        figure,
        animation=figure.animation and _normalise_animation(figure.animation),
        palette=str(palette).strip().lower() if is_named else tuple(map(str.lower, palette)),
        background=figure.background and figure.background.lower(),
        formats=tuple(sorted(set(figure.formats))),
        print=figure.print and _normalise_print(figure.print),
    )


def _check_mark(mark: Mark) -> None:
    has_region = bool(mark.box or mark.cells)
    if mark.box and min(mark.box[2:]) <= 0:
        raise InputError(f"box: {list(mark.box)} is not [x, y, width, height]")
    if not (has_region or mark.text or mark.to or mark.scale):
        raise InputError("a mark needs a box, cells, a text, an arrow's `to`, or a scale")
    if mark.scale and (has_region or mark.to):
        raise InputError("a scale bar is a mark by itself, with no box, cells or `to`")
    if not mark.at and (mark.to or not (has_region or mark.scale)):
        raise InputError(f"give `at`, where the {'arrow starts' if mark.to else 'text stands'}")


def _normalise_print(size: Print) -> Print:
    if not 1 <= size.pixels <= MAX_PICTURE_SIDE:
        problem = f"{size.width} at {size.dpi} dpi is {size.pixels:,} pixels"
        raise InputError(f"print: {problem}. Valid: 1 to {MAX_PICTURE_SIDE:,}")
    return replace(size, width=size.width.replace(" ", "").lower())


def _normalise_animation(animation: Animation) -> Animation:
    return replace(animation, also=tuple(sorted(set(animation.also))))
