"""Telling the files of numbers that samebits wrote from a user's files of the same names."""

from pathlib import Path

KINDS = ("tex", "json")
NOTICE = "Written by samebits from pinned results. A build replaces this file."
"""How each file begins, but for the syntax around it."""
_BYTES_TO_READ = 100


def path_of(root: Path, kind: str) -> Path:
    """The file with this ending."""
    return root / "figures" / f"numbers.{kind}"


def written_kinds(root: Path) -> list[str]:
    """The endings of the files that samebits has written."""
    return [kind for kind in KINDS if _has_notice(path_of(root, kind))]


def free_kinds(root: Path) -> list[str]:
    """The endings under which the user has no file."""
    written = written_kinds(root)
    return [kind for kind in KINDS if kind in written or not path_of(root, kind).exists()]


def _has_notice(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            return NOTICE.encode() in file.read(_BYTES_TO_READ)
    except OSError:
        return False
