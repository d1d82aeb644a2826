"""The parts of a whole figure."""

from collections.abc import Iterator
from typing import Any

from samebits.scenes.content.sketching import Part


def figure_parts(figure: Any) -> Iterator[Part]:
    """Yield all that a figure shows. It is not drawn or changed, and may have been drawn or not."""
    for i, axes in enumerate(figure.axes):
        for j, line in enumerate(axes.lines):
            yield f"axes {i}, line {j}", line.get_xydata()
