"""A book's figures for a site: the engine is checked, then they are rendered and published."""

import os
from collections.abc import Callable
from pathlib import Path

from samebits.base.errors import InputError, MismatchError
from samebits.base.layout import SCENES
from samebits.book import checking, publishing
from samebits.book.book import Book
from samebits.book.pages import exhibits
from samebits.book.pages.number_files import writing as number_files
from samebits.book.pins import gate
lazy from samebits.book.preview.session import Preview


def _check_now(book: Book, say: Callable[[str], object]) -> list[checking.Verdict]:
    gate.pass_gate(book, say=say)
    return checking.check_figures(book, say=say)


class FigureStore:
    """Checks every figure of a book, and holds the verdicts by id.

    A failure is raised, unless `drafts` is set: then pages show it in the figure's place. With
    `preview`, nothing is rendered here, and figures/ is left as it is while any figure is pending.
    """

    def __init__(
        self, book: Book, drafts: bool, say: Callable[[str], object], preview: Preview | None = None
    ) -> None:
        self.book = book
        try:
            verdicts = preview.verdicts(book) if preview else _check_now(book, say)
        except MismatchError as error:
            number_files.withdraw(book)
            if not drafts:
                raise
            verdicts = [checking.Verdict(figure, broken=str(error)) for figure in book.ids]
        else:
            if not (preview and any(verdict.is_pending for verdict in verdicts)):
                publishing.publish(book, verdicts)
                number_files.refresh(book, verdicts)
            verdicts = list(map(self._check_outputs, verdicts))
        if not drafts:
            checking.raise_on_failure(verdicts)
        self.verdicts = {verdict.id: verdict for verdict in verdicts}

    def _check_outputs(self, verdict: checking.Verdict) -> checking.Verdict:
        """Return the verdict, or a broken one if pages cannot show what the scene's run gave."""
        try:
            if verdict.figure and verdict.render:
                exhibits.check_outputs(verdict.figure.scene, verdict.render)
        except InputError as error:
            scene = self.book.relative(self.book.scene_path(verdict.id))
            return checking.Verdict(verdict.id, broken=f"{scene}: {error}")
        return verdict

    def files(self) -> dict[str, Path]:
        """Return the pictures, tables, scenes and patterns that the site serves, by URL path."""
        named = (Path(os.path.normpath(path)) for path in sorted(self.book.files_read))
        inside = (p for p in named if p.is_relative_to(self.book.root / SCENES) and p.is_file())
        served = {self.book.relative(path): path for path in inside}
        for verdict in self.verdicts.values():
            served |= {f"figures/{verdict.id}.{k}": path for k, path in verdict.pictures.items()}
        return served
