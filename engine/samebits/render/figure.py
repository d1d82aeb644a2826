"""Pictures and animations of a world, as files that carry all it takes to make them again."""

from collections.abc import Iterator

from msgspec.structs import replace

from samebits.errors import InputError
from samebits.formats.pictures import Picture, encode
from samebits.formats.timeline import Frame
from samebits.render.painter import Painter
from samebits.render.palettes import palette_of
from samebits.render.view import picture_size
from samebits.world.scene import Animation, Figure
from samebits.world.simulation import Progress, Simulation
from samebits.world.sources import to_json, wordless

MAX_ANIMATION_PIXELS = 1 << 30
MAX_ANIMATION_MS = 600_000  # GIF cannot hold a frame for much longer


def checked_figure(world: Simulation, kind: str) -> Figure:
    """The settings under which a file of this kind is drawn, or a refusal."""
    figure = world.scene.figure
    palette_of(figure)
    width, height = picture_size(world.state.grid, figure)
    if kind == "png":
        return replace(figure, animation=None)
    animation = figure.animation or Animation()
    if width * height * animation.frames > MAX_ANIMATION_PIXELS:
        raise InputError(
            f"figure.animation: {animation.frames} frames of {width} by {height} are past the "
            f"limit of {MAX_ANIMATION_PIXELS:,} pixels in all"
        )
    if animation.frames * animation.ms > MAX_ANIMATION_MS:
        raise InputError(f"figure.animation: it may last {MAX_ANIMATION_MS // 1000} s at most")
    if kind == "gif" and animation.ms % 10:
        raise InputError(f"figure.animation.ms: a GIF needs a multiple of 10, not {animation.ms}")
    return replace(figure, animation=animation, smooth=figure.smooth and kind != "gif")


def frames(world: Simulation, figure: Figure, progress: Progress | None = None) -> Iterator[Frame]:
    """The figure's frames from the present state on. The world steps as they are taken."""
    animation = figure.animation or Animation(frames=1)
    painter = Painter(world.state, figure)
    for index in range(animation.frames):
        world.step(animation.every if index else 0, progress)
        yield Frame(painter.draw(world.state), animation.ms)


def render(world: Simulation, kind: str) -> Picture:
    """A file of the world's figure. An animation leaves the world at its last frame."""
    figure = checked_figure(world, kind)
    scene, record = wordless(replace(world.scene, figure=figure)), world.record()

    def describe(digest: str) -> str:
        return to_json(replace(scene, record=replace(record, picture=digest)))

    return encode(kind, frames(world, figure), describe, world.threads)
