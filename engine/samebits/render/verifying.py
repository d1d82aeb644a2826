"""Making a saved scene or a picture again from the file alone, and comparing."""

from pathlib import Path

from samebits import files
from samebits.errors import InputError, MismatchError, located
from samebits.formats.pictures import decode
from samebits.formats.timeline import Timeline
from samebits.render.figure import checked_figure, frames
from samebits.world import checks
from samebits.world.scene import Record, Scene
from samebits.world.simulation import Progress, Simulation
from samebits.world.sources import is_picture


def verify(path: Path, scene: Scene, progress: Progress | None = None) -> Record:
    """Check the file that `scene` was read from. Gives what it recorded, or raises."""
    with located(path):
        record = scene.record
        if record is None:
            raise InputError(
                "it records no hash to verify. Valid: a scene from `samebits run --save`, "
                "or a picture that samebits wrote"
            )
        if is_picture(path) and Timeline(decode(files.read(path))).hash() != record.picture:
            raise MismatchError("its pixels or their timing are not those that it records")
        world = Simulation(scene)
        world.replay(scene, progress)
        checks.insist(checks.faults(scene, world))
        if record.picture:
            figure = checked_figure(world, "apng" if scene.figure.animation else "png")
            if Timeline(frames(world, figure, progress)).hash() != record.picture:
                raise MismatchError("the state replays, but drawing it gives other pixels")
        return record


def generations(scene: Scene) -> int:
    """How many generations `verify` runs."""
    animation = scene.figure.animation if scene.record and scene.record.picture else None
    steps = sum(command.step for command in scene.commands)
    return steps + (animation.every * (animation.frames - 1) if animation else 0)
