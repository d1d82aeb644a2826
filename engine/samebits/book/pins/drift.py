"""Where a figure began to differ from its pin: scene, geometry, state, pixels or timing."""

import json
from collections.abc import Iterator
from typing import Any, NamedTuple

from samebits.base.errors import InputError
from samebits.book.pins.pin import Pin
from samebits.scenes import parsing, tolerances

_MOST_KEYS = 4
_LONGEST_VALUE = 30


class Drift(NamedTuple):
    """A difference between a render and its pin, with a clause that describes it."""

    layer: str
    """The first layer that moved, or "pin" if there is none to compare with."""
    text: str

    @property
    def blames_code(self) -> bool:
        """Whether it has moved although neither the scene nor the data did."""
        return self.layer not in ("scene", "data", "pin")


def find_drift(pinned: Pin, now: Pin) -> Drift | None:
    """How a render differs from its pin, or None if it passes."""
    if pinned.stands_for(now):
        return None
    after = next(moved_layers(pinned, now), None)
    if pinned.config != now.config:
        keys = list(_changed_keys(_keys(pinned.scene), _keys(now.scene)))
        listed = "; ".join(keys[:_MOST_KEYS]) + f"; {len(keys) - _MOST_KEYS} more" * (
            len(keys) > _MOST_KEYS
        )
        effect = f"and with it {after.text}" if after else "though nothing that it shows has"
        return Drift("scene", f"the scene has changed ({listed}), {effect}")
    if (pinned.models, pinned.within) != (now.models, now.within):
        what = "tolerances have" if pinned.models == now.models else "version has"
        effect = f"and {after.text}" if after else "though nothing that it shows has"
        return Drift("scene", f"the model's {what} changed, {effect}")
    if after is None:
        return Drift("pin", "its pin is not as samebits wrote it")
    if pinned.inputs != now.inputs and after.layer != "pin":
        return Drift("data", f"the data that it reads has changed, and {after.text}")
    return Drift(after.layer, f"the scene is the same, but {after.text}")


def moved_layers(pinned: Pin, now: Pin) -> Iterator[Drift]:
    """Each layer after the scene that differs, in the order in which they depend on each other."""
    if pinned.geometry != now.geometry:
        yield Drift("geometry", "the geometry moved")
    agreed = None
    for generation in (generation for generation in now.states if generation in pinned.states):
        if pinned.states[generation] != now.states[generation]:
            when = f"between generations {agreed} and {generation}" if agreed else "at the start"
            yield Drift("state", f"the state moved {when}")
        agreed = generation
    for i, (was, state) in enumerate(zip(pinned.panels, now.panels, strict=False)):
        if was != state:
            yield Drift("state", f"the state moved in panel {i}")
    if pinned.kind == now.kind and (
        difference := tolerances.first_difference(pinned.values, now.values, pinned.within)
    ):
        yield Drift("state", difference)
    if pinned.data != now.data:
        yield Drift("state", "the plot's numbers moved")
    moved = {
        kind for kind, digest in now.pictures.items() if pinned.pictures.get(kind, digest) != digest
    }
    if pinned.frames != now.frames or (moved and ("webp" not in moved or "png" in moved)):
        yield Drift("pixels", "the pixels moved")
    if pinned.kind == now.kind and (difference := pinned.sketch_difference(now)):
        yield Drift("pixels" if pinned.sketches else "pin", difference)
    if moved:
        yield Drift("timing", "the timing of the frames moved")


def _keys(scene: str) -> dict[str, str]:
    try:
        return dict(_leaves(parsing.decoded(scene.encode(), json=True), ""))
    except InputError:
        return {}


def _leaves(value: Any, path: str) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict) and value:
        for key, item in value.items():
            yield from _leaves(item, f"{path}.{key}" if path else key)
    elif isinstance(value, list) and value and isinstance(value[0], dict):
        for i, item in enumerate(value):
            yield from _leaves(item, f"{path}[{i}]")
    else:
        yield path, json.dumps(value)


def _changed_keys(old: dict[str, str], new: dict[str, str]) -> Iterator[str]:
    for key in old | new:
        was, now = old.get(key, "its default"), new.get(key, "its default")
        if was == now or {was, now} == {"{}", "its default"}:
            continue
        if key.endswith(".rle"):
            yield f"the pattern of {key.removesuffix('.rle')}"
        else:
            yield f"{key} from {was} to {now}" if max(len(was), len(now)) <= _LONGEST_VALUE else key
