"""Comparing measures: exactly, or within a model's tolerances."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

from samebits.automata.scene.claim_keys import Claims
from samebits.base.errors import suggestion

Tolerances = dict[str, tuple[float, float]]
"""Relative and absolute, by measure. An exact model has None in their place."""
USUAL = (1e-9, 1e-9)
PICTURE = "picture"
"""The name under which a model gives the tolerance of its pixels."""
_USUAL_FOR_PICTURES = 0.004
"""About one level of 255 in every pixel."""


def loosest(each: Iterable[Tolerances | None]) -> Tolerances | None:
    """Those of a figure that shows several models."""
    declared = [own for own in each if own is not None]
    pairs = sorted(pair for own in declared for pair in own.items())
    return dict(pairs) if declared else None


def close(name: str, expected: float, found: float, tolerances: Tolerances | None) -> bool:
    """A name such as wait.4.low has the tolerances of the measure that it starts with."""
    if tolerances is None:
        return expected == found
    relative, absolute = tolerances.get(name.partition(".")[0], USUAL)
    return abs(found - expected) <= absolute + relative * abs(expected) < math.inf


def _bears_out(name: str, claimed: float, found: float, tolerances: Tolerances | None) -> bool:
    """An absolute tolerance is for noise around 0. It must not swallow a small claimed value."""
    if tolerances is not None and claimed:
        measure = name.partition(".")[0]
        relative, absolute = tolerances.get(measure, USUAL)
        share = 0.5 if measure in tolerances else 0.001
        tolerances = {measure: (relative, min(absolute, share * abs(claimed)))}
    return close(name, claimed, found, tolerances)


def first_apart(
    expected: Mapping[str, Sequence[float]],
    found: Mapping[str, Sequence[float]],
    tolerances: Tolerances | None,
) -> str | None:
    """A clause on the first series of numbers that is not as expected."""
    for name in {**expected, **found}:
        was, now = expected.get(name, ()), found.get(name, ())
        if len(was) != len(now):
            return f"{name} has {len(now)} values, not {len(was)}"
        for i, (a, b) in enumerate(zip(was, now, strict=True)):
            if not close(name, a, b, tolerances):
                point = f" at point {i}" * (len(was) > 1)
                return f"{name} moved from {a!r} to {b!r}{point}, which is past its tolerance"
    return None


def _picture_tolerance(tolerances: Tolerances) -> float:
    return tolerances[PICTURE][1] if PICTURE in tolerances else _USUAL_FOR_PICTURES


def pictures_apart(expected: str, found: str, tolerances: Tolerances) -> str | None:
    """A clause if two sketches of pixels are too far apart, by the root mean square of a frame."""
    if not all(re.fullmatch("-?[0-9]{1,18}", word) for word in expected.split()):
        return "the sketch of its picture cannot be read"
    was, now = (list(map(int, sketch.split())) for sketch in (expected, found))
    if was[:3] != now[:3] or len(was) != len(now):
        return "the picture has another size or count of frames"
    squares = sum((a - b) ** 2 for a, b in zip(was, now, strict=True))
    distance = math.sqrt(squares / (3 * now[0] * now[1])) / 255
    if distance <= (allowed := _picture_tolerance(tolerances)):
        return None
    return f"the picture moved by about {distance:.2g}, which is past its tolerance of {allowed:g}"


def false_measures(
    claims: Claims, measures: Mapping[str, float], tolerances: Tolerances | None
) -> Iterator[str]:
    """A sentence for each claim on a measure that does not hold."""
    for name, claimed in (claims.measures or {}).items():
        if name not in measures:
            yield (
                f"the scene claims the measure {name!r}, and there is none."
                f"{suggestion(name, measures)} Valid: {', '.join(list(measures)[:40])}"
            )
        elif isinstance(claimed, tuple):
            if not claimed[0] <= (value := measures[name]) <= claimed[1]:
                least, most = claimed
                yield f"the scene claims that {name} is from {least} to {most}, and it is {value}"
        elif not _bears_out(name, claimed, measures[name], tolerances):
            yield f"the scene claims that {name} is {claimed}, and it is {measures[name]}"


def in_words(tolerances: Tolerances) -> str:
    def pair(relative: float, absolute: float) -> str:
        return f"{relative:g} relative plus {absolute:g} absolute".replace("e-0", "e-")

    own = "".join(f"; {name} to {pair(*tolerances[name])}" for name in tolerances)
    return f"Not bit for bit: other machines agree on its numbers to {pair(*USUAL)}{own}."
