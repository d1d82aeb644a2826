"""Constructions of aperiodic tilings, in exact integer coordinates.

Each module has a function `construct(level, half_side, margin, centre)` that returns a `RawPatch`.
It covers the supertile of `level`, or if that is None, the square that reaches `half_side` from
`centre` along each axis. It also covers a further distance `margin`, and a ring of tiles beyond.
"""
