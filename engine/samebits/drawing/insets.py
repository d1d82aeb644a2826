"""An enlarged part of a picture in one of its corners, joined by lines to a box round that part."""

from collections.abc import Iterator

from samebits.drawing import polygons
from samebits.drawing.canvas import Drawable, Fill, Item, Placed
from samebits.drawing.polygons import Rectangle

_MARGIN, _BORDER, _HALO = 10, 2, 1.5


def items(
    picture: Drawable, enlarged: Drawable, box: Rectangle, corner: str, unit: float
) -> Iterator[Item]:
    """Yield what goes over `picture`. `corner` is such as "top-right". `unit` is a line's width."""
    ink, paper = picture.palette.text, picture.palette.background
    free_x, free_y = (whole - part for whole, part in zip(picture.size, enlarged.size, strict=True))
    margin = min(round(_MARGIN * unit), free_x // 2, free_y // 2)
    left = margin if corner.endswith("left") else free_x - margin
    top = margin if corner.startswith("top") else free_y - margin
    frame = left, top, *enlarged.size
    pairs = zip(polygons.rectangle(*box).tolist(), polygons.rectangle(*frame).tolist(), strict=True)
    lines = []
    for i, (start, end) in enumerate(pairs):
        # Corners go clockwise from the top left. These lines cross neither rectangle.
        slope = (end[0] - start[0]) * (end[1] - start[1])
        if slope > 0 if i % 2 else slope < 0:
            lines.append((start, end))
    for colour, extra in ((paper, _HALO * unit), (ink, 0)):
        yield Fill([polygons.line(*ends, unit + 2 * extra) for ends in lines], colour)
        yield Fill(
            [polygons.border(each, round(_BORDER * unit) + extra) for each in (box, frame)], colour
        )
    yield Placed(enlarged, (left, top))
