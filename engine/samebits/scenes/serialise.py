"""A normalised scene as JSON, and its config hash."""

import hashlib
import json
from typing import Any

from samebits.base.errors import InputError
from samebits.base.installation import digest
from samebits.scenes.key_types import FORMAT, plain
from samebits.scenes.keys import Record, Scene


def to_json(scene: Scene, record: Record) -> str:
    """The scene and what it reached as one line of ASCII, with the format's version first."""
    keys = {"format": FORMAT, **plain(scene), "record": plain(record)}
    return json.dumps(keys, separators=(",", ":"))


def config_text(scene: Scene) -> str:
    """All the keys that can change a scene's figure, as JSON with sorted keys."""
    text = json.dumps(plain(scene.without_metadata()), sort_keys=True, separators=(",", ":"))
    return text.replace("'", r"\u0027")  # so that a pin can hold it between single quotes


def config_hash(scene: Scene) -> str:
    """The SHA-256 of `config_text`."""
    return hashlib.sha256(config_text(scene).encode()).hexdigest()


def ordered_digest(scene: Scene) -> str:
    """A digest for cache keys. Unlike the config hash it covers the order of a table's keys."""
    return digest(json.dumps(plain(scene.without_metadata())))


def sorted_json(value: Any) -> str:
    """A user's value as JSON. Keys are sorted, as the config hash ignores their order."""
    try:
        return json.dumps(value, sort_keys=True, allow_nan=False, separators=(",", ":"))
    except TypeError, ValueError, RecursionError:
        valid = "finite numbers, text, true and false, and lists and tables of them"
        raise InputError(f"valid values are {valid}") from None
