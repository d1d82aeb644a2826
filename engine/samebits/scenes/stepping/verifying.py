"""Making a saved scene or a picture again from the file alone, and comparing."""

from pathlib import Path

from samebits.automata.runtime.hardware import choose_hardware
from samebits.automata.runtime.simulation import Progress
from samebits.base import files
from samebits.base.errors import InputError, MismatchError
from samebits.drawing.encoders import svg
from samebits.drawing.encoders.raster import decode
from samebits.drawing.frames import Timeline
from samebits.drawing.sketch_kernels import sketch_of
from samebits.models.discovery import Library
from samebits.scenes import checks, tolerances
from samebits.scenes.keys import Record, Scene
from samebits.scenes.scene_files import is_picture
from samebits.scenes.stepping import world as subjects
from samebits.scenes.stepping.figure_renderer import Shot


def verify(path: Path, scene: Scene, library: Library, progress: Progress | None = None) -> Record:
    """Check the file that `scene` was read from. Gives what it recorded, or raises."""
    record = scene.record
    if record is None:
        raise InputError(
            "it records no hash to verify. Valid: a scene from `samebits run --save`, "
            "or a picture that samebits wrote"
        )
    kind = path.suffix.lower()[1:]
    if is_picture(path) and picture_hash(files.read(path), kind) != record.picture:
        raise MismatchError("its pixels or their timing are not those that it records")
    world = subjects.start(scene, choose_hardware(), library)
    world.replay(scene, progress)
    checks.insist(subjects.faults(scene, world))
    if not is_picture(path):
        return record
    shot = Shot(world, kind if kind == "svg" else "apng" if scene.figure.animation else "png")
    if (within := subjects.tolerances(world)) is not None:
        if apart := tolerances.first_apart(record.values or {}, shot.values(), within):
            raise MismatchError(f"the measures replay, but in the picture {apart}")
        if record.sketch and (
            apart := tolerances.pictures_apart(record.sketch, sketch_of(shot.frames()), within)
        ):
            raise MismatchError(f"the measures replay, but {apart}")
    elif scene.figure.plot:
        if shot.data_hash != record.data:
            raise MismatchError("the state replays, but the plot's numbers differ")
    elif kind == "svg":
        if svg.picture_hash(shot.vectors().encode()) != record.picture:
            raise MismatchError("the state replays, but drawing it gives other shapes")
    elif Timeline(shot.frames(progress)).hash() != record.picture:
        raise MismatchError("the state replays, but drawing it gives other pixels")
    return record


def picture_hash(data: bytes, kind: str) -> str:
    """The hash of what a file shows."""
    return svg.picture_hash(data) if kind == "svg" else Timeline(decode(data)).hash()
