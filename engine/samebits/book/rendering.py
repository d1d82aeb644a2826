"""One scene to its pictures in the cache."""

from samebits.book import results
from samebits.book.book import Book, Source
from samebits.book.pins import Pin
from samebits.errors import InputError
from samebits.formats.pictures import Picture
from samebits.render.figure import checked_figure, render
from samebits.render.view import picture_size
from samebits.tilings.fingerprint import fingerprint
from samebits.world.simulation import Simulation

_CHECKPOINTS = 4


def render_source(book: Book, source: Source) -> None:
    """Render a scene. A bad one is recorded as such, so that the check reports it with the rest."""
    try:
        result, pictures = _rendered(source)
    except InputError as error:
        results.store(book, source, results.Refusal(str(error)), {})
    else:
        results.store(book, source, result, {kind: p.data for kind, p in pictures.items()})


def _rendered(source: Source) -> tuple[results.Result, dict[str, Picture]]:
    world, animation = Simulation(source.scene), source.scene.figure.animation
    moving = ("webp", *animation.also) if animation else ()
    for kind in ("png", *moving):
        checked_figure(world, kind)
    states = {world.state.generation: world.state.hash}
    for command in source.scene.commands:
        for part in range(_CHECKPOINTS):
            world.step((command.step + part) // _CHECKPOINTS)
            states[world.state.generation] = world.state.hash
    poster = world.fork()
    poster.step(animation.poster * animation.every if animation else 0)
    pictures = {"png": render(poster, "png")}
    for kind in moving:
        pictures[kind] = render(last := world.fork(), kind)
        states[last.state.generation] = last.state.hash
    state = world.state
    pin = Pin(
        format=1,
        kind="pixels",
        config=source.config,
        geometry=" ".join(fingerprint(state.grid.family)),
        states={str(generation): digest for generation, digest in states.items()},
        pictures={kind: picture.hash for kind, picture in pictures.items()},
    )
    size = picture_size(state.grid, source.scene.figure)
    result = results.Result(pin, states[state.generation], state.generation, state.population, size)
    return result, pictures
