"""A scene's numbers as text, for prose and captions to quote."""

import msgspec

from samebits.automata.rules.registry import parse
from samebits.book.checking import Verdict
from samebits.scenes.placeholders import worded


def _name(rule: str) -> str:
    return parse(rule)[1].label.partition("@")[0]


def numbers(verdict: Verdict) -> dict[str, str]:
    """Those where the commands end, and those that the scene claims."""
    assert verdict.source is not None
    assert verdict.result is not None
    scene = verdict.source.scene
    reached = msgspec.structs.asdict(verdict.result.numbers)
    measures, _ = reached.pop("measures"), reached.pop("sealed")
    if verdict.result.pin.within is not None:  # hashes would differ from one machine to the next
        reached = {"generation": reached["generation"]}
    values = {
        **reached,
        "seed": str(scene.seed),
        "rule": ", ".join(_name(automaton.rule or "") for automaton in scene.automata),
        "lost": scene.claims.lost,
        "period": scene.claims.period,
        "displacement": scene.claims.displacement,
        "dies": None if isinstance(scene.claims.dies, bool) else scene.claims.dies,
        **(msgspec.structs.asdict(scene.claims.highway) if scene.claims.highway else {}),
        "replications": scene.sweep and scene.sweep.replications,
        **measures,
    }
    known = {key: value for key, value in values.items() if value is not None}
    return {key: worded(v) if isinstance(v, int | float) else str(v) for key, v in known.items()}
