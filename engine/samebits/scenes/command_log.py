"""A scene's commands as a log: joining it, extending it, and cutting it at a generation."""

from collections.abc import Iterable

from msgspec.structs import replace

from samebits.base.errors import InputError
from samebits.scenes.figure_keys import Panel
from samebits.scenes.key_types import MAX_GENERATION
from samebits.scenes.keys import Command, Scene

type Log[AnyCommand: Command] = tuple[AnyCommand, ...]


def merge[AnyCommand: Command](commands: Iterable[AnyCommand]) -> Log[AnyCommand]:
    """The log in normal form: steps in a row are one command, and empty commands are left out."""
    log: list[AnyCommand] = []
    for command in commands:
        if command.step and log and log[-1].step:
            log[-1] = replace(command, step=log[-1].step + command.step)
        elif command != type(command)():
            log.append(command)
    return tuple(log)


def split[AnyCommand: Command](
    log: Log[AnyCommand], generations: int, command_type: type[AnyCommand]
) -> tuple[Log[AnyCommand], Log[AnyCommand]]:
    """The commands up to the end of the first `generations` steps, and those that are left.

    A log with fewer steps than that is extended.
    """
    for i, command in enumerate(log):
        if command.step > generations:
            rest = command_type(command.step - generations), *log[i + 1 :]
            return merge((*log[:i], command_type(generations))), rest
        generations -= command.step
    return merge((*log, command_type(generations))), ()


def check_steps(generation: int, more: int) -> None:
    """Refuse to step backwards, or past the last generation that a world can have."""
    if more < 0:
        raise InputError(f"a world cannot step backwards, by {more}")
    if generation + more > MAX_GENERATION:
        raise InputError(f"a world runs to generation {MAX_GENERATION:,} at most")


def add_steps[AnyScene: Scene](scene: AnyScene, generations: int) -> AnyScene:
    """The scene with more steps at the end of its log, and of those of its panels and arms."""
    check_steps(scene.last_generation, generations)
    if scene.figure.panels:
        later = (Panel(label, add_steps(panel, generations)) for label, panel in scene.panels)
        scene = scene.with_figure(panels=tuple(later))
    if scene.sweep:
        arms = tuple(add_steps(arm, generations) for arm in scene.sweep.arms)
        scene = replace(scene, sweep=replace(scene.sweep, arms=arms))
    return replace(scene, commands=merge((*scene.commands, scene.command_type(generations))))
