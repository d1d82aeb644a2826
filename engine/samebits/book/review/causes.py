"""Which of a figure's files, variables and libraries have changed since it was pinned.

A pin does not list them. They are found from git, and from the trace of the old render, which is
the list of what that run read.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from importlib import metadata
from pathlib import PurePath

from packaging.utils import canonicalize_name

from samebits.base import installation
from samebits.book.book import BookScene
from samebits.book.cache.frozen import is_of_book
from samebits.book.review.history import Kept, paths_read_by
from samebits.book.review.repository import Repository
from samebits.sandbox.permissions import SITE_FOLDERS
from samebits.sandbox.trace import Observation, Trace, describe_change, observe

_REQUIREMENT = re.compile(r"^([\w.-]+)(?:\[.*?\])? *== *([^\s;\\#]+)", re.MULTILINE)
_SAMEBITS_LINE = re.compile(r"^samebits *@ *(\S+)", re.MULTILINE)
_FILE_KINDS = ("file", "text", "status")
_MOST_SHOWN = 12
_installed_version = cache(metadata.version)


def find_causes(
    figure: BookScene, trace: Trace, old: Kept | None, repository: Repository, commit: str
) -> list[str]:
    """A clause for each thing that has changed. `trace` is today's, and `commit` may be empty."""
    found = list(_traced_changes(figure, old.trace) if old else ())
    libraries = []
    if commit:
        read = (o.subject for o in trace.observations if is_of_book(o) and o.kind in _FILE_KINDS)
        names = repository.changed_files(commit, [*paths_read_by(figure), *read])
        found += (describe_change("file", name) for name in names)
        libraries = list(_changed_libraries(repository, commit, trace))
    if old and old.key and old.key.libraries != figure.render_key.libraries and not libraries:
        libraries = [f"the version of Python or of {', '.join(installation.LIBRARIES)} changed"]
    if (more := len(found := list(dict.fromkeys(found))) - _MOST_SHOWN) > 0:
        found[_MOST_SHOWN:] = [f"and {more:,} more"]
    return found + libraries


def _traced_changes(figure: BookScene, old: Trace) -> Iterator[str]:
    """Describe what the old run read and is no longer as it saw it."""
    for seen in old.observations:
        libraries = _libraries_of(seen)
        is_known = libraries or is_of_book(seen)
        if is_known and observe(seen.kind, seen.subject, figure.book.root) != seen.value:
            yield from (f"the library {name} changed" for name in libraries)
            yield from () if libraries else [describe_change(seen.kind, seen.subject)]


@cache
def _distributions() -> dict[str, list[str]]:
    return dict(metadata.packages_distributions())


def _libraries_of(seen: Observation) -> list[str]:
    """The installed distributions to which a file that was read belongs."""
    parts = PurePath(seen.subject).parts if seen.kind == "file" else ()
    tops = [parts[i + 1] for i, part in enumerate(parts[:-1]) if part in SITE_FOLDERS]
    return _distributions().get(tops[-1].partition(".")[0], []) if tops else []


def _changed_libraries(repository: Repository, commit: str, trace: Trace) -> Iterator[str]:
    """Compare the versions in the old requirements files with those installed and in use."""
    imported = {name for seen in trace.observations for name in _libraries_of(seen)}
    used = set(map(canonicalize_name, (*installation.LIBRARIES, *imported, "samebits")))
    for file in (name for name in repository.top_files(commit) if name.startswith("requirements")):
        text = (repository.read(commit, file) or b"").decode("utf-8-sig", "replace")
        versions: dict[str, list[str]] = {}
        for name, version in _REQUIREMENT.findall(text):  # markers may give a name several lines
            versions.setdefault(canonicalize_name(name), []).append(version)
        for name in sorted(versions.keys() & used):
            with suppress(metadata.PackageNotFoundError):
                if (installed := _installed_version(name)) not in versions[name]:
                    was = " or ".join(versions[name])
                    yield f"the library {name} was {was} in {file}, and is {installed}"
        if (path := repository.root / file).is_file():
            today = path.read_text("utf-8-sig", "replace")
            if _SAMEBITS_LINE.findall(text) != _SAMEBITS_LINE.findall(today):
                yield f"the line for samebits in {file} changed"
