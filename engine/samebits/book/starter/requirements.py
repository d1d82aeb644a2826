"""The text of a requirements file that installs this samebits again, with the same libraries."""

import json
import re
from importlib.metadata import PackageNotFoundError, distribution

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

_EXAMPLE = "samebits @ git+https://HOST/PATH@COMMIT"
_PLATFORM_MARKER = re.compile("platform_(system|machine)|sys_platform|os_name")


def samebits_line() -> str | None:
    """The line that names where samebits came from (see PEP 610), or None if that is unknown.

    A name with only a version would install whatever an index has under that name.
    """
    origin = json.loads(distribution("samebits").read_text("direct_url.json") or "{}")
    if not (url := origin.get("url")):
        return None
    if vcs := origin.get("vcs_info"):
        # The pip of Python 3.11 refuses an address such as git+file:///a, which has no host.
        url = f"{vcs['vcs']}+{url.replace('file:///', 'file://localhost/')}@{vcs['commit_id']}"
    folder = origin.get("subdirectory")
    return f"samebits @ {url}" + (f"#subdirectory={folder}" if folder else "")


def locked_lines() -> list[str]:
    """A line with the installed version of each library that samebits needs, directly or not.

    One that is needed only on some platforms keeps that condition, and so do those that it needs.
    """
    conditions: dict[str, set[str]] = {}
    waiting = [("samebits", "", frozenset[str]())]
    for name, extra, markers in waiting:
        for needed in map(Requirement, distribution(name).requires or ()):
            if needed.marker and not needed.marker.evaluate({"extra": extra}):
                continue
            if not _is_installed(key := canonicalize_name(needed.name)):
                continue
            marker = str(needed.marker)
            is_condition = _PLATFORM_MARKER.search(marker) and "extra" not in marker
            inner = markers | {f"({marker})"} if is_condition else markers
            conditions.setdefault(key, set()).add(" and ".join(sorted(inner)))
            waiting += (
                step for each in ("", *needed.extras) if (step := (key, each, inner)) not in waiting
            )
    return [
        f"{name}=={distribution(name).version}"
        + ("" if "" in found else f" ; {' or '.join(sorted(found))}")
        for name, found in sorted(conditions.items())
    ]


def _is_installed(name: str) -> bool:
    try:
        return bool(distribution(name))
    except PackageNotFoundError:
        return False


def requirements_text() -> str:
    """The whole file."""
    first = samebits_line() or f"# Say where to get samebits, in a line such as: {_EXAMPLE}"
    heading = "# The versions with which this book was started."
    return "\n".join([first, "", heading, *locked_lines(), ""])
