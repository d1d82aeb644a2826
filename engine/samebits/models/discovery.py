"""Finding the files of the models that scenes name. Nothing here runs them."""

import ast
import hashlib
import os
from collections.abc import Collection, Container, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cache
from importlib import metadata, util
from pathlib import Path

from samebits.base import files, installation
from samebits.base.errors import InputError, error_context, suggest
from samebits.base.layout import MODELS
from samebits.scenes.context import Code, fingerprint

GROUP = "samebits.models"


def read_code(name: str, root: Path, with_data: bool) -> Code:
    """The files of "file:Class" in the models/ folder under `root`, or of an entry point."""
    with error_context("model"):
        return _in_book(name, root, with_data) if ":" in name else _installed(name, with_data)


def _in_book(name: str, root: Path, with_data: bool) -> Code:
    folder, module = root.resolve() / MODELS, name.partition(":")[0].partition(".")[0]
    places = {
        path.stem: path
        for path in sorted(folder.glob("[!.]*"), reverse=True)
        if path.suffix == ".py" or (path / "__init__.py").is_file()
    }
    if module not in places:
        raise InputError(
            f"there is no {MODELS}/{module}.py in this book or folder."
            f"{suggest(module, places)} Valid: {', '.join(sorted(places)) or 'none'}"
        )
    modules = {stem: _texts(place) for stem, place in places.items()}
    needed = [module]
    for stem in needed:
        needed += sorted(_imported(modules[stem], places) - set(needed))
    texts = {file: text for stem in needed for file, text in modules[stem].items()}
    beside = [
        p for p in folder.glob("[!._]*[!~]") if p.suffix != ".py" and p not in places.values()
    ]
    data = _data([*map(places.__getitem__, needed), *beside], texts) if with_data else None
    every_text = (text for each in modules.values() for text in each.values())
    folder_key = installation.digest(module, *modules, *every_text, fingerprint(data or {}))
    return Code(name, name, str(folder), texts, data, folder_key)


@cache  # an installed module is imported once, whatever then happens to its files
def _installed(name: str, with_data: bool) -> Code:
    points = metadata.entry_points(group=GROUP)
    if name not in points.names:
        raise InputError(
            f"no model {name!r} is installed.{suggest(name, points.names)} Valid: "
            + ", ".join([*sorted(points.names), f'"file:Class" for {MODELS}/file.py'])
        )
    if (place := _place(points[name].module.partition(".")[0])) is None:
        raise InputError(f"the package of the entry point {name!r} cannot be found")
    texts = _texts(place)
    data = _data([place], texts) if with_data else None
    target = f"{points[name].module}:{points[name].attr}"
    return Code(name, target, str(place.parent), texts, data, "")


def _place(module: str) -> Path | None:
    spec = util.find_spec(module)
    found = spec and next(iter(spec.submodule_search_locations or ()), spec.origin)
    return Path(found) if found else None


def _paths(place: Path) -> Iterator[Path]:
    if place.is_file():
        yield place
    for folder, folders, names in os.walk(place, followlinks=True):
        folders[:] = [name for name in folders if name[0] != "." and name != "__pycache__"]
        yield from (Path(folder, name) for name in names if name[0] != "." and name[-1] != "~")


def _contents(path: Path, name: str) -> bytes:
    with error_context(name):
        data = files.read(path)
    if path.suffix == ".py":  # Python reads both spellings alike
        return data.removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n")
    return data


def _named(place: Path) -> dict[str, Path]:
    return {path.relative_to(place.parent).as_posix(): path for path in sorted(_paths(place))}


def _texts(place: Path) -> dict[str, bytes]:
    return {name: _contents(p, name) for name, p in _named(place).items() if p.suffix == ".py"}


def _data(places: Iterable[Path], texts: Container[str]) -> dict[str, str]:
    others = (pair for place in places for pair in _named(place).items() if pair[0] not in texts)
    return {name: hashlib.sha256(_contents(path, name)).hexdigest() for name, path in others}


def is_installed(module: str) -> bool:
    """Whether Python finds a module or package of this name outside models/."""
    try:
        spec = util.find_spec(module)
    except ValueError:  # it is loaded, and was made by hand
        return True
    return bool(spec and spec.origin and not spec.name.startswith(f"{MODELS}_"))


def _imported(texts: Mapping[str, bytes], modules: Collection[str]) -> set[str]:
    """The modules of models/ that import statements name. A lock covers these."""
    found: set[str] = set()
    for file, text in texts.items():
        if not any(os.fsencode(m) in text for m in modules if f"{m}.py" != file):
            continue  # parsing is slow
        with suppress(SyntaxError, ValueError, RecursionError):  # loading it will say so
            for node in ast.walk(ast.parse(text)):
                for name in _dotted_names(node, file.count("/") + 1):
                    top, _, rest = name.partition(".")
                    if top == MODELS:
                        found.add(rest.partition(".")[0])
                    elif top in modules and not is_installed(top):
                        found.add(top)
    return found.intersection(modules)


def _dotted_names(node: ast.AST, depth: int) -> list[str]:
    if isinstance(node, ast.Import):
        return [alias.name for alias in node.names]
    if isinstance(node, ast.ImportFrom) and node.level in (0, depth):
        start = [MODELS] * bool(node.level) + [node.module or ""] * bool(node.module)
        return [".".join([*start, alias.name]) for alias in node.names]
    return []
