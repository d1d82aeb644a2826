"""Finding where a figure began to differ from its pin, which holds its accepted hashes.

The hashes form layers, each of which depends on those before it: scene, data, geometry, state,
pixels and timing. The first layer that has moved points to the cause.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from samebits.book.pins.changed_keys import changed_keys
from samebits.book.pins.pin import Pin
from samebits.scenes.content.comparing import content_difference
from samebits.scenes.tolerances import first_difference

_MOST_KEYS = 4


class Drift(NamedTuple):
    """A difference between a render and its pin, with a clause that describes it."""

    layer: str
    """The first layer that moved, or "pin" if the pin is missing, damaged or incomplete."""
    text: str

    @property
    def blames_code(self) -> bool:
        """Whether the figure has moved although neither its scene nor its data has changed."""
        return self.layer not in ("scene", "data", "pin")


def find_drift(
    pinned: Pin, now: Pin, path: Path | None = None, old_path: Path | None = None
) -> Drift | None:
    """How a render differs from its pin, or None if it passes.

    `path` is the scene's file, and `old_path` may be a copy of that file as it was pinned.
    """
    if pinned.stands_for(now):
        return None
    moved = next(moved_layers(pinned, now), None)
    is_by_pixels = pinned.kind == now.kind == "pixels"  # other pins leave out how a figure looks
    unmoved = f"though {'nothing that it shows has' if is_by_pixels else 'its numbers have not'}"
    if pinned.config != now.config:
        keys = changed_keys(pinned, now, path, old_path)
        if len(keys) > _MOST_KEYS:
            keys = [*keys[:_MOST_KEYS], f"{len(keys) - _MOST_KEYS} more"]
        effect = f"and with it {moved.text}" if moved else unmoved
        if moved and not pinned.has_versions_of(now):
            effect = f"as has the model's version, and {moved.text}"
        elif moved and pinned.script != now.script:
            effect = f"as has its code, and {moved.text}"
        return Drift("scene", f"the scene has changed ({'; '.join(keys)}), {effect}")
    if not pinned.has_versions_of(now) or pinned.within != now.within:
        what = "tolerances have" if pinned.has_versions_of(now) else "version has"
        effect = f"and {moved.text}" if moved else unmoved
        return Drift("scene", f"the model's {what} changed, {effect}")
    if moved is None:
        return Drift("pin", "its pin is not as samebits wrote it")
    if pinned.inputs != now.inputs and moved.layer != "pin":
        return Drift("data", f"the data that it reads has changed, and {moved.text}")
    if pinned.script != now.script and moved.layer != "pin":
        return Drift("scene", f"its code has changed, and {moved.text}")
    return Drift(moved.layer, f"the scene is the same, but {moved.text}")


def moved_layers(pinned: Pin, now: Pin) -> Iterator[Drift]:
    """Yield each difference from the geometry on, earliest layer first. A layer may have several.

    A file's hash covers both pixels and timing. So timing alone has moved if the animation's hash
    differs, while the hashes of its frames and of the still do not.
    """
    if pinned.geometry != now.geometry:
        yield Drift("geometry", "the geometry moved")
    previous = None
    for generation in (generation for generation in now.states if generation in pinned.states):
        if pinned.states[generation] != now.states[generation]:
            between = f"between generations {previous} and {generation}"
            yield Drift("state", f"the state moved {between if previous else 'at the start'}")
        previous = generation
    for i, (was, state) in enumerate(zip(pinned.panels, now.panels, strict=False)):
        if was != state:
            yield Drift("state", f"the state moved in panel {i}")
    same_kind = pinned.kind == now.kind
    if same_kind and (difference := first_difference(pinned.values, now.values, pinned.within)):
        yield Drift("state", difference)
    by_content = pinned.kind == now.kind == "content"
    if by_content and (difference := content_difference(pinned.content, now.content)):
        yield Drift("state", difference)
    if pinned.data != now.data:
        yield Drift("state", "the plot's numbers moved")
    if not by_content and (difference := _figure_difference(pinned, now)):
        yield Drift("pixels", difference)
    shared = now.pictures.keys() & pinned.pictures.keys()
    moved = {ending for ending in shared if pinned.pictures[ending] != now.pictures[ending]}
    may_be_timing = "webp" in moved and "png" not in moved
    if pinned.frames == now.frames and moved and moved <= {"pdf", "svg"}:
        yield Drift("pixels", f"the shapes in its {' and '.join(sorted(moved))} moved")
    elif pinned.frames != now.frames or (moved and not may_be_timing):
        yield Drift("pixels", "the pixels moved")
    if same_kind and (difference := pinned.sketch_difference(now)):
        yield Drift("pixels" if pinned.sketches else "pin", difference)
    if moved:
        yield Drift("timing", "the timing of the frames moved")


def _figure_difference(pinned: Pin, now: Pin) -> str | None:
    """A clause on what has changed in the matplotlib figure of a model."""
    if "content" in (pinned.kind, now.kind):
        return None
    if bool(pinned.content) != bool(now.content):
        return f"its picture is {'now' if now.content else 'no longer'} a matplotlib figure"
    difference = content_difference(pinned.content, now.content)
    return difference and f"in its picture, {difference}"
