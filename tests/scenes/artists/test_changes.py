import subprocess
import sys

import numpy as np
import pytest
import tomli_w
from matplotlib import colors, lines, patheffects, ticker, transforms
from matplotlib.artist import Artist
from matplotlib.figure import Figure

from samebits import InputError
from samebits.scenes.content.comparing import content_difference
from tests.scenes.artists.gallery import content, noisy

SQUARE = np.arange(16.0).reshape(4, 4)
MILLION = 1_000_000


def busy_axes():
    axes = Figure().subplots()
    axes.imshow(SQUARE)
    axes.plot([0, 1, 2], [1, 3, 2], "o-", label="one")
    axes.scatter([1, 2], [1, 2], s=[10, 20], color="k")
    axes.bar([0, 1], [1, 2])
    axes.annotate("peak", (1, 3), (2, 2), arrowprops={"arrowstyle": "->"})
    axes.set(title="Title", xlabel="x", xlim=(-1, 4))
    axes.set_xticks([1, 2], ["a", "b"])
    axes.legend()
    return axes


def shifted(axes):
    return transforms.offset_copy(axes.transData, axes.figure, x=2, units="points")


CHANGES = [
    (lambda a: a.lines[0].set_ydata([1, 3.5, 2]), "line 0, y at [1] moved by 0.5, from 3.0 to 3.5"),
    (lambda a: a.lines[0].set_data([1, 0, 2], [3, 1, 2]), "line 0, x at [0] moved by 1"),
    (lambda a: a.lines[0].set_color("r"), "line 0, style changed from 'colour #1f77b4"),
    (lambda a: a.lines[0].set_linestyle(":"), "line 0, style changed from 'line -' to 'line :"),
    (lambda a: a.lines[0].set_linewidth(2), "line 0, style changed from 'width 1.5' to 'width 2'"),
    (lambda a: a.lines[0].set_marker("s"), "line 0, style changed from 'marker o' to 'marker s'"),
    (lambda a: a.lines[0].set_markersize(7), "line 0, style changed from 'size 6' to 'size 7'"),
    (lambda a: a.lines[0].set_alpha(0.5), "line 0, style"),
    (lambda a: a.lines[0].set_drawstyle("steps"), "line 0, style"),
    (lambda a: a.lines[0].set_zorder(-1), "line 0, style changed from 'z 2' to 'z -1'"),
    (lambda a: a.lines[0].set_visible(False), "drawing order"),
    (lambda a: a.lines[0].set_path_effects([patheffects.Stroke(linewidth=3)]), "line 0, style"),
    (lambda a: a.lines[0].set_transform(a.transAxes), "line 0, coordinates is new"),
    (lambda a: a.lines[0].set_transform(shifted(a)), "line 0, coordinates is new"),
    (lambda a: a.images[0].set_data(SQUARE.T), "image 0, values moved"),
    (lambda a: a.images[0].set_cmap("magma"), "image 0, colour map changed from 'name viridis"),
    (lambda a: a.images[0].set_clim(0, 20), "image 0, colour limits at [1] moved by 5"),
    (lambda a: a.images[0].set_norm(colors.PowerNorm(2)), "image 0, colour map"),
    (lambda a: a.images[0].set_interpolation("bicubic"), "image 0, style"),
    (lambda a: a.collections[0].set_sizes([10, 21]), "collection 0, sizes at [1] moved by 1"),
    (lambda a: a.collections[0].set_facecolor(["k", "r"]), "collection 0, style"),
    (lambda a: a.patches[1].set_height(3), "bars 0, y at [1, 1] moved by 1, from 2.0 to 3.0"),
    (lambda a: a.patches[1].set_facecolor("r"), "bars 0, style"),
    (lambda a: a.patches[1].set_hatch("/"), "bars 0, style"),
    (lambda a: a.texts[0].set_text("top"), "text 0, words changed from 'peak' to 'top'"),
    (lambda a: setattr(a.texts[0], "xy", (1, 2)), "text 0, target, y moved by -1"),
    (lambda a: a.texts[0].set_fontweight("bold"), "text 0, style"),
    (lambda a: a.set_title("Other"), "title changed from 'Title' to 'Other'"),
    (lambda a: a.set_xlabel("y"), "x axis, label changed from 'x' to 'y'"),
    (lambda a: a.set_xticks([1, 2], ["a", "c"]), "x axis, ticks, labels changed"),
    (lambda a: a.set_xticks([1, 3], ["a", "b"]), "x axis, ticks, positions at [1] moved by 1"),
    (lambda a: a.get_xticklabels()[1].set_color("r"), "x axis, ticks, style of tick 1 is new"),
    (lambda a: a.yaxis.set_major_locator(ticker.MultipleLocator(2)), "y axis, ticks, rule"),
    (lambda a: a.yaxis.set_major_formatter("{x} m"), "y axis, ticks, rule"),
    (lambda a: a.ticklabel_format(axis="y", style="plain"), "y axis, ticks, rule"),
    (lambda a: a.tick_params(direction="in"), "x axis, ticks, style"),
    (lambda a: a.grid(axis="y"), "y axis, ticks, style"),
    (lambda a: a.legend(["two"]), "legend 0, entry 0 changed from 'one' to 'two'"),
    (lambda a: a.legend(loc="center"), "legend 0, layout"),
    (lambda a: a.get_legend().remove(), "drawing order"),
    (lambda a: a.set_yscale("symlog"), "y axis, scale changed from 'scale linear'"),
    (lambda a: a.set_xlim(-1, 5), "x axis, limits at [1] moved by 1, from 4.0 to 5.0"),
    (lambda a: a.set_ylim(2, 0), "y axis, limits is new"),
    (lambda a: a.invert_yaxis(), "y axis, scale"),
    (lambda a: a.set_aspect(2), "layout"),
    (lambda a: a.spines["top"].set_visible(False), "frame"),
    (lambda a: a.set_facecolor("k"), "frame"),
]


@pytest.mark.parametrize(("change", "message"), CHANGES, ids=[text for _, text in CHANGES])
def test_a_change_is_named(change, message):
    pinned = content((axes := busy_axes()).figure)
    change(axes)
    assert content_difference(pinned, content(axes.figure)).startswith(f"axes 0, {message}")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("scale", "spread", "pixel", "message"),
    [
        ("linear", lambda u: u, lambda y: y + 0.001, "y at [654321] moved by 0.001"),
        ("linear", lambda u: 2e4 + u / 24, lambda y: y + 4e-5, "y at [654321] moved by 4e-05"),
        ("linear", lambda u: 1.7e9 + 60 * u, lambda y: y + 0.06, "moved by"),
        ("linear", lambda u: u.astype("f4"), lambda y: y + 0.002, "moved by"),
        ("log", lambda u: 10 ** (30 * u - 30), lambda y: y * 1.05, "a factor of 1.05"),
        ("log", lambda u: (10 ** (-6 * u)).astype("f4"), lambda y: y * 1.02, "moved by"),
        ("symlog", lambda u: 10 ** (20 * u), lambda y: y * 1.05, "on its scale at [654321]"),
    ],
)
def test_one_point_of_a_million_moves_by_a_pixel(scale, spread, pixel, message):
    shares = np.random.default_rng(0).random(MILLION)
    shares[654_321] = 0.01
    y, axes = spread(shares), Figure().subplots()
    axes.set_yscale(scale)
    (line,) = axes.plot(y)
    pinned = content(axes.figure)
    line.set_ydata(
        y := np.nextafter(y, np.where(shares * 1e6 % 2 < 1, -np.inf, np.inf).astype(y.dtype))
    )
    assert content_difference(pinned, content(axes.figure)) is None
    y[654_321] = pixel(y[654_321])
    line.set_ydata(y)
    assert message in content_difference(pinned, content(axes.figure))


def test_a_pixel_is_smaller_within_chosen_limits():
    y, axes = np.linspace(0, 1e6, 1000), Figure().subplots()
    (line,) = axes.plot(y)
    axes.set_ylim(-1e-3, 1e-3)
    pinned = content(axes.figure)
    line.set_ydata(np.r_[2e-6, noisy(y[1:])])
    assert "y, within the limits at [0] moved by 2e-06" in content_difference(
        pinned, content(axes.figure)
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    ("subplots", "count", "place"), [(100, 2, "axes 99, line 1"), (1, 10_000, "axes 0, line 9999")]
)
def test_a_large_figure_has_a_small_pin_that_names_the_line(subplots, count, place):
    figure, random = Figure(), np.random.default_rng(0)
    for axes in figure.subplots(subplots, squeeze=False).flat:
        *_, line = axes.plot(random.random((20, count)))
    pinned = content(figure)
    assert len(tomli_w.dumps(pinned).encode()) <= 18_000
    line.set_ydata(line.get_ydata() + 0.001 * (np.arange(20) == 7))
    assert content_difference(pinned, content(figure)) == f"{place} changed, by roughly 0.001"


class OwnLine(lines.Line2D):
    def draw(self, renderer):
        super().draw(renderer)


class OwnEffect(patheffects.AbstractPathEffect):
    pass


@pytest.mark.parametrize(
    ("artist", "message"),
    [
        (OwnLine([0], [0]), "line 0: .* OwnLine shows: it has its own draw"),
        (Artist(), "artist 0: .* unknown kind of artist"),
        (lines.Line2D([0], [0], agg_filter=print), "line 0: .* agg filter"),
        (lines.Line2D([0], [0], path_effects=[OwnEffect()]), "line 0: .* path effect OwnEffect"),
    ],
)
def test_what_cannot_be_read_is_refused(artist, message):
    axes = Figure().subplots()
    axes.add_artist(artist)
    with pytest.raises(InputError, match=rf"^axes 0, {message}.*\[image\]"):
        content(axes.figure)


def test_a_subclass_that_draws_as_its_base_has_the_same_pin():
    one, other = Figure(), Figure()
    one.add_artist(lines.Line2D([0, 1], [0, 1]))
    other.add_artist(type("Subclass", (lines.Line2D,), {})([0, 1], [0, 1]))
    assert content(one) == content(other)


def test_reading_loads_no_numba():
    code = "import sys, samebits.scenes.artists.figures; sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
