"""A scene's numbers as text, for prose and captions to quote."""

from samebits.book.checking import Verdict
from samebits.scenes import registry
from samebits.scenes.placeholders import format_number


def numbers(verdict: Verdict) -> dict[str, str]:
    """Return, as text by name, a figure's final hashes and measures and its sources' variables."""
    assert verdict.figure is not None
    assert verdict.render is not None
    scene, record = verdict.figure.scene, verdict.render.record
    values: dict[str, object] = {"generation": record.generation, "seed": str(scene.seed)}
    if verdict.render.pin.within is None:  # else hashes would differ between machines
        log_hash = record.outcome and record.outcome.log_hash
        values |= {"hash": record.hash, "cells_hash": record.cells_hash, "log_hash": log_hash}
    for source in registry.sources_of(scene):
        values |= source.variables(scene)
    values |= verdict.render.measures
    return {key: _as_text(value) for key, value in values.items() if value is not None}


def _as_text(value: object) -> str:
    return format_number(value) if isinstance(value, int | float) else str(value)
