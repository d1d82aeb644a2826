"""Contact sheets and filmstrips as lists of panels, and a scene with some of its keys changed."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from msgspec.structs import replace

from samebits.base.errors import InputError, error_context
from samebits.scenes import registry
from samebits.scenes.figure_keys import Figure, Panel
from samebits.scenes.key_types import MAX_DEPTH, MAX_PANELS, Vary, cleared, plain
from samebits.scenes.keys import METADATA, Scene
from samebits.scenes.reading import parsing

_PLACEHOLDER = re.compile(r"\{(?::0(\d))?\}")
_ALTERNATIVES = (("crop", "window"), ("width", "zoom", "print"), ("panels", "sheet", "filmstrip"))
"""Keys of a figure of which only one may be given."""


def list_panels(scene: Scene) -> tuple[Panel, ...]:
    """The panels that a figure asks for, as a list, a sheet or a filmstrip."""
    figure = scene.figure
    if len(ways := [key for key in ("panels", "sheet", "filmstrip") if getattr(figure, key)]) > 1:
        raise InputError(f"give one of {' and '.join(ways)}, not several")
    if figure.sheet:
        with error_context("sheet"):
            values = values_of(figure.sheet)
            pairs = zip(_sheet_labels(figure.sheet.labels, values), values, strict=True)
        return tuple(Panel(label, set={figure.sheet.key: value}) for label, value in pairs)
    if figure.filmstrip:
        every, log = figure.filmstrip.every, [plain(command) for command in scene.commands]
        logs = ([*log, {"step": i * every}] for i in range(figure.filmstrip.frames))
        return tuple(Panel(figure.filmstrip.label, set={"commands": longer}) for longer in logs)
    return figure.panels


def _sheet_labels(labels: str | tuple[str, ...], values: list[Any]) -> Sequence[str]:
    if isinstance(labels, str):
        return [_in_template(labels, label_of(value)) for value in values]
    if len(labels) != len(values):
        raise InputError(f"labels: there are {len(labels)}, for {len(values)} values")
    return labels


def _text(value: object) -> str:
    return json.dumps(value, default=str)


def label_of(value: object) -> str:
    """A varied value as a label shows it."""
    return value if isinstance(value, str) else _text(value)


def values_of(vary: Vary) -> list[Any]:
    """The values that a key takes, with its range listed and its template applied."""
    if (vary.values is None) == (vary.range is None):
        raise InputError("give either values or range")
    if vary.range and not 0 <= vary.range[1] - vary.range[0] < MAX_PANELS:
        raise InputError(f"range must rise, and give at most {MAX_PANELS} values")
    if vary.template is not None and not _PLACEHOLDER.search(vary.template):
        raise InputError("template needs {} where each value goes")
    values = list(range(vary.range[0], vary.range[1] + 1) if vary.range else vary.values or ())
    return [_in_template(vary.template, value) for value in values] if vary.template else values


def _in_template(template: str, value: object) -> str:
    return _PLACEHOLDER.sub(lambda match: str(value).zfill(int(match[1] or 0)), template)


def _outer_keys(figure: Figure) -> list[str]:
    return [key for key in figure.__struct_fields__ if key not in figure.panel_keys]


def as_panel(scene: Scene) -> Scene:
    """The scene without its title and claims, and without the keys of the whole figure."""
    figure = cleared(scene.figure, *_outer_keys(scene.figure))
    return replace(cleared(scene, *METADATA), figure=figure)


def inherit_style(scene: Scene, around: Figure) -> Scene:
    """A panel's scene, with the panel keys that the figure around it sets."""
    given = plain(around).keys() & scene.figure.panel_keys
    return scene.with_figure(**{key: getattr(around, key) for key in given})


def outer_changes(before: Scene, after: Scene) -> list[str]:
    """The keys that differ between two scenes, among those that `as_panel` drops."""
    old, new = plain(before), plain(after)
    old_figure, new_figure = old.get("figure", {}), new.get("figure", {})
    keys = [key for key in METADATA if old.get(key) != new.get(key)]
    outer = _outer_keys(before.figure)
    return keys + [f"figure.{key}" for key in outer if old_figure.get(key) != new_figure.get(key)]


def restyle(scene: Scene, keys: Mapping[str, Any]) -> Scene:
    """A normalised scene with these keys set in its figure, and the panel keys in each panel too.

    Setting one of `_ALTERNATIVES` clears the others. The result has to be normalised again.
    """
    replaced = {key for group in _ALTERNATIVES if keys.keys() & group for key in group}
    figure = {key: value for key, value in plain(scene.figure).items() if key not in replaced}
    style = {key: keys[key] for key in scene.figure.panel_keys if key in keys}
    for panel in figure.get("panels", ()):
        panel["scene"].setdefault("figure", {}).update(style)
    return parsing.from_data(plain(scene) | {"figure": {**figure, **keys}})


def set_keys(scene: Scene, changes: Mapping[str, Any]) -> Scene:
    """The scene with these keys set. Each is a path, such as automata.0.rule.

    A scene with no commands is lent an empty one, so that commands.0.step can always be set.
    """
    data = {"commands": [{}], **json.loads(_text(plain(scene)))}
    for path, value in _paths(changes):
        parts = _parts(path, scene)
        if len(parts) > MAX_DEPTH:
            raise InputError(f"{path[:80]}: a key has at most {MAX_DEPTH} parts")
        parent = data
        for depth, part in enumerate(parts, 1):
            key: Any = part
            if isinstance(parent, list):
                if part not in map(str, range(len(parent))):
                    advice = f"a number from 0 to {len(parent) - 1} comes next"
                    raise InputError(f"{path}: {parts[depth - 2]} is a list, so {advice}")
                key = int(part)
            elif not isinstance(parent, dict):
                raise InputError(f"{path}: {parts[depth - 2]} has no keys in it")
            if depth == len(parts):
                parent[key] = value
            else:
                parent = parent[key] if isinstance(parent, list) else parent.setdefault(key, {})
    return parsing.from_data(data | {"commands": []} if data["commands"] == [{}] else data)


def _parts(path: str, scene: Scene) -> list[str]:
    """The parts of a key's path. Names inside a source's table, such as parameters, keep case."""
    written = re.findall(r"[^.\[\]\s]+", path) or [path]
    parts = [part.lower() for part in written]
    if scene.parameter_path and parts[0] not in scene.__struct_fields__:
        return [*scene.parameter_path, *written]
    keeps_case = parts[0] in registry.names() and parts[0] not in (registry.DEFAULT, registry.SWEEP)
    return parts[:2] + written[2:] if keeps_case else parts


def _paths(changes: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Yield (path, value) for each change.

    TOML reads a.b = 1 as a table in a table, which is flattened here. A quoted key with a dot in it
    is a path already, and may replace a whole table.
    """
    for key, value in changes.items():
        if isinstance(value, dict) and "." not in key:
            yield from _paths(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value
