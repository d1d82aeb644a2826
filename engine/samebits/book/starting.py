"""A new book."""

import json
from collections.abc import Iterator
from importlib.metadata import distribution
from pathlib import Path

from samebits import files
from samebits.installation import SHIPPED
from samebits.version import VERSION

STARTER = Path(__file__).with_name("starter")


def requirement() -> str:
    """What pip must be told to install this very samebits again, as PEP 610 records it."""
    origin = json.loads(distribution("samebits").read_text("direct_url.json") or "{}")
    if not origin:
        return f"samebits=={VERSION}"
    if vcs := origin.get("vcs_info"):
        return f"samebits @ {vcs['vcs']}+{origin['url']}@{vcs['commit_id']}"
    return f"samebits @ {origin['url']}"


def _contents() -> Iterator[tuple[str, bytes]]:
    for path in sorted(STARTER.rglob("*")):
        if path.is_file():
            # Under their real names, git would take these for samebits's own.
            yield path.relative_to(STARTER).as_posix().replace("dot-", "."), path.read_bytes()
    for path in (SHIPPED / "Snakefile", *sorted((SHIPPED / "profiles").rglob("*.yaml"))):
        yield path.relative_to(SHIPPED).as_posix(), path.read_bytes()
    yield "requirements.txt", f"{requirement()}\n".encode()


def start_book(folder: Path) -> Iterator[tuple[str, bool]]:
    """Write each file that is not there yet. Yields its name, and whether it was written."""
    for name, data in _contents():
        absent = not (folder / name).exists() and not (folder / name).is_symlink()
        if absent:
            files.write(folder / name, data)
        yield name, absent
