"""What a scene says of itself, against what running it gave."""

from typing import TYPE_CHECKING

from samebits.automata.scene.claim_keys import Claims
from samebits.base.errors import MismatchError
from samebits.scenes.keys import Record, Scene

if TYPE_CHECKING:  # a build with nothing to render checks claims without loading numba
    from samebits.automata.runtime.simulation import Simulation


def false_population(claims: Claims, population: int) -> list[str]:
    """A sentence if the claimed population is wrong."""
    if claims.population in (None, population):
        return []
    return [f"the scene claims a population of {claims.population}, and it is {population}"]


def faults(scene: Scene, world: "Simulation") -> list[str]:
    """How a world that has replayed a scene falls short of its claims and its record."""
    from samebits.automata.runtime.claims.checks import false_by_running

    return [
        *(missed(scene.record, world.record()) if scene.record else ()),
        *false_population(scene.claims, world.state.population),
        *false_by_running(scene, world),
    ]


def insist(found: list[str]) -> None:
    if found:
        raise MismatchError("; ".join(found))


def missed(recorded: Record, reached: Record) -> list[str]:
    for key in ("generation", "cells_hash", "hash"):
        theirs, ours = getattr(recorded, key), getattr(reached, key)
        if theirs != ours:
            return [
                f"samebits {recorded.version[:20]} recorded {key} {str(theirs)[:64]}, "
                f"and the replay in {reached.version} gives {ours}"
            ]
    return []
