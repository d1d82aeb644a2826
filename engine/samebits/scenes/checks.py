"""Replaying a scene, and comparing what it reaches with its claims and its record.

A record is the hashes and measures that samebits wrote into a saved scene or picture.
"""

from typing import Any

from samebits.base.errors import MismatchError
from samebits.base.heartbeat import Progress
from samebits.scenes import registry
from samebits.scenes.content.comparing import content_difference
from samebits.scenes.keys import Record
from samebits.scenes.tolerances import Tolerances, first_difference
from samebits.scenes.world import World


def replay_and_compare(
    world: World[Any], record: Record | None, progress: Progress | None = None
) -> list[str]:
    """Run a world to the end of its scene. Gives a sentence for each thing that does not hold."""
    world.replay(progress)
    scene, source = world.scene, registry.source_of(world.scene)
    errors = _record_errors(record, world.record(), world.tolerances) if record else []
    errors += source.false_claims(scene, world.measures, world.recorded, world.tolerances)
    return [*errors, *source.check_claims(world)]


def raise_on_failure(errors: list[str]) -> None:
    """Raise MismatchError with these sentences, if there are any."""
    if errors:
        raise MismatchError("; ".join(errors))


def _record_errors(recorded: Record, reached: Record, tolerances: Tolerances | None) -> list[str]:
    """The first difference, and then which models have changed since the record was made."""
    was, now = recorded.outcome, reached.outcome
    if reached.content is not None:
        moved = content_difference(recorded.content or {}, reached.content)
        return [f"it is not as recorded: {moved}"] if moved else []
    if now and not was:
        return ["its record has no outcome"]
    if not (difference := _first_difference(recorded, reached, tolerances)):
        return []
    errors, recorded_models = [difference], was.models if was else {}
    for name, model in now.models.items() if now else ():
        old = recorded_models.get(name, model)
        if any(old[key] != model[key] for key in old.keys() & model.keys()):
            versions = f"it was at version {old.get('version')}, and is at {model['version']}"
            errors.append(f"the files of {name} have changed since: {versions}")
    return errors


def _first_difference(recorded: Record, reached: Record, tolerances: Tolerances | None) -> str:
    """A clause on how two records differ, or "". With tolerances, no hash is compared.

    The recorded text is cut short, since it may come from a stranger's file.
    """
    for key in ("generation", "cells_hash", "hash") if tolerances is None else ():
        if (theirs := getattr(recorded, key)) != (ours := getattr(reached, key)):
            as_recorded = f"samebits {recorded.version[:20]} recorded {key} {str(theirs)[:64]}"
            return f"{as_recorded}, and the replay in {reached.version} gives {ours}"
    was, now = recorded.outcome, reached.outcome
    if was is None or now is None:
        return ""
    old, new = ({name: [value] for name, value in each.measures.items()} for each in (was, now))
    if difference := first_difference(old, new, tolerances):
        return f"it is not as recorded: {difference}"
    for key in ("decisions", "log_hash") if tolerances is None else ("decisions",):
        if getattr(was, key) != getattr(now, key):
            return f"its record has other {key} than the replay gives"
    return ""
