"""Giving a scene the results of a book's scenes outside a build: in a command, or from Python."""

from pathlib import Path

from msgspec.structs import replace

from samebits.base.errors import error_context
from samebits.scenes.content.feeds import Feed
from samebits.scenes.context import Context
from samebits.scenes.isolation import Library, needs_of
from samebits.scenes.keys import Scene
lazy from samebits.book.book import Book
lazy from samebits.book.cache import runs


def feed_of(folder: Path, figure: str) -> Feed:
    """The result of a scene of the book around a folder. It is run if the cache lacks it."""
    scene = Book.around(folder).upstream_scene(figure)
    with error_context(f"scene:{figure}"):
        return runs.result_of(scene)[0].as_feed()


class FeedingLibrary(Library):
    """A library whose contexts hold the results of the scenes among a scene's inputs."""

    def context(self, scene: Scene, backend: str = "auto", threads: int | None = None) -> Context:
        """The context in which to run a scene, with its code and those results."""
        feeds = {figure: feed_of(self.root, figure) for figure in needs_of(scene).scenes}
        return replace(super().context(scene, backend, threads), feeds=feeds)
