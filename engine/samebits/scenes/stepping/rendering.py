"""One scene to its pictures, and its claims to their verdict."""

import hashlib

import msgspec
from msgspec.structs import replace

from samebits.automata.runtime.claims.checks import false_by_running
from samebits.automata.runtime.hardware import choose_hardware
from samebits.automata.runtime.simulation import Simulation
from samebits.automata.runtime.unbounded_state import OpenState
from samebits.automata.tilings.fingerprint import fingerprint
from samebits.base.errors import InputError
from samebits.base.installation import digest
from samebits.book.book import Book, Source
from samebits.book.cache import entries
from samebits.book.pins.pin import Pin
from samebits.drawing.encoders.raster import Picture
from samebits.drawing.flashing_kernels import FlashMeter
from samebits.models.discovery import Library
from samebits.models.model_run import Run
from samebits.scenes.keys import Record, Scene
from samebits.scenes.scene_files import config_hash, config_text
from samebits.scenes.stepping import world as subjects
from samebits.scenes.stepping.figure_renderer import Shot, at_poster
from samebits.scenes.stepping.world import Subject
from samebits.sweeps.single_runs import Row, insist_on_repeating
from samebits.sweeps.sweep_run import Swept

_CHECKPOINTS = 4


def check_claims(book: Book, source: Source) -> None:
    try:
        world = Simulation(
            source.scene, choose_hardware("auto" if source.backend == "auto" else "cpu")
        )
        world.replay(source.scene)
        false = list(false_by_running(source.scene, world))
    except InputError as error:
        false = [f"its claims cannot be checked: {error}"]
    entries.store_claims(book, source, false)


def _replayed(
    scene: Scene, backend: str, library: Library, parts: list[str] | None
) -> tuple[Subject, dict[int, Record]]:
    world = subjects.start(scene, choose_hardware(backend), library)
    if isinstance(world, Swept):
        rows = (row for part in parts or () for row in msgspec.json.decode(part, type=list[Row]))
        world.take(scene, sorted(rows, key=lambda row: row.run))
        return world, {world.generation: world.record()}
    records = {world.generation: world.record()}
    for part in range(_CHECKPOINTS):
        if steps := (scene.steps + part) // _CHECKPOINTS:
            world.step(steps)
            records[world.generation] = world.record()
    world.scene = scene
    if isinstance(world, Run):
        insist_on_repeating(world, library)
    return world, records


def rendered(
    scene: Scene, backend: str, library: Library, parts: list[str] | None
) -> tuple[entries.Result, dict[str, bytes]]:
    """The result and each picture file. A sweep's `parts` hold its rows."""
    figure, animation = scene.figure, scene.figure.animation
    world, records = _replayed(scene, backend, library, parts)
    pictures, sketches, meter = {}, {}, FlashMeter()
    for kind in ("webp", *animation.also) if animation else ():
        shot = Shot(world, kind)
        pictures[kind] = shot.encode(meter.watch) if kind == "webp" else shot.encode()
        records[shot.world.generation], sketches[kind] = shot.world.record(), shot.sketch
    poster = at_poster(world)
    for kind in ("png", "svg") if figure.svg else ("png",):
        pictures[kind] = (shot := Shot(poster, kind)).encode()
        sketches[kind] = shot.sketch
    pin = _pin(scene, world, records, shot, pictures)
    pin = replace(pin, sketches={k: s for k in ("png", "webp") if (s := sketches.get(k))})
    numbers = _numbers(world, records[world.generation])
    data = {kind: picture.data for kind, picture in pictures.items()}
    digests = {kind: hashlib.sha256(file).hexdigest() for kind, file in data.items()}
    flashes = bool(animation) and meter.flashes()
    return entries.Result(pin, numbers, shot.size, flashes, digests), data


def _pin(
    scene: Scene,
    world: Subject,
    records: dict[int, Record],
    still: Shot,
    pictures: dict[str, Picture],
) -> Pin:
    outcome = records[world.generation].outcome
    models = {name: int(m["version"]) for name, m in outcome.models.items()} if outcome else {}
    pin = Pin(
        format=1,
        kind="tolerance",
        config=config_hash(scene),
        scene=config_text(scene),
        models=models,
    )
    if (within := subjects.tolerances(world)) is not None:
        values = still.values()
        for record in records.values():
            for name, value in record.outcome.measures.items() if record.outcome else ():
                values.setdefault(name, []).append(value)
        return replace(pin, tolerances=within, values=values)
    scenes = [scene, *(own for _, own in scene.panels)]
    shapes = dict.fromkeys((s.tiling.family, s.tiling.options) for s in scenes if s.tiling)
    geometry = [part for shape in shapes for part in fingerprint(*shape)]
    return replace(
        pin,
        kind="data" if scene.figure.plot else "pixels",
        geometry=digest(*geometry) if geometry else "",
        panels=[own.hash for _, own in subjects.panel_subjects(world)],
        data=still.data_hash,
        frames=pictures["webp"].pixels_hash if "webp" in pictures else None,
        states={str(generation): record.hash for generation, record in records.items()},
        pictures={} if scene.figure.plot else {k: p.hash for k, p in sorted(pictures.items())},
    )


def _numbers(world: Subject, end: Record) -> entries.Numbers:
    numbers = entries.Numbers(end.generation, end.hash, end.cells_hash)
    if isinstance(world, Simulation):
        cells = None if isinstance(world.state, OpenState) else world.state.grid.count
        return replace(numbers, population=world.state.population, cells=cells)
    assert end.outcome is not None
    sealed = end.outcome.decisions == "sealed"
    return replace(
        numbers, log_hash=end.outcome.log_hash, measures=end.outcome.measures, sealed=sealed
    )
