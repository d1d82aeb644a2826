"""A book's figures for a site: the engine is checked, then they are rendered and published."""

import os
from collections.abc import Callable, Iterator, Mapping
from functools import cache

from samebits.base import contents, installation
from samebits.base.errors import InputError, MismatchError
from samebits.base.layout import SCENES
from samebits.book import checking, last_build, publishing
from samebits.book.book import Book
from samebits.book.checking import Verdict
from samebits.book.pages import exhibits
from samebits.book.pages.number_files import writing as number_files
from samebits.book.pins import gate
lazy from samebits.book.preview.session import Preview


def _check_now(book: Book, say: Callable[[str], object]) -> list[Verdict]:
    gate.pass_gate(book, say=say)
    return checking.check_figures(book, say=say)


def _check_outputs(book: Book, verdict: Verdict) -> Verdict:
    """Return the verdict, or a broken one if pages cannot show what the scene's run gave."""
    try:
        if verdict.figure and verdict.render:
            exhibits.check_outputs(verdict.figure.scene, verdict.render)
    except InputError as error:
        return Verdict(verdict.id, broken=f"{book.relative(book.scene_path(verdict.id))}: {error}")
    return verdict


class FigureStore(Mapping[str, Verdict]):
    """Checks every figure of a book, and gives the verdicts by id.

    A failure is raised, unless `drafts` is set: then pages show it in the figure's place. With
    `preview`, nothing is rendered here, and figures/ is left as it is while any figure is pending.

    If nothing has changed since the last build passed, a scene is read only when it is asked for.
    """

    def __init__(
        self, book: Book, drafts: bool, say: Callable[[str], object], preview: Preview | None = None
    ) -> None:
        self.book = book
        self._unchanged: dict[str, last_build.Passed] = {}
        self._keys: dict[str, str] = {}
        self._real_folder: Callable[[str], str] = cache(os.path.realpath)
        if not preview and (repeated := last_build.repeat(book, number_files.plan(book))):
            self._unchanged = {k: v for k, v in repeated.unread.items() if v.stands_alone}
            others = (name for name in book.ids if name not in self._unchanged)
            checked = (
                repeated.rechecked.get(n) or checking.cached_verdict(book, n) for n in others
            )
            verdicts = [_check_outputs(book, verdict) for verdict in checked]
        else:
            verdicts = self._check_all(drafts, say, preview)
        if not drafts:
            checking.raise_on_failure(verdicts, len(book.ids))
        self._verdicts = {verdict.id: verdict for verdict in verdicts}

    def _check_all(
        self, drafts: bool, say: Callable[[str], object], preview: Preview | None
    ) -> list[Verdict]:
        book = self.book
        try:
            verdicts = preview.verdicts(book) if preview else _check_now(book, say)
        except MismatchError as error:
            number_files.withdraw(book)
            if not drafts:
                raise
            return [Verdict(figure, broken=str(error)) for figure in book.ids]
        if not (preview and any(verdict.is_pending for verdict in verdicts)):
            publishing.publish(book, verdicts)
            number_files.refresh(book, verdicts)
        return [_check_outputs(book, verdict) for verdict in verdicts]

    def __getitem__(self, scene: str) -> Verdict:
        if scene not in self._verdicts:
            self._verdicts[scene] = self._unchanged[scene].verdict(self.book, scene)
        return self._verdicts[scene]

    def __iter__(self) -> Iterator[str]:
        return iter(self.book.ids)

    def __len__(self) -> int:
        return len(self.book.ids)

    def with_inputs(self, scenes: set[str]) -> set[str]:
        """Return some ids, and those of the scenes whose results they take."""
        figures = (v.figure for v in self._verdicts.values() if v.id in scenes and v.figure)
        return scenes | {upstream.id for figure in figures for upstream in figure.ancestry}

    def key(self, scene: str) -> str:
        """Return a digest of all that pages show of a scene, or "" if it has to be read for that.

        It covers where the scene's files really lie, since that decides what a download may hold.
        """
        if scene not in self._keys and (passed := self._unchanged.get(scene)):
            files = (f"{digest} {path} {self._real(path)}" for path, digest in passed.files.items())
            root = self._real_folder(str(self.book.root))
            self._keys[scene] = installation.digest(repr((scene, passed.summary, root, *files)))
        return self._keys.get(scene, "")

    def _real(self, path: str) -> str:
        """Follow the links in a path. The folders, which many scenes share, are followed once."""
        if os.path.islink(path):  # noqa: PTH114 (pathlib would double the time)
            return os.path.realpath(path)
        return self._real_folder(os.path.dirname(path))  # noqa: PTH120

    def is_unedited(self, scene: str) -> bool:
        """Return whether the files of a scene that has a `key` still hold what that covers."""
        return contents.are_unchanged(self._unchanged[scene].files)

    def files(self) -> dict[str, str]:
        """Return the pictures, tables, scenes and patterns that the site serves, by URL path."""
        read = {path for passed in self._unchanged.values() for path in passed.files}
        named = map(os.path.normpath, read.union(map(str, self.book.files_read)))
        top = f"{self.book.root / SCENES}{os.sep}"
        inside = (path for path in named if path.startswith(top) and os.path.isfile(path))  # noqa: PTH113
        served = {f"{SCENES}/{path[len(top) :].replace(os.sep, '/')}": path for path in inside}
        for scene in self:
            pictures = (self._unchanged.get(scene) or self[scene]).pictures
            served |= {f"figures/{scene}.{kind}": str(path) for kind, path in pictures.items()}
        return served
