"""Contact sheets and filmstrips as lists of panels, and a scene with some of its keys changed."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

from msgspec.structs import replace

from samebits.automata.scene.claim_keys import Claims
from samebits.base.errors import InputError, located
from samebits.models.keys import Vary
from samebits.scenes import parsing
from samebits.scenes.key_types import MAX_DEPTH, MAX_PANELS, plain
from samebits.scenes.keys import Figure, Panel, Scene

_LOOK = (
    "crop",
    "window",
    "colour",
    "palette",
    "background",
    "outline",
    "smooth",
    "trail",
    "ants",
    "highlight",
)
"""The keys of a figure that each panel has for itself."""
_BLANK = re.compile(r"\{(?::0(\d))?\}")
_RIVALS = (("crop", "window"), ("width", "zoom"), ("panels", "sheet", "filmstrip"))


def listed(scene: Scene) -> tuple[Panel, ...]:
    """The panels that a figure asks for, in whichever way."""
    figure = scene.figure
    if len(ways := [key for key in ("panels", "sheet", "filmstrip") if getattr(figure, key)]) > 1:
        raise InputError(f"give one of {' and '.join(ways)}, not several")
    if figure.sheet:
        with located("sheet"):
            values = values_of(figure.sheet)
        return tuple(Panel(label_of(value), set={figure.sheet.key: value}) for value in values)
    if figure.filmstrip:
        every, log = figure.filmstrip.every, [plain(command) for command in scene.commands]
        logs = ([*log, {"step": i * every}] for i in range(figure.filmstrip.frames))
        return tuple(Panel("{generation}", set={"commands": own}) for own in logs)
    return figure.panels


def _text(value: object) -> str:
    return json.dumps(value, default=str)


def label_of(value: object) -> str:
    return value if isinstance(value, str) else _text(value)


def values_of(sheet: Vary) -> list[Any]:
    if (sheet.values is None) == (sheet.range is None):
        raise InputError("give either values or range")
    if sheet.range and not 0 <= sheet.range[1] - sheet.range[0] < MAX_PANELS:
        raise InputError(f"range must rise, and give at most {MAX_PANELS} values")
    if sheet.template is not None and not _BLANK.search(sheet.template):
        raise InputError("template needs {} where each value goes")
    values = list(range(sheet.range[0], sheet.range[1] + 1) if sheet.range else sheet.values or ())
    return [_in_template(sheet.template, value) for value in values] if sheet.template else values


def _in_template(template: str, value: object) -> str:
    return _BLANK.sub(lambda blank: str(value).zfill(int(blank[1] or 0)), template)


def as_panel(scene: Scene) -> Scene:
    """The scene without its words, and without what the figure around a panel decides."""
    figure = Figure(**{key: getattr(scene.figure, key) for key in _LOOK})
    return replace(scene, title="", claims=Claims(), figure=figure, record=None)


def with_look(scene: Scene, around: Figure) -> Scene:
    """The scene with what the figure around it says of how panels look."""
    given = {key: getattr(around, key) for key in _LOOK if key in plain(around)}
    return replace(scene, figure=replace(scene.figure, **given))


def outer_changes(before: Scene, after: Scene) -> list[str]:
    """The keys that differ, among those that `as_panel` drops."""
    keys = [key for key in ("title", "claims") if getattr(before, key) != getattr(after, key)]
    outer = (key for key in Figure.__struct_fields__ if key not in _LOOK)
    return keys + [
        f"figure.{k}" for k in outer if getattr(before.figure, k) != getattr(after.figure, k)
    ]


def restyled(scene: Scene, keys: Mapping[str, Any]) -> Scene:
    """A resolved scene with these keys in its figure, and in its panels where they have them."""
    ousted = {key for rivals in _RIVALS if keys.keys() & rivals for key in rivals}
    figure = {key: value for key, value in plain(scene.figure).items() if key not in ousted}
    for panel in figure.get("panels", ()):
        panel["scene"].setdefault("figure", {}).update((k, keys[k]) for k in _LOOK if k in keys)
    return replace(scene, figure=parsing.from_data({"figure": {**figure, **keys}}).figure)


def changed(scene: Scene, changes: Mapping[str, Any]) -> Scene:
    """The scene with these keys set. Each is a path, such as automata.0.rule."""
    data = {"commands": [{}], **json.loads(_text(plain(scene)))}
    for path, value in _paths(changes):
        parts = _parts(path, scene)
        if len(parts) > MAX_DEPTH:
            raise InputError(f"{path[:80]}: a key has at most {MAX_DEPTH} parts")
        place = data
        for depth, part in enumerate(parts, 1):
            key: Any = part
            if isinstance(place, list):
                if part not in map(str, range(len(place))):
                    raise InputError(
                        f"{path}: {parts[depth - 2]} is a list, "
                        f"so a number from 0 to {len(place) - 1} comes next"
                    )
                key = int(part)
            elif not isinstance(place, dict):
                raise InputError(f"{path}: {parts[depth - 2]} has no keys in it")
            if depth == len(parts):
                place[key] = value
            else:
                place = place[key] if isinstance(place, list) else place.setdefault(key, {})
    return parsing.from_data(data)


def _parts(path: str, scene: Scene) -> list[str]:
    """A model's own names keep their case, and a parameter needs no path in front of it."""
    written = re.findall(r"[^.\[\]\s]+", path) or [path]
    parts = [part.lower() for part in written]
    if scene.model and parts[0] not in Scene.__struct_fields__:
        return ["model", "parameters", *written]
    return parts[:2] + written[2:] if parts[0] == "model" else parts


def _paths(changes: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """TOML reads a.b = 1 as a table in a table. A quoted path may replace a whole table."""
    for key, value in changes.items():
        if isinstance(value, dict) and "." not in key:
            yield from _paths(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value
