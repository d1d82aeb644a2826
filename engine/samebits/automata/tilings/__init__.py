"""Geometry, as polygons and a neighbour graph. x runs to the right and y runs down."""
