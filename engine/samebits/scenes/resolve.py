"""A scene as it was written, to the one complete spelling that is run, hashed and stored."""

from pathlib import Path

from msgspec.structs import replace

from samebits.automata.scene import presets
from samebits.automata.scene.automaton_keys import Command
from samebits.automata.scene.normalise.scene import credited, settle
from samebits.base import files
from samebits.base.errors import InputError, located
from samebits.models.normalise import settle_model
from samebits.scenes import command_log, panels, parsing
from samebits.scenes.key_types import MAX_GENERATION, NO_FILES
from samebits.scenes.keys import START_KEYS, Animation, Figure, Panel, Scene, wordless
from samebits.scenes.placeholders import filled
from samebits.sweeps import grid


def resolve(scene: Scene, folder: Path | None) -> Scene:
    """Inline the files, list the panels and settle each spelling. Twice changes nothing more.

    `folder` is where the scene's files lie. With None, it may name no file.
    """
    if scene.claims.displacement and not scene.claims.period:
        raise InputError("claims: a displacement goes with a period")
    with located("figure"):
        figure, listed = _figure(scene.figure), panels.listed(scene)
    if scene.sweep:
        return _swept(replace(scene, figure=figure), folder)
    shown = []
    for i, panel in enumerate(listed):
        with located(
            f"figure.sheet: {panel.label}" if scene.figure.sheet else f"figure.panels[{i}]"
        ):
            shown.append(Panel(_label(panel.label), _panel_scene(panel, scene, folder)))
    credits = [own.scene.figure.credit for own in shown if isinstance(own.scene, Scene)]
    shown = [Panel(p.label, wordless(p.scene)) for p in shown if isinstance(p.scene, Scene)]
    scene = replace(scene, figure=replace(figure, panels=tuple(shown), sheet=None, filmstrip=None))
    scene = credited(scene, credits)
    if shown and (
        figure.sheet or not (scene.automata or scene.tiling or scene.preset or scene.model)
    ):
        # A sheet, or panels of other scenes, has no world but theirs. The first stands for it.
        if not figure.sheet and (scene.commands or scene.seed or scene.generation):
            raise InputError(
                "a scene of panels alone has no seed or commands: use each one's `set`"
            )
        scene = _standing_in(scene, scene.panels[0][1])
    if any((own.model is None) != (scene.model is None) for _, own in scene.panels):
        raise InputError("figure: its panels show either models or automata, not both")
    if scene.model:
        return stepped(settle_model(scene), 0)
    if scene.claims.measures is not None:
        raise InputError("claims: measures are those of a [model] or a [sweep]")
    scene = settle(presets.applied(scene), folder)
    if (
        scene.claims.displacement
        and scene.tiling
        and not (scene.tiling.size or scene.tiling.is_open)
    ):
        raise InputError("claims: a displacement needs a periodic tiling")
    return stepped(scene, 0)


def _standing_in(scene: Scene, first: Scene) -> Scene:
    keys = (*START_KEYS, "commands", "preset")
    return replace(scene, **{key: getattr(first, key) for key in keys})


def _swept(scene: Scene, folder: Path | None) -> Scene:
    scene = grid.settled(scene, lambda arm: resolve(arm, folder))
    assert scene.sweep is not None
    return _standing_in(scene, scene.sweep.arms[0])


def check_generation(generation: int) -> None:
    if generation > MAX_GENERATION:
        raise InputError(f"a world runs to generation {MAX_GENERATION:,} at most")


def stepped(scene: Scene, generations: int) -> Scene:
    """The scene, its panels and its arms, with more steps. Steps in a row are one command."""
    check_generation(scene.generation + scene.steps + generations)
    if scene.figure.panels:
        later = tuple(Panel(label, stepped(own, generations)) for label, own in scene.panels)
        scene = replace(scene, figure=replace(scene.figure, panels=later))
    if scene.sweep:
        longer = tuple(stepped(arm, generations) for arm in scene.sweep.arms)
        scene = replace(scene, sweep=replace(scene.sweep, arms=longer))
    return replace(scene, commands=command_log.merged((*scene.commands, Command(generations))))


def _label(text: str) -> str:
    if not (text.isascii() and text.isprintable()):
        raise InputError(f"the label {text!r} is drawn in a font that has only printable ASCII")
    filled(text, {"generation": "", "population": ""})
    return text


def _panel_scene(panel: Panel, around: Scene, folder: Path | None) -> Scene:
    own = panel.scene
    if not isinstance(own, str):
        return _resolved_panel(own or panels.as_panel(around), panel, folder)
    if folder is None:
        raise InputError(NO_FILES)
    with located(own):
        path = folder / own
        other = parsing.from_text(files.read(path), path.suffix.lower() == ".json")
        return _resolved_panel(panels.with_look(other, around.figure), panel, path.parent)


def _resolved_panel(scene: Scene, panel: Panel, folder: Path | None) -> Scene:
    scene = scene if "preset" in (panel.set or ()) else presets.applied(scene)
    before, scene = scene, panels.changed(scene, panel.set) if panel.set else scene
    if panels.listed(scene) or scene.figure.plot or scene.sweep:
        raise InputError("a panel cannot hold panels, a plot or a sweep")
    if ignored := panels.outer_changes(before, scene):
        raise InputError(f"{ignored[0]} belongs to the whole figure, so a panel cannot set it")
    return resolve(panels.as_panel(scene), folder)


def _figure(figure: Figure) -> Figure:
    if figure.width and figure.zoom:
        raise InputError("give width or zoom, not both")
    if figure.crop and figure.window:
        raise InputError("give crop or window, not both")
    if figure.plot and (figure.animation or figure.filmstrip):
        raise InputError("a plot cannot have an animation or a filmstrip")
    palette = figure.palette
    return replace(
        figure,
        animation=figure.animation and _animation(figure.animation),
        palette=palette.strip().lower()
        if isinstance(palette, str)
        else tuple(map(str.lower, palette)),
        background=figure.background and figure.background.lower(),
    )


def _animation(animation: Animation) -> Animation:
    if not -animation.frames <= animation.poster < animation.frames:
        raise InputError(
            f"animation.poster is a frame from 0 to {animation.frames - 1}, "
            f"or -1 for the last, not {animation.poster}"
        )
    also = tuple(sorted(set(animation.also)))
    return replace(animation, poster=animation.poster % animation.frames, also=also)
