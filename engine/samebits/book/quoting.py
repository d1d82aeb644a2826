"""A scene's numbers as text, for prose and captions to quote."""

import re

import msgspec

from samebits.book.checking import Verdict
from samebits.errors import suggestion, unknown


def numbers(verdict: Verdict) -> dict[str, str]:
    """Those where the commands end, and those that the scene claims."""
    assert verdict.source is not None
    assert verdict.result is not None
    scene = verdict.source.scene
    values = {
        **msgspec.structs.asdict(verdict.result.numbers),
        "seed": str(scene.seed),
        "rule": ", ".join(automaton.rule or "" for automaton in scene.automata),
        "period": scene.claims.period,
        "displacement": scene.claims.displacement,
        "dies": None if isinstance(scene.claims.dies, bool) else scene.claims.dies,
    }
    return {
        k: f"{v:,}" if isinstance(v, int) else str(v) for k, v in values.items() if v is not None
    }


def quote(verdict: Verdict, name: str) -> str:
    known = numbers(verdict)
    if name not in known:
        raise unknown(f"number of {verdict.id}:", name, known)
    return known[name]


def filled(text: str, verdict: Verdict) -> str:
    """The text with {population} and the like filled in. Other braces are left as they are."""
    names = [*numbers(verdict), "period", "displacement", "dies"]

    def fill(match: re.Match[str]) -> str:
        return quote(verdict, match[1]) if suggestion(match[1], names) else match[0]

    return re.sub(r"\{(\w{4,})\}", fill, text)
