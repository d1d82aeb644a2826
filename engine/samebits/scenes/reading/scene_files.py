"""Reading a normalised scene from a scene file, a picture, or a file that a source can read."""

from collections.abc import Callable
from contextvars import ContextVar
from pathlib import Path
from typing import Any, NamedTuple

from msgspec.structs import replace

from samebits.base import files
from samebits.base.errors import InputError, error_context, unknown_name
from samebits.scenes import registry
from samebits.scenes.figure_keys import Panel
from samebits.scenes.formats import PICTURES, kind_of
from samebits.scenes.key_types import cleared
from samebits.scenes.keys import Record, Scene
from samebits.scenes.reading import book_style, foreign_files, parsing
from samebits.scenes.reading.normalise import normalise
lazy from samebits.drawing.encoders import reading

Edit = Callable[[Scene], Scene]
BEING_READ: ContextVar[Path | None] = ContextVar("being read", default=None)
"""The scene file that is being normalised, which decides whose code its functions are."""


class SceneFile(NamedTuple):
    """A normalised scene, and what it reached if samebits saved the file."""

    scene: Scene
    record: Record | None = None

    def with_seed(self, seed: int | None) -> SceneFile:
        """The scene under another seed, without its claims and record. None keeps the seed."""
        return self if seed in (None, self.scene.seed) else SceneFile(_reseed(self.scene, seed))


def read(path: Path, display_name: str = "", edit: Edit | None = None) -> SceneFile:
    """Read a scene file, a picture, or a source's input such as a pattern file or preset:ID.

    `edit` may change the scene as it was written, after which the record no longer applies.
    """
    with error_context(display_name or path):
        kind = kind_of(path)
        if kind in PICTURES:
            return from_keys(parsing.decoded(_carried_scene(path), json=True), None, edit)
        if kind in ("toml", "json"):
            with BEING_READ.set(path):
                return _read_text(path, edit)
        for source in registry.installed():
            if scene := source.read_file(path):
                return _load(scene, None, None, edit)
        foreign_files.refuse_ending(path.suffix.lower())
        others = (ending for source in registry.installed() for ending in source.file_endings)
        valid = ".toml", ".json", *others, *(f".{ending}" for ending in PICTURES)
        raise unknown_name("file ending", path.suffix.lower(), valid)


def _read_text(path: Path, edit: Edit | None) -> SceneFile:
    """Read TOML or JSON. A book's scene takes its style, unless it was saved with a record."""
    keys = parsing.decoded(files.read(path), kind_of(path) == "json")
    foreign_files.refuse_keys(keys)
    is_saved = isinstance(keys, dict) and "record" in keys
    if is_saved or not (style := book_style.style_for(path)):
        return from_keys(keys, path.parent, edit)

    def restyle(scene: Scene) -> Scene:
        return style.apply(edit(scene) if edit else scene, keys, path.parent)

    return from_keys(style.complete_print(keys), path.parent, restyle)


def read_scene(path: Path, display_name: str = "") -> Scene:
    """The normalised scene of a file, without its record."""
    return read(path, display_name).scene


def from_keys(keys: Any, folder: Path | None, edit: Edit | None = None) -> SceneFile:
    """Read a normalised scene from dicts and lists. With no `folder`, they may name no file."""
    return _load(*parsing.with_record(keys), folder, edit)


def _load(scene: Scene, record: Record | None, folder: Path | None, edit: Edit | None) -> SceneFile:
    """Edit and normalise a parsed scene. One with no record is checked as a user's writing."""
    if record:
        source = registry.table_source(scene)
        scene = source.upgrade_saved(scene, record.content or {}, record.version)
    if edit and (edited := edit(scene)) is not scene:
        scene, record = edited, None
    scene = normalise(scene, folder)
    if record is None:
        registry.table_source(scene).check_unsaved(scene)
    return SceneFile(scene, record)


def _carried_scene(path: Path) -> bytes:
    text = reading.extract_text(kind_of(path), files.read(path))
    if not text.startswith('{"format":'):
        raise InputError(
            "this picture carries no scene: samebits did not write it, "
            "or another program has saved it since"
        )
    return text.encode()


def _reseed(scene: Scene, seed: Any) -> Scene:
    """Give a scene and its panels a new seed, and move the seeds of a sweep's arms by as much."""
    if seed == scene.seed:
        return scene
    if any(panel.seed != scene.seed for _, panel in scene.panels):
        raise InputError("this figure's panels have seeds of their own, which one cannot replace")
    if scene.sweep:
        arms = (_reseed(arm, arm.seed + seed - scene.seed) for arm in scene.sweep.arms)
        scene = replace(scene, sweep=replace(scene.sweep, arms=tuple(arms)))
    panels = tuple(Panel(label, _reseed(panel, seed)) for label, panel in scene.panels)
    return replace(cleared(scene, "claims"), seed=seed).with_figure(panels=panels)
