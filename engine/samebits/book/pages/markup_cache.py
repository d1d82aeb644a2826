"""The HTML of the last site's figures, tables and tiles, so that their scenes need not be read.

Only samebits's own markup is kept. Every page still goes through Markdown and every plugin.

An entry's key covers the scene's files and render, what the page asks for, the site's settings,
and the code that writes the HTML. An exhibit that takes anything from another scene or page is not
kept. Its number and the ids of its listings depend on what comes before it, so they are left as
slots, which are filled in at each use.
"""

import uuid
from collections.abc import Callable

import msgspec

from samebits.base import checksums, installation
from samebits.base.layout import WORK
from samebits.book.pages.attachments.store import Attachments
from samebits.book.pages.exhibits import Exhibit
from samebits.book.pages.figure_store import FigureStore

_FILE = f"{WORK}/markup.json"
_WEB_FILES = "**/web/*.*"


class _Entries(msgspec.Struct):
    key: str
    slot: str
    """A random text, which no scene or page holds."""
    exhibits: dict[str, list[Exhibit]] = {}
    markup: dict[str, tuple[str, list[str]]] = {}
    """The HTML, and the addresses of the attachments that it links to."""
    attachments: dict[str, tuple[str, str]] = {}
    """The path and the digest of each, by address."""


def _key(settings: str) -> str:
    code = installation.code_key(("",)), installation.files_digest(installation.sources(_WEB_FILES))
    return installation.digest(settings, *code, *installation.distributions())


class MarkupCache:
    """`settings` is all that the site's configuration contributes to the HTML of an exhibit."""

    def __init__(self, store: FigureStore, attachments: Attachments, settings: str) -> None:
        self._store, self._attachments = store, attachments
        self._path, key = store.book.root / _FILE, _key(settings)
        stored: _Entries | None = checksums.load(self._path, _Entries)
        self._old = stored if stored and stored.key == key else _Entries(key, uuid.uuid4().hex)
        self._new = _Entries(key, self._old.slot)
        self.number_slot, self.id_slot = f"{self._old.slot}n", f"{self._old.slot}i"

    def exhibits(self, scene: str, target: str, find: Callable[[], list[Exhibit]]) -> list[Exhibit]:
        """Return what `find` does: the exhibit that a target names, or for "" all figures."""
        if not (scene_key := self._store.key(scene)):
            return find()
        key, known = f"{scene_key} {target}", self._old.exhibits
        found = self._new.exhibits[key] = known[key] if key in known else find()
        return found

    def markup(self, scene: str, request: str, write: Callable[[], tuple[str, bool]]) -> str:
        """Return the HTML that `write` does. It also says if that rests on its scene alone.

        `request` is all that the page contributes.
        """
        if not (scene_key := self._store.key(scene)):
            return write()[0]
        key = installation.digest(scene_key, request)
        entry = self._old.markup.get(key)
        if not (entry and all(map(self._attach_again, entry[1]))):
            with self._attachments.recording() as addresses:
                html, is_self_contained = write()
            if not (is_self_contained and self._store.is_unedited(scene)):
                return html
            entry = html, sorted(addresses)
        self._new.markup[key] = entry
        return entry[0]

    def _attach_again(self, address: str) -> bool:
        if address in self._attachments.paths:
            return True
        path, digest = self._old.attachments[address]
        return self._attachments.adopt(address, path, digest)

    def save(self) -> None:
        """Store the entries that this build used, and so drop the others."""
        if self._new.markup:
            paths, digests = self._attachments.paths, self._attachments.digests
            linked = {
                address for _, addresses in self._new.markup.values() for address in addresses
            }
            self._new.attachments = {a: (paths[a], digests[a]) for a in sorted(linked)}
            checksums.store(self._path, self._new)
