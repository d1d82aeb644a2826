"""Bringing a scene's render up to date: automata in this process, and models in the sandbox."""

from msgspec.structs import replace

from samebits.base import installation
from samebits.base.errors import InputError
from samebits.book.book import Book, Source
from samebits.book.cache import entries, parts
from samebits.book.cache.entries import Refusal, Result
from samebits.models.discovery import Code, Library
from samebits.sandbox import workers
from samebits.sandbox.trace import Trace
from samebits.scenes.keys import Scene

_ATTEMPTS = 3
Rendered = tuple[Result, dict[str, bytes]]


def render_source(book: Book, source: Source) -> None:
    """Render a scene. A bad one is recorded as such, so that the check reports it with the rest."""
    try:
        (result, pictures), trace = rendered(book, source)
    except InputError as error:
        # A model may have failed for a reason that no trace holds.
        once = Trace.for_one_build(book.build, "it failed last time")
        entries.store(
            book, source, Refusal(str(error)), {}, once if source.scene.model else Trace()
        )
    else:
        entries.store(book, source, result, pictures, trace)


def rendered(book: Book, source: Source) -> tuple[Rendered, Trace]:
    """A run during which an input was saved is done again."""
    for _ in range(_ATTEMPTS):
        rows, trace = parts.gathered(book, source) if source.scene.sweep else (None, Trace())
        if not source.scene.model:
            from samebits.scenes.stepping import rendering

            return rendering.rendered(source.scene, source.backend, source.library, rows), trace
        [reply] = workers.replies(
            [book.task(_render_in_worker, source, rows=rows, engine=book.engine.source)]
        )
        trace = Trace.joined([trace, reply.trace])
        if not (changed := trace.first_change(book.root, book.build)):
            result, pictures = reply.value
            pin = replace(result.pin, inputs=trace.data_digest)
            return (replace(result, pin=pin), pictures), trace
    raise InputError(f"{changed} while it ran, {_ATTEMPTS} times. It must not write what it reads")


def _render_in_worker(
    scene: Scene, codes: dict[str, Code], rows: list[str] | None, engine: str
) -> Rendered:
    from samebits.scenes.stepping import rendering

    if engine != installation.engine_key().source:
        raise InputError("samebits itself has changed since this command started: start it again")
    return rendering.rendered(scene, "auto", Library(None, codes), rows)
