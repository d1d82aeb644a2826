"""The files that a scene names, whether or not they exist yet, for Snakemake to make first."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from samebits.automata.patterns import pattern_files
from samebits.base import files
from samebits.base.errors import InputError
from samebits.base.layout import MODELS
from samebits.book.book import Book
from samebits.models.keys import Vary
from samebits.scenes import panels, parsing
from samebits.scenes.scene_files import read_scene

_ENDINGS = (*pattern_files.ENDINGS, ".toml", ".json", ".rule")
_NOT_FILE_KEYS = ("title", "alt", "caption", "credit", "label", "parameters", "actions", "rle")
_LONGEST_NAME = 250


def named_files(book: Book, figure: str) -> list[str]:
    """Names, folders and globs, from the book's root."""
    paths, patterns = {book.scene_path(figure)}, []
    # Reading a scene stops at the first file that is missing, so its text is searched too.
    with suppress(InputError), files.noting(paths):
        scene = read_scene(book.scene_path(figure))
        patterns += [pattern for model in scene.models for pattern in model.inputs]
    scenes = [book.scene_path(figure)]
    for path in scenes:
        with suppress(InputError):
            keys = parsing.decoded(files.read(path), path.suffix.lower() == ".json")
            for key, text in _texts(keys, ""):
                named = Path(os.path.normpath(path.parent / text))
                if key in ("model", "name") and ":" in text:
                    patterns.append(MODELS)
                elif key == "rule" and not text.lower().endswith(".rule"):
                    paths.add(Path(f"{named}.rule"))
                elif key != "inputs" and text.lower().endswith(_ENDINGS):
                    paths.add(named)
                    scenes += [named] * (key == "scene" and named not in scenes)
    named_paths = (Path(os.path.relpath(path, book.root)).as_posix() for path in paths)
    return [*sorted(named_paths), *dict.fromkeys(patterns)]


def _texts(value: Any, key: str) -> Iterator[tuple[str, str]]:
    """Each text that could name a file, with the last part of its key."""
    if isinstance(value, str):
        if value.isprintable() and 0 < len(value) < _LONGEST_NAME:
            yield key, value
    elif isinstance(value, list):
        for item in value:
            yield from _texts(item, key)
    elif isinstance(value, dict) and isinstance(value.get("key"), str):
        varied = parsing.converted(value, Vary)
        yield from _texts({varied.key: panels.values_of(varied)} if varied.key != "key" else {}, "")
    elif isinstance(value, dict):
        for name, item in value.items():
            if (last := name.rpartition(".")[2].strip().lower()) not in _NOT_FILE_KEYS:
                yield from _texts(item, last)
