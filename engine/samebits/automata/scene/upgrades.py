"""Rewriting a scene that an earlier release saved, so that it still reaches its record."""

from msgspec.structs import replace

from samebits.automata.scene.automaton_keys import AutomataCommand, Automaton, Start
from samebits.automata.scene.keys import AutomataScene, Tiling

_ANT_NOTATIONS = ("Ant ", "Turmite ")


def with_doubled_ants(scene: AutomataScene) -> AutomataScene:
    """List each ant of a random start on the open plane twice, which is how 0.1.0 placed them.

    The same goes for commands, panels and a sweep's arms.
    """
    if panels := scene.figure.panels:
        inner = (replace(panel, scene=_inner(panel.scene)) for panel in panels)
        scene = scene.with_figure(panels=tuple(inner))
    if scene.sweep:
        scene = replace(
            scene, sweep=replace(scene.sweep, arms=tuple(map(_inner, scene.sweep.arms)))
        )
    if not (tiling := scene.tiling) or tiling.boundary != "open":
        return scene
    automata = tuple(_automaton(automaton, tiling) for automaton in scene.automata)
    commands = tuple(_command(command, tiling) for command in scene.commands)
    return replace(scene, automata=automata, commands=commands)


def _inner(scene: object) -> object:
    return with_doubled_ants(scene) if isinstance(scene, AutomataScene) else scene


def _command(command: AutomataCommand, tiling: Tiling) -> AutomataCommand:
    add, paste = command.add, command.paste
    return replace(command, add=add and _automaton(add, tiling), paste=paste and _start(paste))


def _automaton(automaton: Automaton, tiling: Tiling) -> Automaton:
    if not isinstance(start := automaton.start, Start) or start.random is None:
        return automaton
    if start.ants is None and (automaton.rule or "").startswith(_ANT_NOTATIONS):
        width, height = tiling.size or (0, 0)
        start = replace(start, ants=((width // 2, height // 2, 0),))
    return replace(automaton, start=_start(start))


def _start[AnyStart: Start](start: AnyStart) -> AnyStart:
    is_doubled = start.ants and start.random is not None
    return replace(start, ants=2 * (start.ants or ())) if is_doubled else start
