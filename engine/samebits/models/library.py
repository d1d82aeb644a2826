"""Finding the files of the models that scenes name. Nothing here runs them."""

import ast
import hashlib
import os
import sys
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from importlib import metadata, util
from pathlib import Path

import msgspec

from samebits import files, installation
from samebits.errors import InputError, located, suggestion

SCENES = "docs_scenes"
MODELS = "models"
GROUP = "samebits.models"
_IN_ENGINE_KEY = ("samebits", "numba", "numpy")


class Code(msgspec.Struct, frozen=True):
    """A model's files as they were when they were read. Their names start from `folder`."""

    name: str
    target: str
    """Its module and class, with a colon between."""
    folder: str
    hashes: dict[str, str]
    """The SHA-256 of each file."""
    texts: dict[str, bytes]
    """The Python files."""

    @property
    def installed(self) -> bool:
        return ":" not in self.name

    @property
    def source(self) -> str:
        """The SHA-256 of the lines that `sha256sum` would print for its files."""
        lines = (f"{digest}  {name}\n" for name, digest in sorted(self.hashes.items()))
        return hashlib.sha256(os.fsencode("".join(lines))).hexdigest()

    def shown(self, file: str) -> str:
        return file if self.installed else f"{MODELS}/{file}"

    def own(self, path: str) -> str | None:
        """How messages name a file, if it is one of these."""
        name = Path(path).as_posix().removeprefix(f"{Path(self.folder).as_posix()}/")
        return self.shown(name) if name in self.hashes else None

    def trees(self) -> Iterator[tuple[str, ast.Module]]:
        for file, text in self.texts.items():
            try:
                yield self.shown(file), ast.parse(text)
            except SyntaxError as error:
                raise InputError(f"{self.shown(file)}:{error.lineno}: {error.msg}") from None


class Library:
    """The models in a book's folder, and the installed ones. Each is read once.

    Without a root it has only the codes that it is given.
    """

    def __init__(self, root: Path | None, codes: Mapping[str, Code] | None = None) -> None:
        self.root, self._codes = root, dict(codes or {})

    @classmethod
    def for_file(cls, path: Path | None = None) -> "Library":
        """A book's scene has that book's models. Any other file could be a stranger's, so it gets
        those of the book that the current folder is in, or else those of that folder."""
        if path and path.suffix.lower() == ".toml":
            for folder in Path(os.path.abspath(path)).parents:  # noqa: PTH100 (links stay links)
                if folder.name == SCENES:
                    return cls(folder.parent)
        return cls(book_around(Path.cwd()) or Path.cwd())

    def code(self, name: str) -> Code:
        if name not in self._codes:
            if self.root is None:
                raise InputError(
                    f"the model {name!r} is not listed. Valid: {', '.join(self._codes) or 'none'}"
                )
            with located("model"):
                self._codes[name] = _own(name, self.root) if ":" in name else _installed(name)
        return self._codes[name]

    def codes(self, names: Iterable[str]) -> dict[str, Code]:
        return {name: self.code(name) for name in names}

    def key(self, names: Iterable[str]) -> str:
        """It changes with these models' files, and with the libraries that they import."""
        codes = self.codes(names).values()
        imported = sorted({name for code in codes for name in _imports(code)})
        return installation.digest(*(code.source for code in codes), *map(_edition, imported))


def book_around(folder: Path) -> Path | None:
    return next((root for root in (folder, *folder.parents) if (root / SCENES).is_dir()), None)


def _own(name: str, root: Path) -> Code:
    folder, module = root.absolute() / MODELS, name.partition(":")[0].partition(".")[0]
    places = {
        path.stem: path
        for path in sorted(folder.glob("[!._]*"), reverse=True)
        if path.suffix == ".py" or (path / "__init__.py").is_file()
    }
    if module not in places:
        raise InputError(
            f"there is no {MODELS}/{module}.py in this book or folder."
            f"{suggestion(module, places)} Valid: {', '.join(sorted(places)) or 'none'}"
        )
    data = [p for p in folder.glob("[!._]*[!~]") if p.suffix != ".py" and p not in places.values()]
    return _read(name, name, places[module], *data)


@cache  # an installed module is imported once, whatever then happens to its files
def _installed(name: str) -> Code:
    points = metadata.entry_points(group=GROUP)
    if name not in points.names:
        raise InputError(
            f"no model {name!r} is installed.{suggestion(name, points.names)} Valid: "
            + ", ".join([*sorted(points.names), f'"file:Class" for {MODELS}/file.py'])
        )
    if (place := _place(points[name].module.partition(".")[0])) is None:
        raise InputError(f"the package of the entry point {name!r} cannot be found")
    return _read(name, f"{points[name].module}:{points[name].attr}", place)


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


def _read(name: str, target: str, place: Path, *beside: Path) -> Code:
    hashes, texts = {}, {}
    for path in sorted(path for each in (place, *beside) for path in _paths(each)):
        with located(file := path.relative_to(place.parent).as_posix()):
            data = files.read(path)
        if path.suffix == ".py":  # Python reads both spellings alike
            data = texts[file] = data.removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n")
        hashes[file] = hashlib.sha256(data).hexdigest()
    return Code(name, target, str(place.parent), hashes, texts)


def _imports(code: Code) -> set[str]:
    names: set[str] = set()
    for node in (node for _, tree in code.trees() for node in ast.walk(tree)):
        if isinstance(node, ast.Import):
            names.update(alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            names.add(node.module)
    return {n.partition(".")[0] for n in names} - {*sys.stdlib_module_names, *_IN_ENGINE_KEY}


@cache
def _edition(module: str) -> str:
    """The version of an installed library, or else a key for its files."""
    if (place := _place(module)) is None:
        return "missing"
    if place.parent.name not in ("site-packages", "dist-packages"):
        return installation.files_digest(path for path in _paths(place) if path.suffix == ".py")
    return " ".join(map(metadata.version, _distributions().get(module, ())))


_distributions = cache(metadata.packages_distributions)
