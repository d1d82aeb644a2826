"""The commands that make MkDocs or Zensical write a site, in strict mode, to a folder of ours."""

import json
import os
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from importlib.util import find_spec
from pathlib import Path

lazy from click import ClickException
lazy from mkdocs.config.base import LegacyConfig
lazy from mkdocs.config.config_options import DocsDir, SiteDir
lazy from mkdocs.config.defaults import MkDocsConfig
lazy from mkdocs.exceptions import MkDocsException
lazy from zensical.config import parse_config

from samebits.base import files, layout
from samebits.base.errors import InputError
from samebits.book.pages.builders.setup import check_zensical_setup


class Command(ABC):
    """A site builder, with the configuration of one site."""

    name: str
    site: Path
    """The folder in which the configuration wants the site."""
    root: Path
    """The folder under which the site is staged."""

    @abstractmethod
    def writing_to(self, folder: Path) -> AbstractContextManager[list[str]]:
        """Return a context in which the command that it gives builds the site in `folder`."""


def _site_folder(path: Path) -> Path:
    """Return a site's `site_dir`, and refuse one that holds its pages, as MkDocs would.

    The other settings are left for MkDocs to check, which imports every plugin to do that.
    """
    name = str(path)
    whole = MkDocsConfig(config_file_path=name)
    try:
        with path.open("rb") as file:
            whole.load_file(file)
    except MkDocsException as error:
        raise InputError(error.message) from None
    options = [
        ("docs_dir", DocsDir(default="docs", exists=True)),
        ("site_dir", SiteDir(default="site")),
    ]
    folders = LegacyConfig(options, config_file_path=name)
    folders.load_dict({key: whole[key] for key, _ in options})
    for key, problem in folders.validate()[0]:
        raise InputError(f"{key} in {path.name}: {problem}")
    return Path(folders["site_dir"])


class MkDocsCommand(Command):
    """`mkdocs build`."""

    name = "MkDocs"

    def __init__(self, root: Path, config: Path) -> None:
        os.environ["NO_MKDOCS_2_WARNING"] = "1"  # Material would print it twice in each build
        self.site, self.root, self._config = _site_folder(config), root, config

    def writing_to(self, folder: Path) -> AbstractContextManager[list[str]]:
        """Give the folder as an option."""
        options = ["--strict", "--config-file", str(self._config), "--site-dir", str(folder)]
        return nullcontext([sys.executable, "-m", "mkdocs", "build", *options])


class ZensicalCommand(Command):
    """`zensical build`, which writes only below the folder of its configuration."""

    name = "Zensical"

    def __init__(self, _: Path, config: Path) -> None:
        if find_spec("zensical") is None:
            raise InputError(f"{layout.STYLE} asks for Zensical. Run: pip install zensical")
        try:
            settings = parse_config(str(config))
        except ClickException as error:
            raise InputError(error.message) from None
        check_zensical_setup(settings)
        self.root, self._config = config.parent, config
        self.site = self.root / settings["site_dir"]

    @contextmanager
    def writing_to(self, folder: Path) -> Iterator[list[str]]:
        """Give the folder in a configuration that inherits the site's, as there is no option."""
        site_dir = folder.relative_to(self.root).as_posix()
        staged = self._config.with_name(".samebits-staged.yml")
        files.write(
            staged, json.dumps({"INHERIT": self._config.name, "site_dir": site_dir}).encode()
        )
        try:
            yield [sys.executable, "-m", "zensical", "build", "--strict", "-f", str(staged)]
        finally:
            staged.unlink()


COMMANDS: dict[str, Callable[[Path, Path], Command]] = {
    "mkdocs": MkDocsCommand,
    "zensical": ZensicalCommand,
}
"""By the name in a book's settings. Each takes the book's root and the configuration's path."""
