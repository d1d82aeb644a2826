"""Finding the .rule file that a scene or a pattern names."""

import os
from pathlib import Path

from samebits.automata.rules import registry
from samebits.automata.rules.family import Family, Rule
from samebits.automata.rules.golly_files import is_rule_file
from samebits.base import files
from samebits.base.errors import InputError, error_context
from samebits.scenes.key_types import NO_FILES

_ENDING = ".rule"
_LONGEST_NAME = 200
_IN_LIBRARY = "in a folder that SAMEBITS_RULES lists"


def _library_folders(local: list[Path]) -> list[Path]:
    """The folder Rules that Golly keeps beside Patterns, and the folders in SAMEBITS_RULES.

    A made-up child "_" is added to each folder, so that its `parents` include the folder itself.
    """
    above = (parent for folder in local for parent in (folder / "_").absolute().parents)
    listed = [Path(part) for part in os.environ.get("SAMEBITS_RULES", "").split(os.pathsep) if part]
    return [*(parent.parent / "Rules" for parent in above if parent.name == "Patterns"), *listed]


def _find(name: str, folders: list[Path]) -> Path | None:
    """Find the file with exactly that name, or else one whose name differs only in case."""
    if len(name) > _LONGEST_NAME or not name.isprintable():
        return None
    wanted = [folder / name for folder in folders]
    nearby = (path for exact in wanted for path in sorted(exact.parent.glob(f"*{_ENDING}")))
    alike = (path for path in nearby if path.name.lower() == Path(name).name.lower())
    return next(filter(Path.is_file, wanted), None) or next(alike, None)


def _read(path: Path) -> tuple[Family, Rule]:
    with error_context(path.name):
        # Only comments may hold more than ASCII, and old ones come in many encodings.
        text = files.read(path).decode("utf-8-sig", errors="replace")
        if not is_rule_file(text):
            raise InputError("a rule file starts with @RULE and its name")
        return registry.parse(text)


def find_rule(text: str, local: list[Path], as_golly: bool = False) -> tuple[Family, Rule]:
    """Parse a rule that samebits knows, or else read its file from `local` or a library.

    If the list of folders `local` is empty, no file is read. To Golly every name is a file's, so
    `as_golly` prefers a local file to a name that samebits knows, and any file to a rule that Golly
    lacks.
    """
    name, folders = text.strip(), local and local + _library_folders(local)
    if name.lower().endswith(_ENDING) and not is_rule_file(text):
        if not local:
            raise InputError(NO_FILES)
        if path := _find(name, folders):
            return _read(path)
        raise InputError(f"there is no {name[:80]} beside the scene, or {_IN_LIBRARY}")
    try:
        family, rule = registry.parse(text)
    except InputError as error:
        if path := _find(name + _ENDING, folders):
            return _read(path)
        if as_golly or str(error).startswith("unknown rule"):
            advice = f"A .rule file must lie beside the file that names it, or {_IN_LIBRARY}"
            raise InputError(f"{error}. {advice}") from None
        raise
    if as_golly and (registry.is_name(name) or not rule.golly):
        path = _find(name + _ENDING, local if rule.golly else folders)
        return _read(path) if path else (family, rule)
    return family, rule
