"""Answering the browser during a preview.

MkDocs holds every request while it rebuilds, and for good if that fails. So requests are answered
here, from a copy of the last whole site. Each page gets preview.js, which asks for news: the
figures that have changed since the page was built, and whether there is a newer site.
"""

import mimetypes
import os
import posixpath
import shutil
import threading
import uuid
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import parse_qs
from wsgiref.types import StartResponse, WSGIEnvironment

import msgspec
from mkdocs.livereload import LiveReloadServer

from samebits.book.preview.messages import Overview, Status

_NEWS, _SCRIPT = "/samebits-preview/news", "/samebits-preview/preview.js"
_SECONDS_TO_HOLD = 30
"""How long a request for news waits for some."""


class _Copy(NamedTuple):
    """A whole site in a folder with a unique name, and the figures as its build found them."""

    folder: Path
    figures: dict[str, Status]


class LiveSite:
    """A WSGI application in front of MkDocs's. `prefer` hears which figures an open page lacks."""

    def __init__(self, folder: Path, prefer: Callable[[list[str]], object]) -> None:
        self._folder, self._prefer = folder, prefer
        self._changed, self._serial = threading.Condition(), 0
        self._overview, self._copies = Overview(), list[_Copy]()

    def attach(self, server: LiveReloadServer) -> None:
        """Answer the server's requests, and leave it only those for files that are not found."""
        self._built, self._mount, self._fallback = server.root, server.mount_path, server.get_app()
        server.set_app(self._answer)

    def update(self, overview: Overview) -> None:
        """Tell the open pages how the figures stand."""
        with self._changed:
            self._overview, self._serial = overview, self._serial + 1
            self._changed.notify_all()

    def replace(self, built_from: Overview) -> None:
        """Serve the site that MkDocs has just built. The last copy stays, for requests in hand."""
        folder = self._folder / uuid.uuid4().hex
        shutil.copytree(self._built, folder, copy_function=os.link)  # MkDocs unlinks, then writes
        with self._changed:
            self._copies.append(_Copy(folder, built_from.figures))
            self.update(self._overview)
        while len(self._copies) > 2:
            shutil.rmtree(self._copies.pop(0).folder, ignore_errors=True)

    def _answer(self, environ: WSGIEnvironment, respond: StartResponse) -> Iterable[bytes]:
        path = environ["PATH_INFO"].encode("latin-1").decode(errors="replace")
        path += "index.html" * path.endswith("/")
        query, body = environ.get("QUERY_STRING", ""), None
        if path == _NEWS:
            body, path = self._news(parse_qs(query)), "news.json"
        elif path == _SCRIPT:
            body = Path(__file__).with_name("preview.js").read_bytes()
        elif path.startswith(self._mount):
            with suppress(OSError, ValueError):
                body = self._read(path.removeprefix(self._mount), query)
        if body is None:
            assert self._fallback is not None
            return self._fallback(environ, respond)
        kind = mimetypes.guess_file_type(path)[0] or "application/octet-stream"
        respond("200 OK", [("Content-Type", kind), ("Content-Length", str(len(body)))])
        return [body]

    def _read(self, name: str, query: str) -> bytes:
        """Return a file of the site or, if the query has its hash, a newer file of a figure."""
        for figure, status in self._overview.figures.items() if query else ():
            kind = name.removeprefix(f"figures/{figure}.")
            if kind != name and status.hashes.get(kind, "").startswith(query):
                return Path(status.paths[kind]).read_bytes()
        folder = self._copies[-1].folder
        path = folder / posixpath.normpath(f"/{name}").lstrip("/")
        if not Path(os.path.normpath(path)).is_relative_to(folder):  # by a Windows separator
            raise FileNotFoundError(name)
        if path.suffix != ".html":
            return path.read_bytes()
        tag = f'<script src="{_SCRIPT}" data-site="{folder.name}" data-base="{self._mount}">'
        start, end, rest = path.read_bytes().rpartition(b"</body>")
        return b"".join((start, end and f"{tag}</script>".encode(), end, rest))

    def _news(self, query: dict[str, list[str]]) -> bytes:
        """Wait until there is something that the page has not seen, and describe it in JSON."""
        if "lacks" in query:
            self._prefer(query["lacks"])
        with self._changed:
            self._changed.wait_for(lambda: query.get("seen") != [self._mark()], _SECONDS_TO_HOLD)
            overview, copy, mark = self._overview, self._copies[-1], self._mark()
        figures: dict[str, Any] = {
            name: overview.gate if overview.gate.stage == "running" else status
            for name, status in overview.figures.items()
            if overview.gate.stage == "running"
            or status.stage != "done"
            or _shown(status) != _shown(copy.figures.get(name, Status()))
        }
        return msgspec.json.encode({"mark": mark, "site": copy.folder.name, "figures": figures})

    def _mark(self) -> str:
        return f"{self._copies[-1].folder.name}-{self._serial}"


def _shown(status: Status) -> object:
    return status.stage, status.text, status.hashes
