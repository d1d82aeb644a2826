"""The keys of a scene of users' simulations."""

from typing import Annotated, Any, ClassVar

from msgspec import Meta

from samebits.scenes.figure_keys import Figure
from samebits.scenes.key_types import Name, Table
from samebits.scenes.keys import Scene


class Model(Table, frozen=True):
    """Your own simulation."""

    name: Name
    """`"file:Class"` for a class in the book's `models/file.py`, or an installed entry point."""
    parameters: dict[str, Any] | None = None
    """Keyword arguments for the model's class."""
    seeds: dict[str, int] | None = None
    """Seeds for single streams, in place of the scene's, as in `{ orders = 7 }`."""
    actions: tuple[Any, ...] = ()
    """The argument of each step, from the first on. A run that takes any is recorded as `sealed`.
    """
    inputs: tuple[Annotated[str, Meta(max_length=1000)], ...] = ()
    """Files, folders and globs read outside `models/`, from the book's root; or `scene:ID`."""
    environment: tuple[Name, ...] = ()
    """The environment variables that the model reads."""


class ModelFigure(Figure, frozen=True):
    """How a model is shown."""

    panel_keys: ClassVar[tuple[str, ...]] = (*Figure.panel_keys, "range")

    range: tuple[float, float] | None = None
    """For a model's array of numbers, the values at the two ends of the palette."""


class ModelScene(Scene, frozen=True, kw_only=True):
    """A scene of a user's simulation."""

    table = "model"
    parameter_path = ("model", "parameters")

    model: Model
    """Your own simulation, in place of a tiling and automata."""
    figure: ModelFigure = ModelFigure()

    @property
    def model_names(self) -> list[str]:
        """The models that a normalised scene runs, in its panels and arms too."""
        return sorted({scene.model.name for scene in self.all_scenes})
