"""Keeping figures/ to exactly the pictures that passed their check, and site/ whole."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from filelock import FileLock

from samebits import files
from samebits.book import checking
from samebits.book.book import WORK, Book
from samebits.errors import InputError
from samebits.world.sources import is_picture, read_scene


def publish(book: Book, verdicts: list[checking.Verdict]) -> None:
    """Copy in what passed, and take out what failed or no longer has a scene."""
    (book.root / WORK).mkdir(exist_ok=True)
    with FileLock(book.root / WORK / "figures.lock"):
        passed = (verdict for verdict in verdicts if not verdict.faults)
        published = checking.copy_pictures(book, passed, book.figures)
        for path in set(book.figures.rglob("*")) - published:
            name = path.relative_to(book.figures)
            if path.match(".*.partial"):  # left by a build that was killed
                path.unlink()
            elif path.is_file() and is_picture(path) and _is_ours(book, name):
                # Not deleted: one that somebody saved here may be their only copy of its scene.
                files.write(book.root / WORK / "withdrawn" / name, path.read_bytes())
                path.unlink()


def _is_ours(book: Book, name: Path) -> bool:
    if name.with_suffix("").as_posix() in book.ids:
        return True
    try:
        read_scene(book.figures / name)
    except InputError:
        return False
    return True


def build_site(book: Book) -> None:
    """Build aside in strict mode, then rename, so that site/ is never half written."""
    from mkdocs.config import load_config
    from mkdocs.exceptions import MkDocsException

    os.environ["NO_MKDOCS_2_WARNING"] = "1"  # Material would print it twice in each build
    try:  # which also refuses a site_dir that holds the pages
        site = Path(load_config(str(book.root / "mkdocs.yml")).site_dir).resolve()
    except MkDocsException as error:
        raise InputError(f"the site was not built: {error.message}") from None
    new, old = book.root / WORK / "site", book.root / WORK / "old-site"
    with FileLock(book.root / WORK / "site.lock"):
        command = [sys.executable, "-m", "mkdocs", "build", "--strict", "--site-dir", str(new)]
        if subprocess.run(command, cwd=book.root).returncode:
            raise InputError("the site was not built: MkDocs has said why, above")
        shutil.rmtree(old, ignore_errors=True)
        if site.exists():
            shutil.move(site, old)
            # As MkDocs does, keep hidden entries, such as a checkout of the published branch.
            for hidden in old.glob(".*"):
                if not (new / hidden.name).exists():
                    hidden.rename(new / hidden.name)
        shutil.move(new, site)
        shutil.rmtree(old, ignore_errors=True)
