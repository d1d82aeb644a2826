"""Comparing measures: exactly, or within a model's tolerances."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

from samebits.base.errors import InputError, suggest
from samebits.scenes.content.recorded import Cell, Recorded
from samebits.scenes.keys import Claims

Tolerances = dict[str, tuple[float, float]]
"""Relative and absolute, by measure. An exact model has None in their place."""
DEFAULT = (1e-9, 1e-9)
PICTURE = "picture"
"""The name under which a model gives the tolerance of its pixels."""
_DEFAULT_FOR_PICTURES = 0.004
"""About one level of 255 in every pixel."""


def loosest(each: Iterable[Tolerances | None]) -> Tolerances | None:
    """The tolerances of a figure that shows several models, or None if all of them are exact.

    Each measure gets the pair with the largest relative tolerance, and among those the largest
    absolute.
    """
    declared = [tolerances for tolerances in each if tolerances is not None]
    pairs = sorted(pair for tolerances in declared for pair in tolerances.items())
    return dict(pairs) if declared else None


def check_names(tolerances: Tolerances, measures: Iterable[str]) -> None:
    """Refuse a tolerance whose name looks like a misspelt measure.

    Other unknown names are allowed, since a model leaves out a measure that has no value yet.
    """
    given = {name.partition(".")[0] for name in measures}
    for name in sorted(tolerances.keys() - given - {PICTURE}):
        if hint := suggest(name, sorted(given - set(tolerances))):
            raise InputError(f"the model has a tolerance for {name!r}, and no such measure.{hint}")


def of_measure(name: str, tolerances: Tolerances) -> tuple[float, float]:
    """A measure's relative and absolute tolerance. A name such as wait.4.low counts as `wait`."""
    return tolerances.get(name.partition(".")[0], DEFAULT)


def is_close(name: str, expected: float, found: float, tolerances: Tolerances | None) -> bool:
    """Whether two values of a measure agree."""
    if tolerances is None:
        return expected == found
    relative, absolute = of_measure(name, tolerances)
    return abs(found - expected) <= absolute + relative * abs(expected) < math.inf


def _meets_claim(name: str, claimed: float, found: float, tolerances: Tolerances | None) -> bool:
    """Whether a measure has its claimed value, within a tolerance that the claim's size limits.

    An absolute tolerance is for noise around 0, and must not swallow a small claimed value. So it
    is cut to half of that value if the model declares it, and to a thousandth if it is the default.
    """
    if tolerances is not None and claimed:
        measure = name.partition(".")[0]
        relative, absolute = tolerances.get(measure, DEFAULT)
        share = 0.5 if measure in tolerances else 0.001
        tolerances = {measure: (relative, min(absolute, share * abs(claimed)))}
    return is_close(name, claimed, found, tolerances)


def first_difference(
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
            if not is_close(name, a, b, tolerances):
                point = f" at point {i}" * (len(was) > 1)
                return f"{name} moved from {a!r} to {b!r}{point}, which is past its tolerance"
    return None


def sketch_difference(expected: str, found: str, tolerances: Tolerances) -> str | None:
    """A clause if two sketches of pixels are too far apart, by the root mean square of a frame.

    A sketch is the text of a `PixelSketch`: width, height, number of frames, and then its sums.
    The distance is for one of a pixel's 3 channels, on a scale where 255 levels make 1.
    """
    if not all(re.fullmatch("-?[0-9]{1,18}", word) for word in expected.split()):
        return "the sketch of its picture cannot be read"
    was, now = (list(map(int, sketch.split())) for sketch in (expected, found))
    if was[:3] != now[:3] or len(was) != len(now):
        return "the picture has another size or count of frames"
    squares = sum((a - b) ** 2 for a, b in zip(was, now, strict=True))
    distance = math.sqrt(squares / (3 * now[0] * now[1])) / 255
    _, allowed = tolerances.get(PICTURE, (0, _DEFAULT_FOR_PICTURES))
    if distance <= allowed:
        return None
    return f"the picture moved by about {distance:.2g}, which is past its tolerance of {allowed:g}"


def false_measures(
    claims: Claims, measures: Mapping[str, float], recorded: Recorded, tolerances: Tolerances | None
) -> Iterator[str]:
    """A sentence for each claim that does not hold. One on a column is about each of its cells."""
    for name, claimed in (claims.measures or {}).items():
        if not (values := [measures[name]] if name in measures else recorded.find(name)):
            names = [*measures, *recorded.names()]
            advice = f"{suggest(name, names)} Valid: {', '.join(names[:40])}"
            yield f"the scene claims the measure {name!r}, and there is none.{advice}"
        elif wrong := [v for v in values if not _holds(name, claimed, v, tolerances)]:
            said = f"from {claimed[0]} to {claimed[1]}" if isinstance(claimed, tuple) else claimed
            subject = "it" if len(values) == 1 else "one of its cells"
            found = "missing" if wrong[0] is None else wrong[0]
            yield f"the scene claims that {name} is {said}, and {subject} is {found}"


def _holds(
    name: str, claimed: float | str | tuple[float, float], found: Cell, within: Tolerances | None
) -> bool:
    if isinstance(claimed, str) or not isinstance(found, int | float):
        return claimed == found
    if isinstance(claimed, tuple):
        return claimed[0] <= found <= claimed[1]
    return _meets_claim(name, claimed, found, within)
