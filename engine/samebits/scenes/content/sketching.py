"""Summarising text and numbers, so that a small pin can tell a change from rounding noise.

A large array is kept as four sums with pseudo-random weights: a random projection. Noise of size e
in each of n values moves such a sum by about e * sqrt(n), while a value that moves by d moves it by
about d. So one value of a million stands out once it moves a few thousand times the noise.
"""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from samebits.base.installation import digest
from samebits.scenes.content import precision
from samebits.scenes.content.comparing import LOGARITHM, ON_ITS_SCALE, WITHIN_LIMITS, Content
from samebits.scenes.content.entries import Sketch as Sketch
from samebits.scenes.content.entries import sketch_text
from samebits.scenes.content.merging import fit_sketches
from samebits.scenes.content.noise import (
    allowances,
    has_outliers,
    is_cancellation,
    magnify_small_values,
    pull_in_outliers,
    relative_noise,
    transformed_allowances,
    was_float32,
)
from samebits.scenes.content.weights import weights_at

type Part = tuple[str, Any]
"""A place, such as "axes 0, line 1, y", and what is there: text or numbers, bare or wrapped."""
type _Array = np.ndarray[Any, Any]

MAX_LISTED = 8
MAX_LISTED_IN_FULL = 24
_CHUNK = 1 << 15
_HUGE, _SHRINK = 1.2345e290, 2.0**-64


@dataclass(eq=False)
class Scale:
    """An axis or a colour scale. All values that are plotted on one are judged by its extent."""

    span: float = 0
    """The distance between its limits if they were chosen, or else 0."""
    transform: Callable[[_Array], _Array] | None = None
    """If it is not linear, the function that gives the positions of values along it."""
    is_log10: bool = False
    least_tolerance: float = 0
    """For values that are known to be rougher than the scene's tolerance may say."""
    limits: tuple[float, float] | None = None
    """The lowest and the highest value that it shows, if values may lie beyond them."""


class Plotted(NamedTuple):
    """Numbers that are shown as positions or colours."""

    values: Any
    scale: Scale


class Published(NamedTuple):
    """Floats that a page may print, so that each is judged by its own size and none is noise."""

    values: _Array
    name: str
    """What pages call the number, the table or the column."""


class _Floats(NamedTuple):
    """An array with zeros for the values that are not finite, and the range of those that are."""

    place: str
    values: _Array
    gaps: str
    low: float
    high: float
    scale: Scale | None
    is_float32: bool
    is_transformed: bool = False
    least_allowed: float = 0


def sketch_parts(parts: Iterable[Part], tolerance: float, prefix: str = "") -> list[Sketch]:
    """Summarise each part at once, so that its arrays may change afterwards."""
    with np.errstate(all="ignore"):
        read: list[Sketch | _Floats] = []
        shares = {}
        for place, value in parts:
            if isinstance(value, Published):
                read.append(sketch := _sketch_published(prefix + place, value.values, tolerance))
                shares[value.name] = sketch.allowed
            else:
                read += _read(prefix + place, value)
        if shares:
            read.append(Sketch(precision.PLACE, precision.FORM, precision.format_shares(shares)))
        extents: dict[Scale, tuple[float, float]] = {}
        for each in read:
            if isinstance(each, _Floats) and each.scale:
                low, high = extents.get(each.scale, (math.inf, -math.inf))
                extents[each.scale] = min(low, each.low), max(high, each.high)
        return [
            each if isinstance(each, Sketch) else _sketch_floats(each, extents, tolerance)
            for each in read
        ]


def with_prefix(sketches: Iterable[Sketch], prefix: str) -> list[Sketch]:
    """The same sketches, with some words before each one's place."""
    return [sketch._replace(place=prefix + sketch.place) for sketch in sketches]


def as_content(sketches: Iterable[Sketch]) -> Content:
    """What a pin holds of these sketches."""
    return fit_sketches(sketches)


def _read(place: str, value: Any) -> Iterator[Sketch | _Floats]:
    """Sketch what is exact, and prepare floats, which must wait for the extent of their scale."""
    if isinstance(value, str):
        yield sketch_text(place, value)
        return
    value, scale = value if isinstance(value, Plotted) else (value, None)
    array = np.asanyarray(value)
    if array.dtype.kind == "c":
        scale = Scale()  # one half may be only the noise of the other
        yield _as_floats(f"{place}, real part", array.real, scale)
        yield _as_floats(f"{place}, imaginary part", array.imag, scale)
    elif array.dtype.kind not in "biuf":
        yield sketch_text(place, repr(array.tolist()))
    elif scale:
        yield from _read_plotted(place, array, scale)
    elif array.dtype.kind == "f":
        yield (floats := _as_floats(place, array, None))
        if (magnified := magnify_small_values(floats.values, floats.is_float32)) is not None:
            yield _transformed(floats, f"small values {LOGARITHM}", magnified)
    else:
        yield _sketch_whole_numbers(place, array)


def _read_plotted(place: str, array: _Array, scale: Scale) -> Iterator[_Floats]:
    """An outlier, such as a fill value, would hide the values in view, so those are read again."""
    values = np.ma.filled(array.astype(float), np.nan)
    floats = _as_floats(place, array, scale)
    is_huge = floats.scale is None
    low, high = (end / _SHRINK if is_huge else end for end in (floats.low, floats.high))
    if scale.limits and has_outliers(low, high, scale.limits):
        yield floats._replace(scale=Scale(least_tolerance=scale.least_tolerance))
        near, unseen = pull_in_outliers(values, scale.limits)
        in_view = _as_floats(f"{place}, {WITHIN_LIMITS}", near, scale)
        yield in_view._replace(is_float32=floats.is_float32, least_allowed=unseen)
    else:
        yield floats
    if scale.transform:
        positions = scale.transform(values.ravel()).reshape(values.shape)
        yield _transformed(floats, LOGARITHM if scale.is_log10 else ON_ITS_SCALE, positions)


def _transformed(source: _Floats, name: str, positions: _Array) -> _Floats:
    floats = _as_floats(f"{source.place}, {name}", positions, None)
    return floats._replace(is_float32=source.is_float32, is_transformed=True)


def _as_floats(place: str, array: _Array, scale: Scale | None) -> _Floats:
    values, gaps = np.ma.filled(array.astype(float), np.nan), ""
    low, high = _range_of(values)
    if values.size and not (math.isfinite(low) and math.isfinite(high)):
        finite = np.isfinite(values)
        kinds = np.isnan(values) + 2 * np.isposinf(values) + 3 * np.isneginf(values)
        gaps, (low, high) = digest(kinds.astype(np.uint8).tobytes()), _range_of(values[finite])
        values = np.where(finite, values, 0.0)
    if max(-low, high) > _HUGE:  # the sums would overflow
        values, low, high = values * _SHRINK, low * _SHRINK, high * _SHRINK
        gaps, scale = digest(gaps), None
    if is_cancellation(values, low, high):
        values, low, high = np.zeros_like(values), 0.0, 0.0
    is_float32 = array.dtype == np.float32 or was_float32(values)
    return _Floats(place, values, gaps, low, high, scale, is_float32)


def _range_of(values: _Array) -> tuple[float, float]:
    return float(values.min(initial=math.inf)), float(values.max(initial=-math.inf))


def _sketch_floats(
    floats: _Floats, extents: dict[Scale, tuple[float, float]], tolerance: float
) -> Sketch:
    place, values, gaps, low, high, scale, is_float32, is_transformed, least_allowed = floats
    largest = max(-low, high, 0.0)
    if scale:
        low, high = (0, scale.span) if scale.span else extents[scale]
        tolerance = max(tolerance, scale.least_tolerance)
    flat = values.ravel()
    if is_transformed:
        unit, as_float32 = transformed_allowances(flat, largest, high - low, tolerance)
    else:
        unit, as_float32 = allowances(flat, largest, (low, high), tolerance)
    unit = max(unit, least_allowed)
    allowed = max(unit, as_float32) if is_float32 else unit
    if not flat.size or (flat.size <= MAX_LISTED and not gaps):
        return Sketch(place, "values", "", values.shape, tuple(flat.tolist()), allowed, unit)
    return Sketch(place, "sums", gaps, values.shape, _weighted_sums(flat), allowed, unit)


def _sketch_published(place: str, array: _Array, tolerance: float) -> Sketch:
    """Sums get no more room than one value has, so that no value can move by more unnoticed."""
    flat, is_listed = array.astype(float).ravel(), array.size <= MAX_LISTED_IN_FULL
    noise = relative_noise(array.dtype, 0 if is_listed else array.size)
    allowed, finite = max(tolerance, noise), np.isfinite(flat)
    kinds = np.where(np.isnan(flat), 3, np.sign(flat) * (2 - finite)).astype(np.int8)
    if is_listed:
        form, numbers = "each", tuple(np.where(finite, flat, 0).tolist())
        exact = "" if finite.all() else digest((kinds * ~finite).tobytes())
    else:
        sizes = np.where(finite & (flat != 0), abs(flat), 1)
        logarithms = np.log(sizes)  # noqa: TID251 - their last bits are within the allowance
        form, numbers, exact = "ratios", _weighted_sums(logarithms), digest(kinds.tobytes())
    return Sketch(place, form, exact, array.shape, numbers, allowed, noise=noise)


def _sketch_whole_numbers(place: str, array: _Array) -> Sketch:
    """The digest decides. The sums only tell what moved."""
    flat, mask = np.ma.filled(array, 0).ravel(), np.ma.getmaskarray(array)
    if flat.size <= MAX_LISTED and not mask.any():
        return Sketch(place, "values", "", array.shape, tuple(map(int, flat.tolist())))
    signs_and_gaps = np.packbits([flat < 0, mask.ravel()]).tobytes()
    exact = digest(flat.astype("<i8").tobytes(), signs_and_gaps)
    values = flat.astype(float)
    largest = float(np.abs(values).max())
    allowed, _ = allowances(values, largest, (0, 0), 0)
    return Sketch(place, "sums", exact, array.shape, _weighted_sums(values), allowed)


def _weighted_sums(values: _Array) -> tuple[float, ...]:
    """The four sums. numpy adds in pairs, which loses far less than a matrix product may."""
    chunks = [
        (_weights(start, values.size) * values[start : start + _CHUNK]).sum(axis=1).tolist()
        for start in range(0, values.size, _CHUNK)
    ]
    return tuple(map(math.fsum, zip(*chunks, strict=True)))


@lru_cache(maxsize=16)
def _weights(start: int, size: int) -> _Array:
    indexes = np.arange(start, min(start + _CHUNK, size), dtype=np.uint64)
    sign, first, second = weights_at(indexes)
    return np.array([sign, sign * (indexes + 1) / size, first, second])
