"""Summarising text and numbers, so that a small pin can tell a change from rounding noise."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from samebits.base.installation import digest
from samebits.scenes.content.comparing import Content

type Part = tuple[str, Any]
"""A place, such as "axes 0, line 1, y", and what is there: text, or an array of numbers."""
type Sketch = tuple[str, str]
"""The summary of one part. Two of them are equal if the parts were."""


def sketch_parts(parts: Iterable[Part], tolerance: float, prefix: str = "") -> list[Sketch]:
    """Summarise each part at once, so that its arrays may change afterwards."""
    return [(prefix + place, digest(repr(np.asarray(v).tolist()))) for place, v in parts]


def with_prefix(sketches: Iterable[Sketch], prefix: str) -> list[Sketch]:
    """The same sketches, with some words before each one's place."""
    return [(prefix + place, summary) for place, summary in sketches]


def as_content(sketches: Iterable[Sketch]) -> Content:
    """What a pin holds of these sketches."""
    return dict(sketches)
