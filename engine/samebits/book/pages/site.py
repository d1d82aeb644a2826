"""Building the site aside, and putting it in place only when it is whole and checked."""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from samebits.base import files, layout
from samebits.base.errors import InputError
from samebits.book.book import BUILD, Book
from samebits.book.pages import unresolved

_STAGING = f"{layout.WORK}/staging"


def build(book: Book) -> None:
    """Run MkDocs in strict mode."""
    from mkdocs.config import load_config
    from mkdocs.exceptions import MkDocsException

    if (config := layout.site_config(book.root)) is None:
        raise InputError(f"the site was not built: there is no mkdocs.yml in {book.root}")
    os.environ["NO_MKDOCS_2_WARNING"] = "1"  # Material would print it twice in each build
    try:  # which also refuses a site_dir that holds the pages
        site = Path(load_config(str(config)).site_dir)
    except MkDocsException as error:
        raise InputError(f"the site was not built: {error.message}") from None
    with staging(book.root) as new:
        command = [sys.executable, "-m", "mkdocs", "build", "--strict", "--site-dir", str(new)]
        if subprocess.run(command, cwd=book.root, env=os.environ | {BUILD: book.build}).returncode:
            raise InputError("the site was not built: MkDocs has said why, above")
        check(new)
        install(new, site)


def is_staged(root: Path, site: Path) -> bool:
    return site.resolve().is_relative_to((root / _STAGING).resolve())


@contextmanager
def staging(root: Path) -> Iterator[Path]:
    """An empty folder to build in, which one build has at a time."""
    (folder := root / _STAGING).parent.mkdir(exist_ok=True)
    with FileLock(root / layout.WORK / "staging.lock"):
        shutil.rmtree(folder, ignore_errors=True)
        new = folder / "site"
        try:
            yield new
        finally:
            shutil.rmtree(folder, ignore_errors=True)


def check(new: Path) -> None:
    if faults := unresolved.in_site(new):
        advice = "If no figure was made at all, add samebits to `plugins` in mkdocs.yml."
        raise InputError("\n  ".join(["the site was not published", *faults[:20], advice]))


def install(new: Path, site: Path) -> None:
    """As MkDocs does, keep hidden entries, such as a checkout. They are never even moved."""
    site = site.resolve()
    site.parent.mkdir(parents=True, exist_ok=True)
    if any(site.glob(".*")) or not _swapped(new, site):
        mirror(new, site)


def _swapped(new: Path, site: Path) -> bool:
    """Replace the whole site by renaming, unless it is on another file system or a mount point."""
    try:
        if site.exists():
            site.rename(new.with_name("old"))
        new.rename(site)
    except OSError:
        return False
    return True


def mirror(new: Path, site: Path) -> None:
    """Replace it file by file, the pages after what they show. Then remove what is left over."""
    site.mkdir(parents=True, exist_ok=True)
    names = {path.relative_to(new) for path in new.rglob("*") if path.is_file()}
    for name in sorted(names, key=lambda name: (name.suffix == ".html", name)):
        for above in name.parents:
            if (site / above).is_file() or (above.name and (site / above).is_symlink()):
                (site / above).unlink()
        if (site / name).is_symlink():
            (site / name).unlink()
        elif (site / name).is_dir():
            shutil.rmtree(site / name)
        files.write(site / name, (new / name).read_bytes())
    for top in (path for path in site.iterdir() if path.match(".*.partial") or path.name[0] != "."):
        inside = [] if top.is_symlink() else sorted(top.rglob("*"), reverse=True)
        for path in (*inside, top):
            if path.is_symlink() or not path.is_dir():
                if path.relative_to(site) not in names:
                    path.unlink()
            elif not any(path.iterdir()):
                path.rmdir()
