"""The source for pictures that another tool has made."""

from samebits.scenes.context import Context
from samebits.scenes.key_types import Table
from samebits.scenes.keys import Scene
from samebits.scenes.results import Result
from samebits.scenes.source import Source
lazy from samebits.drawing.renderers import FigureRenderer


class Image(Table, frozen=True):
    """A picture."""

    file: str
    """The file."""


class ImageScene(Scene, frozen=True, kw_only=True):
    """A scene."""

    table = "image"

    image: Image
    """A picture."""


class ImageSource(Source[ImageScene]):
    """Scenes with an [image] table."""

    scene_type = ImageScene

    def run(self, scene: ImageScene, context: Context) -> Result:
        raise NotImplementedError

    def draw(self, scene: ImageScene, result: Result) -> FigureRenderer:
        raise NotImplementedError
