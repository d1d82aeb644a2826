"""Vendor locks: the SHA-256 of each file of a model, so that two parties run the same bytes."""

from collections.abc import Iterator
from pathlib import Path
from typing import Literal

import msgspec

from samebits.base import files
from samebits.base.errors import InputError, MismatchError
from samebits.models.discovery import Library
from samebits.models.normalise import model_name
from samebits.scenes import parsing

FOLDER = "pins/models"


class Lock(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    format: Literal[1]
    model: str
    files: dict[str, str]


def write(library: Library, name: str) -> Path:
    import tomli_w

    assert library.root is not None
    code = library.code(model_name(name))
    path = library.root / FOLDER / f"{code.name.replace(':', '.')}.toml"
    files.write(path, tomli_w.dumps(msgspec.to_builtins(Lock(1, code.name, code.hashes))).encode())
    return path


def faults(library: Library) -> Iterator[str]:
    """A sentence for each file that is not as its lock says."""
    assert library.root is not None
    for path in sorted((library.root / FOLDER).glob("[!.]*.toml")):
        try:
            lock = msgspec.convert(parsing.decoded(files.read(path), json=False), Lock)
            code = library.code(model_name(lock.model))
        except (InputError, msgspec.ValidationError) as error:
            yield f"{FOLDER}/{path.name} cannot be checked, so mend it or delete it: {error}"
            continue
        for file in sorted({*lock.files, *code.hashes}):
            was, now = lock.files.get(file, "").strip().lower(), code.hashes.get(file)
            if was != now:
                how = "is gone" if not now else "has changed" if was else "is new"
                yield (
                    f"{code.shown(file)} {how} since it was locked. "
                    f"If that is meant, run: samebits pins lock {lock.model}"
                )


def insist(library: Library) -> None:
    if found := list(faults(library)):
        raise MismatchError("\n  ".join(["a model is not as its lock says", *found]))
