"""Data for the figures of the gallery, and the list of their kinds."""

import numpy as np

X = np.linspace(0, 2 * np.pi, 41)
Y = np.sin(X)
A, B, C = np.random.default_rng(0).normal(size=(3, 60))
GX, GY = np.meshgrid(np.linspace(-2, 2, 17), np.linspace(-1.5, 1.5, 13))
Z = np.exp(-(GX**2) - GY**2) + 0.1 * GX
DAYS = np.arange("2024-01-01", "2024-02-11", dtype="datetime64[D]")

_KINDS = {}


def kind(function):
    _KINDS.setdefault(function.__module__, {})[function.__name__] = function
    return function


def kinds_in(module):
    return _KINDS[module.__name__]
