"""The figures of the gallery with annotations, layouts, projections and chosen ticks."""

import matplotlib as mpl
import numpy as np
from matplotlib import (
    collections,
    dates,
    offsetbox,
    patches,
    patheffects,
    ticker,
    transforms,
)
from matplotlib import pyplot as plt
from mpl_toolkits.axes_grid1 import anchored_artists, inset_locator, make_axes_locatable

from tests.scenes.artists.samples import DAYS, GX, GY, A, B, C, X, Y, Z, kind


def axes_3d():
    return plt.figure().add_subplot(projection="3d")


@kind
def annotations(d):
    plt.plot(X, Y)
    plt.annotate(
        "top", d([1.5, 1]), (20, -30), textcoords="offset points", arrowprops={"arrowstyle": "->"}
    )
    plt.annotate("low", (4.7, -1), (0.2, 0.2), textcoords="axes fraction", arrowprops={"width": 2})
    plt.text(0.1, 0.9, "(a)", transform=plt.gca().transAxes, bbox={"boxstyle": "round"})
    plt.figtext(0.5, 0.01, "note", path_effects=[patheffects.withStroke(linewidth=2)])


@kind
def shapes(d):
    axes = plt.gca()
    turned = transforms.Affine2D().rotate_deg(30) + axes.transData
    axes.add_patch(patches.Circle(d([0.5, 0.4]), 0.2, fill=False))
    axes.add_patch(patches.Arc((0.5, 0.5), 0.6, 0.4, theta2=90))
    axes.add_patch(patches.Rectangle((0.3, 0), 0.2, 0.1, transform=turned))
    axes.add_patch(patches.FancyBboxPatch((0.1, 0.7), 0.2, 0.1))
    axes.add_patch(patches.FancyArrowPatch((0, 0), (1, 1), arrowstyle="-|>", mutation_scale=9))
    axes.add_patch(patches.RegularPolygon((0.8, 0.2), 5, radius=0.1))
    axes.arrow(0.1, 0.1, 0.2, 0.3, width=0.01)


@kind
def own_collections(d):
    axes, points = plt.gca(), np.column_stack([X, Y])
    segments = np.stack([points[:-1], points[1:]], axis=1)
    axes.add_collection(collections.LineCollection(segments, array=d(X[1:])))
    axes.add_collection(collections.PatchCollection([patches.Circle((1, 0), 0.3)]))
    ellipses = collections.EllipseCollection(
        X / 9, X / 20, X, units="xy", offsets=points, offset_transform=axes.transData
    )
    axes.add_collection(ellipses)
    axes.set(xlim=(0, 7), ylim=(-1, 1))


@kind
def clipped_image(d):
    circle = patches.Circle(d([8, 6]), 5, transform=plt.gca().transData)
    plt.imshow(Z).set_clip_path(circle)


@kind
def table(d):
    plt.table([[f"{value:.2f}" for value in d([1, 2, 3])]], colLabels=list("abc"), loc="center")


@kind
def boxes(d):
    axes = plt.gca()
    axes.add_artist(offsetbox.AnchoredText("n = 3", "upper left"))
    axes.add_artist(anchored_artists.AnchoredSizeBar(axes.transData, 0.2, "2 mm", "lower right"))
    axes.add_artist(offsetbox.AnnotationBbox(offsetbox.OffsetImage(d(Z)), (0.5, 0.5)))


@kind
def inset(d):
    plt.plot(X, Y)
    inner = plt.gca().inset_axes((0.6, 0.6, 0.3, 0.3), xlim=(1, 2), ylim=(0.8, 1))
    inner.plot(X, d(Y))
    plt.gca().indicate_inset_zoom(inner)


@kind
def toolkit_inset_and_divider(d):
    axes = plt.gca()
    side = make_axes_locatable(axes).append_axes("right", "5%", pad=0.1)
    plt.colorbar(axes.imshow(d(Z)), cax=side)
    inset_locator.mark_inset(axes, inset_locator.zoomed_inset_axes(axes, 2), 2, 4)


@kind
def twin_axes(d):
    plt.plot(X, Y)
    plt.twinx().plot(X, d(X**2), "r")
    plt.tick_params(axis="y", colors="r")


@kind
def secondary_axis(d):
    plt.plot(X, d(Y))
    plt.gca().secondary_xaxis("top", functions=(np.rad2deg, np.deg2rad)).set_xlabel("degrees")


@kind
def subfigures(d):
    left, right = plt.figure(layout="constrained").subfigures(1, 2, width_ratios=(2, 1))
    left.subplots(2, sharex=True)[0].plot(X, Y)
    right.colorbar(right.subplots().imshow(d(Z)))
    left.suptitle("Left")
    plt.suptitle("Both")


@kind
def mosaic(d):
    figure, axes = plt.subplot_mosaic("ab;cc", layout="tight")
    axes["a"].plot(X, d(Y), label="sine")
    axes["c"].set_title("wide", loc="left")
    figure.add_artist(
        patches.ConnectionPatch((1, 0), (0.5, 0.5), "data", axesA=axes["a"], axesB=axes["b"])
    )
    figure.legend()
    figure.supxlabel("time")


@kind
def equal_aspect(d):
    plt.plot(np.cos(X), d(Y))
    plt.axis("equal")
    plt.xlim(-2, 3)


@kind
def polar(d):
    axes = plt.subplot(projection="polar")
    axes.plot(X, d(Y + 2))
    axes.bar([0, 2], [1, 2], width=0.5)
    axes.set_theta_zero_location("N")
    axes.set_rticks([1, 2])


@kind
def radar(d):
    axes = plt.subplot(projection="polar")
    axes.fill([0, 2, 4], d([1, 3, 2]))
    axes.set_thetagrids([0, 115, 229], ["speed", "size", "cost"])


@kind
def map_projection(d):
    plt.subplot(projection="mollweide").scatter(d(A), B / 3)


@kind
def date_axis(d):
    plt.plot(DAYS, d(Y))
    plt.annotate("here", (DAYS[9], 0.5))
    plt.gca().xaxis.set(
        major_locator=dates.WeekdayLocator(), major_formatter=dates.DateFormatter("%d %b")
    )
    plt.gcf().autofmt_xdate()


@kind
def automatic_dates(d):
    plt.bar(DAYS, d(Y))


@kind
def tick_rules(d):
    axes = plt.gca()
    axes.plot(X, d(Y))
    axes.xaxis.set(major_locator=ticker.MultipleLocator(2), major_formatter=lambda x, _: f"{x:g} s")
    axes.yaxis.set_major_formatter(ticker.PercentFormatter(1))
    axes.minorticks_on()
    axes.spines[["top", "right"]].set_visible(False)
    axes.spines["bottom"].set_position("zero")


@kind
def style_sheet(d):
    mpl.style.use("ggplot")
    plt.plot(X, d(Y), "o-")


@kind
def lines_and_points_3d(d):
    axes = axes_3d()
    axes.plot(X, Y, X)
    axes.scatter(A, B, d(C), c=C, s=20 + A**2)
    axes.scatter(B, A, C, color="r", label="red")
    axes.text(0, 0, 0, "origin")
    axes.set_zlabel("height")
    axes.legend()


@kind
def surface_3d(d):
    axes = axes_3d()
    axes.plot_surface(GX, GY, d(Z), cmap="viridis")
    axes.contour(GX, GY, Z, offset=-1)
    axes.view_init(20, 40)


@kind
def shaded_surface_3d(d):
    axes_3d().plot_trisurf(A, B, d(C))


@kind
def wireframe_3d(d):
    axes_3d().plot_wireframe(GX, GY, d(Z))


@kind
def bars_3d(d):
    axes = axes_3d()
    axes.bar3d([0, 1], [0, 1], 0, 0.5, 0.5, d([1, 2]))
    axes.bar([0, 1], [1, 2], zs=3, zdir="y")


@kind
def pie_without_labels(d):
    plt.pie(d([3, 1, 2]), autopct="%d%%", startangle=90)
    plt.legend(plt.gca().patches, list("abc"))


@kind
def engineering_units(d):
    plt.plot(d(Y) * 1e6)
    plt.gca().yaxis.set_major_formatter(ticker.EngFormatter("Hz"))


@kind
def empty_and_missing(d):
    plt.plot([], [], label="none")
    plt.scatter([], [])
    plt.plot(X, np.where(X > 3, np.nan, d(Y)))
    plt.legend()
