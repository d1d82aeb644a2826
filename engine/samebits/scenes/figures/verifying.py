"""Making a saved scene or a picture again from the file alone, and comparing."""

from pathlib import Path
from typing import Any

from samebits.base import files
from samebits.base.errors import MismatchError
from samebits.base.heartbeat import Progress
from samebits.drawing.encoders import reading
from samebits.drawing.frames import Timeline
from samebits.scenes import checks, registry
from samebits.scenes.content.comparing import content_difference
from samebits.scenes.context import Context
from samebits.scenes.figures.figure_files import FigureFile
from samebits.scenes.formats import PICTURES, kind_of
from samebits.scenes.keys import Record, Scene
from samebits.scenes.tolerances import first_difference, sketch_difference
from samebits.scenes.world import World
lazy from samebits.drawing.sketch_kernels import sketch_frames


def verify(
    path: Path, scene: Scene, record: Record, context: Context, progress: Progress | None = None
) -> None:
    """Raise MismatchError unless the file that held `scene` and `record` can be made again.

    Its pixels must have the recorded hash, its scene must replay to the record, and a new drawing
    must agree with the record as far as `_compare_picture` can tell. An MP4 is not decoded:
    its video must have the recorded hash, and the scene must give the frames that went into it.
    """
    kind = kind_of(path)
    if kind in PICTURES:
        shown, encoded = reading.hashes(kind, files.read(path))
        if shown not in (None, record.picture) or encoded != record.encoded:
            what = "drawing or its fonts" if kind == "pdf" else "pixels or their timing"
            raise MismatchError(f"its {what} are not those that it records")
    world = registry.source_of(scene).start(scene, context)
    checks.raise_on_failure(checks.replay_and_compare(world, record, progress))
    if kind in PICTURES and world.record().content is None:
        _compare_picture(world, record, kind, progress)


def _compare_picture(
    world: World[Any], record: Record, kind: str, progress: Progress | None
) -> None:
    """Draw the world again, and compare it with what the record holds of the picture.

    With tolerances, that is the numbers and any sketch. A plot, which has a `data_hash`, goes
    by its numbers alone, as matplotlib's pixels vary. Otherwise the shapes or pixels must be equal.
    A model's matplotlib figure goes by its content.
    The recorded scene has its smoothing fixed, so APNG stands for any format of animation.
    """
    if kind not in ("svg", "pdf"):
        kind = "apng" if world.scene.figure.animation else "png"
    renderer, tolerances = (file := FigureFile(world, kind)).renderer, world.tolerances
    if renderer.has_content:
        if difference := content_difference(record.content or {}, renderer.content()):
            raise MismatchError(f"the run replays, but in the picture, {difference}")
    elif tolerances is not None:
        if difference := first_difference(record.values or {}, renderer.values(), tolerances):
            raise MismatchError(f"the measures replay, but in the picture {difference}")
        if record.sketch and (
            difference := sketch_difference(
                record.sketch, sketch_frames(renderer.frames()), tolerances
            )
        ):
            raise MismatchError(f"the measures replay, but {difference}")
    elif renderer.data_hash:
        if renderer.data_hash != record.data:
            raise MismatchError("the state replays, but the plot's numbers differ")
    elif kind in ("svg", "pdf"):
        if file.encode().hash != record.picture:
            raise MismatchError("the state replays, but drawing it gives other shapes")
    elif Timeline(renderer.frames(progress)).hash() != record.picture:
        raise MismatchError("the state replays, but drawing it gives other pixels")
