"""The kinds of start: which keys go with each, and what puts it on a field."""

from typing import NamedTuple


class StartKind(NamedTuple):
    """What a key of `Start` that sets cells or ants means."""

    options: tuple[str, ...]
    """The other keys that may go with it."""
    method: str | None = None
    """The method of `BoundedPlacer` and of `OpenPlacer`, in runtime/starts/, that places it.
    A kind that normalising rewrites as `rle` has none."""


START_KINDS = {
    "cells": StartKind(("state",), "put_cells"),
    "random": StartKind(("size", "at", "state"), "put_random"),
    "pattern": StartKind(("at", "scale")),
    "rle": StartKind(("at", "scale"), "put_pattern"),
    "apgcode": StartKind(("at",)),
    "lenia": StartKind(("at", "name", "scale")),
    "pile": StartKind(("at",), "put_pile"),
    "ants": StartKind((), "put_ants"),
}
"""A start has at most one of these, and perhaps ants as well."""
