"""Scenes for inputs that are not scene files: pattern files, preset:ID and apgcode:CODE."""

from pathlib import Path

from samebits.automata.patterns import pattern_files
from samebits.automata.scene.keys import AutomataScene
from samebits.base import files
from samebits.base.errors import InputError
from samebits.scenes.reading.normalise import normalise
from samebits.scenes.reading.parsing import converted


def scene_for(path: Path) -> AutomataScene | None:
    """A scene that names no file, or None if the path is none of these inputs."""
    scheme, _, name = path.as_posix().partition(":")
    if scheme == "preset":
        return AutomataScene(preset=name)
    if scheme == "apgcode":
        return converted({"automata": [{"start": {"apgcode": name}}]}, AutomataScene)
    if path.suffix.lower() not in pattern_files.SUFFIXES:
        return None
    generation = pattern_files.from_bytes(files.read(path)).generation
    keys = {"generation": generation, "automata": [{"start": {"pattern": path.name}}]}
    scene = converted(keys, AutomataScene)
    try:
        return normalise(scene, path.parent)
    except InputError as error:  # a pattern file has no keys to point at
        raise InputError(str(error).partition(": ")[2]) from None
