"""Scaffolding: writing a new book, or the missing parts of one into an existing project."""

import re
from collections.abc import Iterator
from pathlib import Path

from samebits.base import files, layout
from samebits.base.installation import SHIPPED
from samebits.book.starter import git_settings
from samebits.book.starter.requirements import requirements_text

TEMPLATE = Path(__file__).with_name("template")
_SNAKEFILES = ("Snakefile", "snakefile", "workflow/Snakefile", "workflow/snakefile")
"""In the order in which Snakemake looks for them."""
_REQUIREMENTS, _FURTHER_REQUIREMENTS = "requirements.txt", "requirements-samebits.txt"
_PROGRAM_FILES = tuple(
    f"{folder}/pendulum." for folder in ("scripts", "data", layout.SCENES, "pins/figures")
)
_PROGRAM_HEADING = b"\n## A pendulum"
"""Where the part of the first page that shows the example program begins."""
_IN_THE_PROGRAMS_WAY = ("scripts", "data", "docs", "matplotlibrc")
"""With any of these, the example program would mix with a project's files, or miss its pin."""


def _starter_files(folder: Path, with_program: bool) -> Iterator[tuple[str, bytes]]:
    for path in sorted(TEMPLATE.rglob("*")):
        if path.is_file() and path.suffix != ".pyc":  # pip compiles the example's script
            # Under their real names, files such as .gitignore would apply to this repository.
            name = path.relative_to(TEMPLATE).as_posix().replace("dot-", ".")
            data = path.read_bytes()
            yield name, data if with_program else data.partition(_PROGRAM_HEADING)[0]
    for path in (SHIPPED / "Snakefile", *sorted((SHIPPED / "profiles").rglob("*.yaml"))):
        yield path.relative_to(SHIPPED).as_posix(), path.read_bytes()
    yield requirements_name(folder), requirements_text().encode()


def requirements_name(folder: Path) -> str:
    """Return the name of the file for the locked versions, which is apart from a project's list."""
    theirs = _read_text(folder / _REQUIREMENTS)
    is_theirs = (folder / _REQUIREMENTS).exists() and not re.search(r"samebits(?!\.txt)", theirs)
    return _FURTHER_REQUIREMENTS if is_theirs else _REQUIREMENTS


def _read_text(path: Path) -> str:
    return path.read_text("utf-8-sig", errors="replace") if path.is_file() else ""


def _find_snakefile(folder: Path) -> Path | None:
    return next((folder / name for name in _SNAKEFILES if (folder / name).is_file()), None)


def _skipped_prefixes(folder: Path) -> set[str]:
    """Return the path prefixes of files that would hide a project's files, or change its work."""
    prefixes, snakefile = set(), _find_snakefile(folder)
    if snakefile and _read_text(snakefile) != _read_text(SHIPPED / "Snakefile"):
        prefixes |= {"Snakefile", "profiles/default/", ".github/"}
    prefixes |= {f"profiles/{path.name}/" for path in folder.glob("workflow/profiles/*")}
    prefixes |= {f"profiles/{path.parent.name}/" for path in folder.glob("profiles/*/*.yaml")}
    if config := layout.site_config(folder):
        prefixes |= {"mkdocs.yml", "docs/gallery.md", ".github/"}
        if re.search("^(docs_dir|nav|INHERIT) *:", _read_text(config), re.M):
            prefixes.add("docs/")
    if any(path.stem.lower() in ("index", "readme") for path in folder.glob("docs/*")):
        prefixes.add("docs/index.md")
    if any(path.stem.lower() == "readme" for path in folder.glob("*")):
        prefixes.add("README.md")
    if any(folder.glob(".github/workflows/*")):
        prefixes.add(".github/")
    if layout.scene_ids(folder):  # the examples go together with their style and their page
        prefixes |= {f"{layout.SCENES}/", "pins/", layout.STYLE, "docs/index.md"}
    if prefixes - {"README.md"} or any((folder / name).exists() for name in _IN_THE_PROGRAMS_WAY):
        prefixes.update(_PROGRAM_FILES)
    return prefixes


def write_book(folder: Path) -> Iterator[tuple[str, bool]]:
    """Write each file that is missing. Yield each name, and whether it was written or kept."""
    skipped = tuple(_skipped_prefixes(folder))
    for name, data in _starter_files(folder, with_program=_PROGRAM_FILES[0] not in skipped):
        if (folder / name).exists() or (folder / name).is_symlink():
            yield name, False
        elif not name.startswith(skipped):
            files.write(folder / name, data)
            yield name, True


def lines_to_add(folder: Path) -> Iterator[tuple[str, list[str]]]:
    """Yield what the user must add to the project's existing files: the place, and the lines."""
    if (snakefile := _find_snakefile(folder)) and "samebits.book.jobs" not in _read_text(snakefile):
        name = snakefile.relative_to(folder).as_posix()
        yield f"at the end of {name}", ["from samebits.book.jobs import RULES", "include: RULES"]
    if (config := layout.site_config(folder)) and "samebits" not in _read_text(config):
        if re.search("^plugins *:", _read_text(config), re.M):
            yield f"to the plugins in {config.name}", ["- samebits"]
        else:
            yield f"to {config.name}", ["plugins: [search, samebits]"]
    if layout.WORK not in _read_text(folder / ".gitignore"):
        yield "to .gitignore", [f"/{layout.WORK}/"]
    if rule := git_settings.rule_that_ignores_pins(folder):
        reason = f"# Pins must be committed, and git ignores some by the rule at {rule}"
        yield "at the end of .gitignore", [reason, "!/pins/", "!/pins/**"]
    attributes = _read_text(folder / ".gitattributes"), _read_text(TEMPLATE / "dot-gitattributes")
    if lines := git_settings.missing_attributes(*attributes):
        yield "to .gitattributes", lines
    if "samebits" not in _read_text(folder / _REQUIREMENTS):
        yield f"to {_REQUIREMENTS}", [f"-r {_FURTHER_REQUIREMENTS}"]
