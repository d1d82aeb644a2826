import numpy as np
import pytest
from matplotlib import colors
from matplotlib.figure import Figure

from samebits.scenes.content.comparing import content_difference
from tests.scenes.artists.gallery import content, noisy

X = np.linspace(0, 6, 36)
LIMITS = {"vmin": -1, "vmax": 1}
PLOTS = {
    "imshow": lambda a, z: a.imshow(z.reshape(6, 6), **LIMITS),
    "pcolormesh": lambda a, z: a.pcolormesh(z.reshape(6, 6), **LIMITS),
    "two slopes": lambda a, z: a.imshow([z], norm=colors.TwoSlopeNorm(0, **LIMITS)),
    "scatter": lambda a, z: a.scatter(X, X, c=z, **LIMITS),
    "line": lambda a, z: (a.plot(z), a.set_ylim(-1, 1)),
    "equal": lambda a, z: (a.plot(X, z), a.axis("equal"), a.axis((0, 6, -1, 1))),
    "quiver": lambda a, z: a.quiver(X, X, z, X, scale=20),
}


def pin(plot, values, tolerance=1e-9):
    plot(axes := Figure().subplots(), values)
    return content(axes.figure, tolerance)


@pytest.mark.parametrize(
    ("fill", "tolerance"), [(1e12, 1e-9), (-1e20, 1e-9), (9.97e36, 1e-9), (1e300, 0), (-9999, 1e-3)]
)
@pytest.mark.parametrize("kind", PLOTS)
def test_a_fill_value_hides_no_other_value(kind, fill, tolerance):
    values = np.r_[fill, np.sin(X[1:])]
    pinned = pin(PLOTS[kind], values, tolerance)
    assert content_difference(pinned, pin(PLOTS[kind], noisy(values), tolerance)) is None
    assert content_difference(pinned, pin(PLOTS[kind], np.r_[fill, -values[1:]], tolerance))


def test_a_fill_value_hides_no_colour_limit():
    values = np.r_[9.97e36, np.sin(X[1:])]
    wider = pin(lambda a, z: a.scatter(X, X, c=z, vmin=-1, vmax=1.5), values)
    assert "colour limits at [1] moved" in content_difference(pin(PLOTS["scatter"], values), wider)


def test_a_fill_value_hides_no_slope_out_of_view():
    old, new = (pin(PLOTS["line"], np.array([1e20, 0, peak, 0])) for peak in (5, 50))
    assert "within the limits at [2] moved" in content_difference(old, new)
