"""Who touches whom, worked out from bare polygons. It shares no code with the engine."""

import math
from collections import defaultdict


def key(point):
    return round(point[0] * 1000 + 0.123), round(point[1] * 1000 + 0.123)


def middle(polygon):
    return tuple(sum(axis) / len(polygon) for axis in zip(*polygon, strict=True))


def bearing(origin, point):
    """Clockwise from north, with y down."""
    return (math.atan2(point[0] - origin[0], origin[1] - point[1]) + 1e-6) % math.tau


def contacts(polygons):
    """For each polygon, how many corners it shares with each other one."""
    at_corner = defaultdict(list)
    for i, polygon in enumerate(polygons):
        for point in polygon:
            at_corner[key(point)].append(i)
    shared = [defaultdict(int) for _ in polygons]
    for group in at_corner.values():
        for i in group:
            for j in group:
                if i != j:
                    shared[i][j] += 1
    return shared


class Graph:
    """The neighbours of a rectangle of cells, laid among its copies on a torus.

    `edge` and `touch` list, clockwise from north, (cell, whether that is inside the rectangle).
    `periods` are the two vectors by which the rectangle repeats.
    """

    def __init__(self, polygons, periods, copies):
        (ax, ay), (bx, by) = periods
        count = len(polygons)
        xs, ys = zip(*(point for polygon in polygons for point in polygon), strict=True)
        left, right, top, bottom = min(xs) - 5, max(xs) + 5, min(ys) - 5, max(ys) + 5
        plane, origin = list(polygons), list(range(count))
        for i in range(-copies, copies + 1):
            for j in range(-copies, copies + 1):
                for cell, polygon in enumerate(polygons if i or j else ()):
                    moved = [(x + i * ax + j * bx, y + i * ay + j * by) for x, y in polygon]
                    x, y = moved[0]
                    if left < x < right and top < y < bottom:
                        plane.append(moved)
                        origin.append(cell)
        shared, middles = contacts(plane), [middle(polygon) for polygon in plane]
        self.edge, self.touch, self.bearings = [], [], []
        for i in range(count):
            around = sorted(shared[i], key=lambda j, i=i: bearing(middles[i], middles[j]))
            sides = [j for j in around if shared[i][j] == 2]
            assert len(sides) == len(polygons[i]), "the copies leave a gap"
            first = around.index(sides[0])
            self.touch.append([(origin[j], j < count) for j in around[first:] + around[:first]])
            self.edge.append([(origin[j], j < count) for j in sides])
            self.bearings.append([bearing(middles[i], middles[j]) for j in sides])
