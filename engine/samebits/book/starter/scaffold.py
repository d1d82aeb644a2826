"""A new book, or the missing parts of one in a project that exists."""

import json
import re
from collections.abc import Iterator
from importlib.metadata import distribution
from pathlib import Path

from samebits.base import files, layout
from samebits.base.installation import SHIPPED
from samebits.base.version import VERSION

STARTER = Path(__file__).with_name("template")
_SNAKEFILES = ("Snakefile", "snakefile", "workflow/Snakefile", "workflow/snakefile")
"""In the order in which Snakemake looks for them."""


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


def _text(path: Path) -> str:
    return path.read_text("utf-8-sig", errors="replace") if path.is_file() else ""


def _snakefile(folder: Path) -> Path | None:
    return next((folder / name for name in _SNAKEFILES if (folder / name).is_file()), None)


def _unwanted(folder: Path) -> set[str]:
    """How the names start of files that would hide the project's own, or change what it does."""
    starts = set()
    if (snakefile := _snakefile(folder)) and _text(snakefile) != _text(SHIPPED / "Snakefile"):
        starts |= {"Snakefile", "profiles/default/", ".github/"}
    starts |= {f"profiles/{path.name}/" for path in folder.glob("workflow/profiles/*")}
    starts |= {f"profiles/{path.parent.name}/" for path in folder.glob("profiles/*/*.yaml")}
    if config := layout.site_config(folder):
        starts |= {"mkdocs.yml", "docs/gallery.md", ".github/"}
        if re.search("^(docs_dir|nav|INHERIT) *:", _text(config), re.M):
            starts.add("docs/")
    if any(path.stem.lower() in ("index", "readme") for path in folder.glob("docs/*")):
        starts.add("docs/index.md")
    if any(path.stem.lower() == "readme" for path in folder.glob("*")):
        starts.add("README.md")
    if any(folder.glob(".github/workflows/*")):
        starts.add(".github/")
    if layout.scene_ids(folder):  # the examples and the pages that show them go together
        starts |= {f"{layout.SCENES}/", "pins/", "docs/index.md"}
    return starts


def start_book(folder: Path) -> Iterator[tuple[str, bool]]:
    """Write each file that is missing. Yields its name, and whether it was written or kept."""
    unwanted = tuple(_unwanted(folder))
    for name, data in _contents():
        if (folder / name).exists() or (folder / name).is_symlink():
            yield name, False
        elif not name.startswith(unwanted):
            files.write(folder / name, data)
            yield name, True


def lines_to_add(folder: Path) -> Iterator[tuple[str, list[str]]]:
    """Where the project's own files lack something, and what."""
    if (snakefile := _snakefile(folder)) and "samebits.book.jobs" not in _text(snakefile):
        name = snakefile.relative_to(folder).as_posix()
        yield f"at the end of {name}", ["from samebits.book.jobs import RULES", "include: RULES"]
    if (config := layout.site_config(folder)) and "samebits" not in _text(config):
        if re.search("^plugins *:", _text(config), re.M):
            yield f"to the plugins in {config.name}", ["- samebits"]
        else:
            yield f"to {config.name}", ["plugins: [search, samebits]"]
    if layout.WORK not in _text(folder / ".gitignore"):
        yield "to .gitignore", [f"/{layout.WORK}/"]
    if "samebits" not in _text(folder / "requirements.txt"):
        yield "to requirements.txt", [requirement()]
