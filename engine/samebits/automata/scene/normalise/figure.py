"""Checking that the keys which choose a view of the cells suit each other and the tiling."""

from msgspec.structs import replace

from samebits.automata.scene.keys import CellFigure, Tiling
from samebits.automata.tilings import registry as tilings
from samebits.base.errors import InputError

_NOT_IN_A_SLICE = ("follow", "inset", "trail", "outline", "ants", "highlight", "animation")


def normalise_figure(figure: CellFigure, tiling: Tiling) -> CellFigure:
    """Refuse keys that cannot be drawn together, on a normalised tiling."""
    if figure.crop and figure.window:
        raise InputError("give crop or window, not both")
    if figure.outline_colour and not (figure.outline or figure.inset or figure.panels):
        raise InputError("outline_colour needs lines to colour: add outline = 1")
    if figure.follow:
        _check_follow(figure, tiling)
    if figure.slice:
        if figure.slice.row is not None and figure.slice.column is not None:
            raise InputError("slice: give row or column, not both")
        if strays := [key for key in _NOT_IN_A_SLICE if getattr(figure, key)]:
            raise InputError(f"a slice cannot have `{strays[0]}`")
        if tiling.family in tilings.APERIODIC_LEVELS:
            raise InputError(f"slice: {tiling.family} has no rows or columns")
    for i, highlight in enumerate(figure.highlight):
        if (highlight.range > 1 or highlight.circular) and not highlight.neighbours:
            raise InputError(f'highlight[{i}]: give `neighbours` too, as "touch" or "edge"')
        if highlight.circular and tiling.family != "square":
            raise InputError(f"highlight[{i}]: `circular` is for squares, not {tiling.family}")
    return replace(figure, outline_colour=figure.outline_colour and figure.outline_colour.lower())


def _check_follow(figure: CellFigure, tiling: Tiling) -> None:
    if figure.crop:
        raise InputError("follow moves the view, so give its size as `window`, in place of `crop`")
    if not (figure.window or tiling.is_open or tiling.boundary == "wrap"):
        raise InputError("follow needs a `window`, unless the tiling wraps or is open")
    if figure.trail and tiling.is_open:
        raise InputError("on the open plane, give follow or trail, not both")
