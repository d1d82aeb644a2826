"""Tilings of the plane, as polygons and a neighbour graph. Nothing here knows about rules.

`registry` finds a tiling by name. A world runs on a `Grid`, which is a rectangle of a periodic
tiling, or on a `Patch`, which is a piece of an aperiodic one; `domain` serves both alike.

Throughout, x runs to the right and y runs down, and "clockwise" is as seen on the screen.
"""
