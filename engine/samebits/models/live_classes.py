"""Models that are given as a class, as in a notebook's cell, and not by the name of a file.

A scene holds only text, so each such class gets a name that is valid in this process. A cell that
is run again makes a new class, which gets a new name, and older worlds keep the old one.
"""

import inspect
import re
import uuid
from collections.abc import Iterable

from samebits.base.errors import InputError
from samebits.base.layout import MODELS
from samebits.scenes.context import Code

_PREFIX = "__live__."
_CLASSES: dict[str, type] = {}


def register(model: type) -> str:
    """Keep a class, and return the name by which a scene can refer to it."""
    name = next((name for name, known in _CLASSES.items() if known is model), None)
    if name is None:
        class_name = re.sub(r"\W", "_", model.__name__)[:60]
        _CLASSES[name := f"{_PREFIX}{uuid.uuid4().hex[:8]}:{class_name}"] = model
    return name


def is_live(name: str) -> bool:
    """Whether a model's name is one that `register` gives, in this process or another."""
    return name.startswith(_PREFIX)


def class_named(name: str) -> type:
    """The class that was registered under a name."""
    if name not in _CLASSES:
        require_files([name], "Using it in another process")
    return _CLASSES[name]


def read_code(name: str) -> Code:
    """A `Code` without files. Its paths are those that tracebacks give for the class's methods."""
    methods = inspect.getmembers(class_named(name), inspect.isfunction)
    paths = sorted({method.__code__.co_filename for _, method in methods})
    return Code(name, name, "", {}, None, "", tuple(paths))


def require_files(names: Iterable[str], purpose: str) -> None:
    """Refuse if any of these models has no file. `purpose` is as "Saving a scene"."""
    for name in filter(is_live, names):
        class_name = name.partition(":")[2]
        raise InputError(
            f"the model {class_name} was given as a class. {purpose} needs a file: put the class "
            f'in {MODELS}/{class_name.lower()}.py, and name it "{class_name.lower()}:{class_name}"'
        )
