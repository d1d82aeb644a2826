"""The names of the folders and files in a book, relative to its root."""

import os
from pathlib import Path

SCENES = "docs_scenes"
MODELS = "models"
SEARCHES = "searches"
STYLE = "samebits.toml"
"""The file with the `[figure]` defaults of a book's scenes."""
FROZEN = "pins/frozen"
WORK = ".samebits"
"""The folder for the book's cache and other working files."""
BUILD_FOLDERS = (WORK, ".snakemake", "figures", "site")
"""The folders that a build writes in the book's root."""
USER_FIGURE_PATTERNS = f"{WORK}/made-by-rules.json"
"""A file of regular expressions for the files in figures/ that the user's Snakemake rules make."""
SCENES_AFTER_NUMBERS = f"{WORK}/after-numbers.json"
"""A file of the ids of scenes whose files the user's rules make from figures/numbers.*."""
SCENE_ID_PATTERN = r"\w[\w.+-]*(?:/\w[\w.+-]*)*"
"""A regular expression for a scene's id: its path under docs_scenes/, without ".toml"."""
SITE_CONFIGS = ("mkdocs.yml", "mkdocs.yaml")
"""The names of MkDocs's configuration file, in the order in which it looks for them."""


def scene_ids(root: Path) -> list[str]:
    """Return the sorted ids of the book's scenes. Hidden files and folders are skipped."""
    folder, found = root / SCENES, []
    for parent, folders, names in os.walk(folder, followlinks=True):
        folders[:] = [name for name in folders if name[0] != "."]
        found += [Path(parent, name) for name in names if name.endswith(".toml") and name[0] != "."]
    return sorted(path.relative_to(folder).with_suffix("").as_posix() for path in found)


def book_of(path: Path) -> Path | None:
    """Return the root of the book of which a file is a scene: a TOML file under docs_scenes/."""
    folders = Path(os.path.abspath(path)).parents  # noqa: PTH100 (links stay links)
    roots = (folder.parent for folder in folders if folder.name == SCENES)
    return next(roots, None) if path.suffix.lower() == ".toml" else None


def site_config(root: Path) -> Path | None:
    """Return the book's MkDocs configuration file, or None if it has none."""
    return next((root / name for name in SITE_CONFIGS if (root / name).is_file()), None)
