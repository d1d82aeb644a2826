"""Many kinds of figure. Each takes `d`, through which its data pass, to be disturbed or not.

Run as a module, this prints the content of each as JSON, under whichever matplotlib it finds.
With --pins it leaves out that of each after a change and after drawing.
"""

import copy
import json
import sys
import warnings

import matplotlib as mpl
import numpy as np
from matplotlib import pyplot as plt
from matplotlib.path import Path

from samebits.scenes.artists.figures import figure_parts
from samebits.scenes.artists.limits import remember_limits
from samebits.scenes.content.sketching import as_content, sketch_parts
from tests.scenes.artists import composed_figures, library_figures, plot_figures
from tests.scenes.artists.samples import kinds_in

KINDS = kinds_in(plot_figures) | kinds_in(composed_figures) | kinds_in(library_figures)


def unchanged(values):
    return np.array(values, float)


def noisy(values):
    """Move each value by up to two units in its last place."""
    values = unchanged(values)
    return values + np.spacing(values) * np.random.default_rng(1).integers(-2, 3, values.shape) * (
        values != 0
    )


def changed(values):
    """Move one value by a fifth of the range."""
    values = unchanged(values)
    values.flat[values.size // 3] += 0.2 * (np.ptp(values) or 1)
    return values


def sketches(figure, tolerance=1e-9):
    return sketch_parts(figure_parts(figure), tolerance)


def content(figure, tolerance=1e-9):
    return as_content(sketches(figure, tolerance))


def make(kind, disturb=unchanged):
    """The figure of one kind, closed, so that pyplot does not keep it."""
    with mpl.rc_context(), warnings.catch_warnings(action="ignore"):
        plt.switch_backend("agg")
        plt.close("all")
        KINDS[kind](disturb)
        figure = plt.gcf()
        plt.close("all")
    return figure


def _copy_path(path, memo):
    twin = object.__new__(Path)
    vars(twin).update(copy.deepcopy(vars(path), memo), _readonly=False)
    return twin


def main():
    if mpl.__version_info__ < (3, 10, 5):  # its own recurses for ever since Python 3.14
        Path.__deepcopy__ = Path.deepcopy = _copy_path
    if sys.argv[1:] == ["--pins"]:
        print(json.dumps({kind: content(make(kind)) for kind in KINDS}, indent=1))
        return
    found = {}
    for kind in sys.argv[1:] or KINDS:
        figure = make(kind)
        found[kind] = {"fresh": content(figure), "changed": content(make(kind, changed))}
        figure.draw_without_rendering()
        found[kind]["drawn"] = content(figure)
    json.dump({"version": mpl.__version__, "kinds": found}, sys.stdout)


if __name__ == "__main__":
    with remember_limits():
        main()
