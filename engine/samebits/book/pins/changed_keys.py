"""Which keys of a scene have changed since it was pinned, as its author wrote them.

A pin holds the normalised scene, with its panels, arms, presets and files written out, and with the
defaults of samebits.toml. If the old scene file is at hand, the two files are compared. Otherwise
the normalised scenes are, and each difference is traced to a key that is written today.
"""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from os.path import relpath
from pathlib import Path
from typing import Any

from samebits.base import files, layout
from samebits.base.errors import InputError
from samebits.book.pins.pin import Pin
from samebits.scenes.keys import METADATA
from samebits.scenes.reading import parsing
from samebits.scenes.reading.scene_files import read_scene
from samebits.scenes.serialise import config_hash

type Leaves = dict[str, str]
"""The JSON text of each innermost value, by its path."""

_LONGEST_VALUE = 30
_DEFAULT = "its default"
_INNER_SCENE = re.compile(r"^(?:figure\.panels\[\d+\]\.scene|sweep\.arms\[\d+\])\.")
_UNPINNED = re.compile(
    rf"(?:{'|'.join(METADATA)}|figure\.(?:alt|caption|credit))(?:$|[.\[])", re.IGNORECASE
)
_SHORTHANDS = ("figure.filmstrip", "figure.sheet", "figure.panels", "sweep")
"""The keys from which panels and arms are made."""


def changed_keys(pinned: Pin, now: Pin, path: Path | None, old_path: Path | None) -> list[str]:
    """Describe each change to the scene in `path`. `old_path` may be the file that was pinned."""
    old, new = (_parse(pin.scene.encode(), json=True) for pin in (pinned, now))
    keys = _differing(old, new)
    if path is None:
        return [_describe(key, old.get(key), new.get(key)) for key in keys]
    if old_path and (found := _compare_files(pinned, old_path, path, keys)):
        return found
    written, style = _written(path), _written(_style_path(path))
    clauses, derived = list[str](), list[str]()
    for key in keys:
        plain = _INNER_SCENE.sub("", key)
        shown = key if _covers(written, key) else plain
        clause = _describe(shown, old.get(key), new.get(key))
        if _covers(written, shown):
            is_shared = shown == key or shown in keys
            (clauses if is_shared else derived).append(clause)
        elif _covers(style, shown):
            clauses.append(f"{clause}, in {layout.STYLE}")
        elif key == plain and key not in new:
            clauses.append(clause)
    shorthands = [name for name in _SHORTHANDS if _covers(written, name)]
    return list(dict.fromkeys(clauses or shorthands or derived)) or ["in what its keys stand for"]


def _compare_files(pinned: Pin, old_path: Path, path: Path, keys: list[str]) -> list[str]:
    """Describe the changes between two scene files, unless the first is not the pinned one."""
    named: set[Path] = set()
    try:
        with files.record_reads(named):
            if config_hash(read_scene(old_path)) != pinned.config:
                return []
    except InputError:
        return []
    old, new = _written(old_path), _written(path)
    clauses = [_describe(key, old.get(key), new.get(key)) for key in _differing(old, new)]
    old_style, style = (_written(_style_path(each)) for each in (old_path, path))
    taken = {_INNER_SCENE.sub("", key): "" for key in keys}
    clauses += (
        f"{_describe(key, old_style.get(key), style.get(key))}, in {layout.STYLE}"
        for key in _differing(old_style, style)
        if _covers(taken, key) and not _covers(old | new, key)
    )
    for file in sorted(named - {old_path, _style_path(old_path)}):
        today = path.parent / (name := relpath(file, old_path.parent))
        if today.is_file() and today.read_bytes() != file.read_bytes():
            clauses.append(f"the file {Path(name).as_posix()}")
    return clauses


def _style_path(scene_path: Path) -> Path:
    return (layout.book_of(scene_path) or scene_path.parent) / layout.STYLE


def _written(path: Path) -> Leaves:
    """The keys in a TOML file, but for those that no pin holds. Empty if it cannot be read."""
    with suppress(InputError):
        leaves = _parse(files.read(path), json=False)
        return {key: value for key, value in leaves.items() if not _UNPINNED.match(key)}
    return {}


def _parse(data: bytes, json: bool) -> Leaves:
    try:
        return dict(_leaves(parsing.decoded(data, json), ""))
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
        yield path, json.dumps(value, default=str, ensure_ascii=False)


def _differing(old: Leaves, new: Leaves) -> list[str]:
    """The keys whose values differ. An empty table is the same as one that is left out."""
    return [key for key in old | new if old.get(key, "{}") != new.get(key, "{}")]


def _covers(written: Leaves, key: str) -> bool:
    """Whether a key, or one inside it, is written. A pattern may be written as its file."""
    key = parsing.respell_key(key.removesuffix(".rle"))
    names = map(parsing.respell_key, written)
    return any(name == key or name.startswith((f"{key}.", f"{key}[")) for name in names)


def _describe(key: str, was: str | None, now: str | None) -> str:
    if key.endswith(".rle"):
        return f"the pattern of {key.removesuffix('.rle')}"
    was, now = was or _DEFAULT, now or _DEFAULT
    return f"{key} from {was} to {now}" if max(len(was), len(now)) <= _LONGEST_VALUE else key
