"""Building the site in a staging folder, and installing it only when it is whole and checked."""

import os
import shutil
import subprocess
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from samebits.base import files, layout
from samebits.base.errors import InputError, error_context
from samebits.base.locks import lock_if_possible
from samebits.book.book import BUILD, Book
from samebits.book.pages import unresolved
from samebits.book.pages.builders.commands import COMMANDS
from samebits.scenes.reading.book_style import site_settings

_STAGING = f"{layout.WORK}/staging"
_SPARE = "old"


def build(book: Book) -> None:
    """Run the book's site builder, check the result, and install it in the site's folder."""
    settings = site_settings(book.root)
    config = book.root / settings.config if settings.config else layout.site_config(book.root)
    with error_context("the site was not built"):
        if config is None or not config.is_file():
            advice = f"If it is elsewhere, give its path as `config` in [site] in {layout.STYLE}"
            raise InputError(
                f"there is no {settings.config or 'mkdocs.yml'} in {book.root}. {advice}"
            )
        builder = COMMANDS[settings.builder](book.root, config)
    with staging(builder.root) as new, builder.writing_to(new) as command:
        if subprocess.run(command, cwd=book.root, env=os.environ | {BUILD: book.build}).returncode:
            raise InputError(f"the site was not built: {builder.name} has said why, above")
        check(new)
        install(new, builder.site)


def spare_for(root: Path, new: Path) -> Path | None:
    """Return the site that `install` last replaced, if the build of `new` may take its files."""
    has_lock = new.parent.resolve() == (root / _STAGING).resolve()
    return new.with_name(_SPARE) if has_lock else None


def is_staged(root: Path, site: Path) -> bool:
    """Return whether `site` lies in the staging folder of the book at `root`."""
    return site.resolve().is_relative_to((root / _STAGING).resolve())


@contextmanager
def staging(root: Path) -> Iterator[Path]:
    """Yield a path to build the site at, and hold a lock on it until it has been removed again."""
    (folder := root / _STAGING).parent.mkdir(exist_ok=True)
    with lock_if_possible(root / layout.WORK / "staging.lock") as is_alone:
        new = folder / "site" if is_alone else folder / uuid.uuid4().hex / "site"
        for left in set(new.parent.glob("*")) - {folder / _SPARE}:  # by a build that was killed
            shutil.rmtree(left, ignore_errors=True)
        try:
            yield new
        finally:
            shutil.rmtree(new if is_alone else new.parent, ignore_errors=True)


def check(new: Path) -> None:
    """Raise `InputError` if the built site still has an unresolved quote or figure."""
    if errors := unresolved.in_site(new):
        advice = "If no figure was made at all, add samebits to `plugins` in mkdocs.yml."
        raise InputError("\n  ".join(["the site was not published", *errors[:20], advice]))


def install(new: Path, site: Path) -> None:
    """Replace `site` with `new`. Hidden entries, such as a checkout, stay, as under MkDocs."""
    site = site.resolve()
    site.parent.mkdir(parents=True, exist_ok=True)
    if any(site.glob(".*")) or not _try_swap(new, site):
        mirror(new, site)


def _try_swap(new: Path, site: Path) -> bool:
    """Replace the site by renaming. Return False if that fails, as across file systems."""
    try:
        if site.exists():
            shutil.rmtree(spare := new.with_name(_SPARE), ignore_errors=True)
            site.rename(spare)
        new.rename(site)
    except OSError:
        return False
    return True


def mirror(new: Path, site: Path) -> None:
    """Copy `new` over `site` file by file, pages last, and then remove what is left over."""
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
                    files.remove(path)
            elif not any(path.iterdir()):
                path.rmdir()
