"""The folders of a book."""

import os
from pathlib import Path

SCENES = "docs_scenes"
MODELS = "models"
SEARCHES = "searches"
WORK = ".samebits"
BUILT = (WORK, ".snakemake", "figures", "site")
"""What a build itself adds to the book's root."""
OTHERS_FIGURES = f"{WORK}/made-by-rules.json"
"""Regular expressions for the files of figures/ that the user's own rules make."""
ID = r"\w[\w.+-]*(?:/\w[\w.+-]*)*"
SITE_CONFIGS = ("mkdocs.yml", "mkdocs.yaml")
"""In the order in which MkDocs looks for them."""


def scene_ids(root: Path) -> list[str]:
    folder, found = root / SCENES, []
    for place, folders, names in os.walk(folder, followlinks=True):
        folders[:] = [name for name in folders if name[0] != "."]
        found += [Path(place, name) for name in names if name.endswith(".toml") and name[0] != "."]
    return sorted(path.relative_to(folder).with_suffix("").as_posix() for path in found)


def site_config(root: Path) -> Path | None:
    return next((root / name for name in SITE_CONFIGS if (root / name).is_file()), None)
