"""Turning what a script read into a short list of `inputs`, which lets it read all that."""

import glob
import os
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from samebits.programs.adopting.trial_run import Trial
from samebits.sandbox.trace import literal_prefix, matching_files
from samebits.scenes.content.feeds import PREFIX

_MOST_LISTED = 4
"""With more files than this of one ending in one folder, a glob may stand for them."""
_MOST_STEPS_UP = 2
"""A path further outside the book than this stays absolute."""


def list_inputs(trial: Trial, root: Path) -> list[str]:
    """The sorted entries of `inputs`. The files that the script wrote are left out."""
    read, entries = trial.files - trial.written, list[str]()
    left = set(read)

    def add(entry: str) -> None:
        entries.append(entry)
        left.difference_update(matching_files(entry, root))

    for pattern in sorted(trial.globs):
        if literal_prefix(pattern) in trial.folders or left & {*matching_files(pattern, root)}:
            add(pattern)
    for module in sorted(trial.modules):
        if not trial.modules.isdisjoint(map(str, PurePosixPath(module).parents)):
            continue  # its package is declared whole
        is_file = (root / f"{module}.py").is_file()
        add(_by_ending(f"{module}.py") if is_file else f"{glob.escape(module)}*")
    for folder in sorted(trial.folders, key=len):
        if not any(_lets_list(entry, folder) for entry in entries):
            for entry in _entries_for_listing(folder, read, trial.written):
                add(entry)
    groups = defaultdict[str, set[str]](set)
    for name in left:
        groups[_by_ending(name)].add(name)
    for pattern, names in groups.items():
        is_all = len(names) > _MOST_LISTED and names == {*matching_files(pattern, root)}
        entries += [pattern] if is_all else names
    folders = {entry for entry in entries if (root / entry).is_dir()}
    kept = (e for e in entries if folders.isdisjoint(map(str, PurePosixPath(e).parents)))
    return sorted({_near(entry, root) for entry in kept}) + [
        PREFIX + s for s in sorted(trial.scenes)
    ]


def _by_ending(name: str) -> str:
    """A glob for the files with the same folder and ending as this one."""
    path = PurePosixPath(glob.escape(name))
    return str(path.with_name(f"*{path.suffix}"))


def _lets_list(entry: str, folder: str) -> bool:
    """Whether an entry holds a folder, or is a glob for which that folder has to be listed."""
    path, pattern = PurePosixPath(folder), PurePosixPath(entry)
    if path.is_relative_to(pattern):
        return True
    if not path.is_relative_to(prefix := literal_prefix(entry)) or prefix == entry:
        return False
    above = (each for each in pattern.parents if each.is_relative_to(prefix))
    return folder == prefix or any(map(path.full_match, above))


def _entries_for_listing(folder: str, read: set[str], written: set[str]) -> Iterator[str]:
    """Yield the folder itself, unless it has files that change with each run or build.

    Then yield globs for what was read in it, since any glob lets its folder be listed.
    """
    if folder != "." and not any(PurePosixPath(name).is_relative_to(folder) for name in written):
        yield folder
        return
    inside = (name for name in read if str(PurePosixPath(name).parent) == folder)
    yield from sorted({*map(_by_ending, inside)}) or [_by_ending(f"{folder}/any.py")]


def _near(entry: str, root: Path) -> str:
    """An entry as a path from the root, if it is near enough to move with the book."""
    if Path(entry).is_absolute() and Path(entry).anchor == root.anchor:
        relative = Path(os.path.relpath(entry, root))
        if relative.parts.count("..") <= min(_MOST_STEPS_UP, len(root.parts) - 2):
            return relative.as_posix()
    return entry
