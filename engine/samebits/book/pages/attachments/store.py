"""The files that pages link to beside the figures. Each is made when a page first asks for it."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from samebits.base import contents, files, installation
from samebits.base.layout import SCENES, WORK
from samebits.book.book import BookScene
from samebits.book.checking import Verdict
from samebits.book.pages.attachments import downloads, thumbnails
from samebits.book.pages.exhibits import Exhibit


class Download(NamedTuple):
    """A scene's archive: its URL from the site's root, its size in bytes, and what it holds."""

    url: str
    size: int
    contents: downloads.Contents
    limit: int = downloads.MAX_BYTES


class BrowserRun(NamedTuple):
    """The URLs, from the site's root, of a driver and a figure's data; and its pinned hashes."""

    driver: str
    data: str
    pin: str


class Attachments:
    """Makes the files. The site must serve `paths`, which has each by its URL path."""

    def __init__(self, root: Path) -> None:
        self._folder = root / WORK / "attachments"
        self.paths: dict[str, str] = {}
        self.digests: dict[str, str] = {}
        self._linked: set[str] = set()
        self._downloads: dict[str, Download] = {}
        self._drivers: dict[str, list[str]] = {}

    @contextmanager
    def recording(self) -> Iterator[set[str]]:
        """Yield a set that gathers the addresses of the files that are asked for."""
        self._linked = set()
        yield self._linked
        self._linked = set()

    def adopt(self, address: str, path: str, digest: str) -> bool:
        """Serve a file that an earlier build made, and return True, if it still has that digest."""
        if is_intact := contents.digest_now(path) == digest:
            self.paths[address], self.digests[address] = path, digest
        return is_intact

    def _add(self, address: str, data: bytes) -> str:
        """Write a file, and return a URL that changes with its contents."""
        files.write(path := self._folder / address, data)
        self.paths[address], self.digests[address] = str(path), contents.digest_of(data)
        return f"{quote(address)}?{installation.digest(data)[:8]}"

    def download(self, figure: BookScene) -> Download:
        """Return the archive with which a reader runs a scene."""
        self._linked.add(address := f"{SCENES}/{figure.id}.zip")
        if figure.id not in self._downloads:
            chosen = downloads.choose(figure)
            data = downloads.archive(figure.book.root, chosen.names)
            self._downloads[figure.id] = Download(self._add(address, data), len(data), chosen)
        return self._downloads[figure.id]

    def browser_run(self, verdict: Verdict) -> BrowserRun | None:
        """Return what "Run here" needs. Only a figure that has passed its pin has that."""
        figure, render, data = verdict.figure, verdict.render, verdict.browser_data
        if not (figure and render and data) or verdict.errors or figure.scene.freeze:
            return None
        self._linked.add(address := f"assets/runs/{verdict.id}{data.suffix}")
        self.paths[address], self.digests[address] = str(data), render.browser_data
        pin = json.dumps({"states": render.pin.states, "panels": render.pin.panels})
        url = f"{quote(address)}?{render.browser_data[:8]}"
        return BrowserRun(self._driver(figure), url, pin)

    def _driver(self, figure: BookScene) -> str:
        """Serve a source's files for browsers, in a folder whose name changes with them."""
        if (table := figure.scene.table) not in self._drivers:
            named = figure.source.browser_files()
            folder = f"assets/drivers/{installation.digest(*named, *named.values())[:8]}"
            self._drivers[table] = [f"{folder}/{name}" for name in named]
            for name, data in named.items():
                self._add(f"{folder}/{name}", data)
        self._linked.update(self._drivers[table])
        return quote(self._drivers[table][0])

    def thumbnail(self, verdict: Verdict, exhibit: Exhibit) -> str:
        """Return the URL, from the site's root, of a small copy of a figure's PNG."""
        assert verdict.figure is not None
        name = f"{verdict.id}.{exhibit.file('webp')}"
        cache = verdict.figure.book.cache_folder("thumbnails", f"{name}.json")
        data = thumbnails.cached(verdict.pictures[exhibit.file("png")], cache)
        self._linked.add(address := f"assets/thumbnails/{name}")
        return self._add(address, data)
