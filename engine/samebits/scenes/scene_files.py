"""Scenes from each kind of file, and back to JSON."""

import hashlib
import json
from collections.abc import Callable
from pathlib import Path

from msgspec.structs import replace

from samebits.automata.patterns import pattern_files
from samebits.automata.scene.automaton_keys import Automaton, Start
from samebits.automata.scene.claim_keys import Claims
from samebits.automata.scene.normalise.starts import read_pattern
from samebits.base import files
from samebits.base.errors import InputError, located, unknown
from samebits.models.normalise import all_used
from samebits.scenes import parsing
from samebits.scenes.key_types import FORMAT, plain
from samebits.scenes.keys import Panel, Scene, wordless
from samebits.scenes.resolve import resolve

STILL_KINDS = ("png", "svg")
PICTURE_KINDS = (*STILL_KINDS, "webp", "gif", "apng")
_ENDINGS = (".toml", ".json", *pattern_files.ENDINGS, *(f".{kind}" for kind in PICTURE_KINDS))


def is_picture(path: Path) -> bool:
    return path.suffix.lower()[1:] in PICTURE_KINDS


def read_scene(path: Path, shown: str = "", edit: Callable[[Scene], Scene] | None = None) -> Scene:
    """The resolved scene of a scene file, a pattern file, a picture, preset:ID or apgcode:CODE.

    Messages call the file `shown`, if that is given. `edit` changes the scene as it was written.
    """
    with located(shown or path):
        scene, folder = _written(path)
        return all_used(resolve(edit(scene) if edit else scene, folder))


def _written(path: Path) -> tuple[Scene, Path | None]:
    ending = path.suffix.lower()
    if (name := path.as_posix()).startswith("preset:"):
        return Scene(preset=name.removeprefix("preset:")), None
    if name.startswith("apgcode:"):
        return Scene(
            automata=(Automaton(start=Start(apgcode=name.removeprefix("apgcode:"))),)
        ), None
    if ending not in _ENDINGS:
        raise unknown("file ending", ending, _ENDINGS)
    if is_picture(path):
        return parsing.from_text(_carried(path), json=True), None
    if ending in pattern_files.ENDINGS:
        return _pattern_scene(path), None
    return parsing.from_text(files.read(path), ending == ".json"), path.parent


def _pattern_scene(path: Path) -> Scene:
    generation = read_pattern(path).generation
    scene = parsing.from_data({"generation": generation})
    try:
        return resolve(
            replace(scene, automata=(Automaton(start=Start(pattern=path.name)),)), path.parent
        )
    except InputError as error:  # a pattern file has no keys to point at
        raise InputError(str(error).partition(": ")[2]) from None


def _carried(path: Path) -> bytes:
    from samebits.drawing.encoders import raster, svg

    text: str = (svg if path.suffix.lower() == ".svg" else raster).carried_text(files.read(path))
    if not text.startswith('{"format":'):
        raise InputError(
            "this picture carries no scene: samebits did not write it, "
            "or another program has saved it since"
        )
    return text.encode()


def reseeded(scene: Scene, seed: int | None) -> Scene:
    """The scene under another seed, of which its claims and its record say nothing."""
    if seed is None or seed == scene.seed:
        return scene
    if any(own.seed != scene.seed for _, own in scene.panels):
        raise InputError("this figure's panels have seeds of their own, which one cannot replace")
    if scene.sweep:
        later = (reseeded(arm, arm.seed + seed - scene.seed) for arm in scene.sweep.arms)
        scene = replace(scene, sweep=replace(scene.sweep, arms=tuple(later)))
    panels = (Panel(label, reseeded(own, seed)) for label, own in scene.panels)
    figure = replace(scene.figure, panels=tuple(panels))
    return replace(scene, seed=seed, claims=Claims(), figure=figure, record=None)


def to_json(scene: Scene) -> str:
    """The scene as one line of ASCII, with its format's version."""
    return json.dumps({"format": FORMAT, **plain(scene)}, separators=(",", ":"))


def config_text(scene: Scene) -> str:
    """All in a resolved scene that can change its figure, as JSON in one spelling."""
    text = json.dumps(plain(wordless(scene)), sort_keys=True, separators=(",", ":"))
    return text.replace("'", r"\u0027")  # so that a pin can hold it between single quotes


def config_hash(scene: Scene) -> str:
    return hashlib.sha256(config_text(scene).encode()).hexdigest()
