"""Replaying a scene, and comparing what it reaches with its claims and its record."""

from typing import Any

from samebits.base.errors import MismatchError
from samebits.base.heartbeat import Progress
from samebits.scenes import registry
from samebits.scenes.keys import Record
from samebits.scenes.tolerances import Tolerances, first_difference
from samebits.scenes.world import World


def replay_and_compare(
    world: World[Any], record: Record | None, progress: Progress | None = None
) -> list[str]:
    """Run a world to the end of its scene. Gives a sentence for each thing that does not hold."""
    world.replay(progress)
    scene, source = world.scene, registry.source_of(world.scene)
    return [
        *(_record_errors(record, world.record(), world.tolerances) if record else ()),
        *source.false_claims(scene, world.measures, world.tolerances),
        *source.check_claims(world),
    ]


def raise_on_failure(errors: list[str]) -> None:
    """Raise MismatchError with these sentences, if there are any."""
    if errors:
        raise MismatchError("; ".join(errors))


def _record_errors(recorded: Record, reached: Record, tolerances: Tolerances | None) -> list[str]:
    """The first difference, and then which models have changed since the record was made."""
    was, now = recorded.outcome, reached.outcome
    if now and not was:
        return ["its record has no outcome"]
    if not (difference := _first_difference(recorded, reached, tolerances)):
        return []
    errors = [difference]
    for name, model in now.models.items() if now and was else ():
        then = was.models.get(name, model) if was else model
        if any(then[key] != model[key] for key in then.keys() & model.keys()):
            errors.append(
                f"the files of {name} have changed since: it was at version "
                f"{then.get('version')}, and is at {model['version']}"
            )
    return errors


def _first_difference(recorded: Record, reached: Record, tolerances: Tolerances | None) -> str:
    for key in ("generation", "cells_hash", "hash") if tolerances is None else ():
        if (theirs := getattr(recorded, key)) != (ours := getattr(reached, key)):
            return (
                f"samebits {recorded.version[:20]} recorded {key} {str(theirs)[:64]}, "
                f"and the replay in {reached.version} gives {ours}"
            )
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
