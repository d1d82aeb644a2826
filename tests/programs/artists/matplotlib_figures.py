"""The figures of the gallery that use matplotlib alone."""

import matplotlib as mpl
import numpy as np
from matplotlib import (
    collections,
    colors,
    dates,
    offsetbox,
    patches,
    patheffects,
    ticker,
    transforms,
)
from matplotlib import pyplot as plt
from mpl_toolkits.axes_grid1 import anchored_artists, inset_locator, make_axes_locatable

X = np.linspace(0, 2 * np.pi, 41)
Y = np.sin(X)
A, B, C = np.random.default_rng(0).normal(size=(3, 60))
GX, GY = np.meshgrid(np.linspace(-2, 2, 17), np.linspace(-1.5, 1.5, 13))
Z = np.exp(-(GX**2) - GY**2) + 0.1 * GX
DAYS = np.arange("2024-01-01", "2024-02-11", dtype="datetime64[D]")

KINDS = {}


def kind(function):
    KINDS[function.__name__] = function
    return function


def axes_3d():
    return plt.figure().add_subplot(projection="3d")


@kind
def lines(d):
    plt.plot(X, d(Y), "o--", label="sine")
    plt.plot(X, np.cos(X), dashes=(3, 1), label="cosine")
    plt.gca().set(title="Waves", xlabel="$t$", ylabel="height", xlim=(0, 7))
    plt.legend(title="Kind")
    plt.grid()


@kind
def log_log(d):
    plt.loglog(X[1:], d(X[1:] ** -6), marker="s")
    plt.grid(which="both")


@kind
def symlog_and_logit(d):
    plt.plot(d(X / 9 + 0.01), 100 * Y)
    plt.gca().set(xscale="logit", yscale="symlog")


@kind
def function_scale(d):
    plt.plot(X, d(X**2 + 1))
    plt.yscale("function", functions=(np.cbrt, lambda y: y**3))


@kind
def residuals_of_an_exact_fit(d):
    plt.plot(X, d(3 * X + 1) - (3 * X + 1))


@kind
def zero_beside_data(d):
    plt.plot(X, Y)
    plt.plot(np.sin(d(np.pi * np.arange(7))))


@kind
def steps_and_stairs(d):
    plt.step(X, d(Y), where="mid")
    plt.stairs(Y[1:], X, fill=True)


@kind
def stem(d):
    plt.stem(X, d(Y))


@kind
def error_bars(d):
    plt.errorbar(X, Y, yerr=d(0.1 + X / 50), xerr=0.05, capsize=2, label="runs")
    plt.legend(loc="upper left", bbox_to_anchor=(1, 1))


@kind
def scatter(d):
    plt.colorbar(plt.scatter(A, B, s=20 + C**2, c=d(C), cmap="plasma"), label="heat")


@kind
def scatter_with_legend(d):
    plt.scatter(d(A), B, marker="^", color="tab:red", edgecolor="k", label="one")
    plt.scatter(B, C, marker="x", label="two")
    plt.legend(ncols=2)


@kind
def bars(d):
    plt.bar_label(plt.bar(["a", "b", "c"], d([3, 1, 2]), hatch="/", yerr=0.2), fmt="%.1f")


@kind
def stacked_horizontal_bars(d):
    plt.barh(range(3), [3, 1, 2])
    plt.barh(range(3), d([1, 2, 4]), left=[3, 1, 2], color=["r", "g", "b"])
    plt.yticks(range(3), ["one", "two", "three"], rotation=30)


@kind
def broken_bars(d):
    plt.broken_barh(d([[1, 2], [5, 1]]), (0, 1))


@kind
def histograms(d):
    plt.hist(d(A), bins=15, density=True, alpha=0.5)
    plt.hist(B, histtype="step")


@kind
def histogram_2d(d):
    plt.hist2d(d(A), B, bins=12)


@kind
def hexbin(d):
    plt.hexbin(d(A), B, gridsize=9)


@kind
def ecdf(d):
    plt.ecdf(d(A))


@kind
def box_plot(d):
    plt.boxplot([d(A[:5]), B, C], notch=True, patch_artist=True)


@kind
def violins(d):
    plt.violinplot([d(A), B], showmedians=True)


@kind
def pie(d):
    plt.pie(
        d([1, 1, 2, 4]), labels=list("abcd"), autopct="%.1f", explode=(0, 0.1, 0, 0), shadow=True
    )


@kind
def doughnut(d):
    plt.pie(d([1, 1]), labels=["up", "down"], wedgeprops={"width": 0.4})


@kind
def filled_between(d):
    plt.fill_between(X, d(Y), Y + 1, where=X > 1, alpha=0.3, label="band")
    plt.legend()


@kind
def stack_plot(d):
    plt.stackplot(X, d(Y + 2), X)


@kind
def events(d):
    plt.eventplot([d(A), B], colors=["r", "b"])


@kind
def rules_and_spans(d):
    plt.plot(X, Y)
    plt.axhline(d([0.5])[0], color="k")
    plt.axvspan(1, 2, alpha=0.2)
    plt.axline((0, 0), slope=0.1)
    plt.vlines([3, 4], 0, 1, linestyles="dotted")


@kind
def image(d):
    plt.colorbar(plt.imshow(d(Z), extent=(-2, 2, -1, 1), origin="lower"), extend="both")


@kind
def image_with_log_norm(d):
    plt.colorbar(plt.matshow(d(10 ** (9 * Z)), norm="log"), orientation="horizontal")


@kind
def colour_image(d):
    plt.imshow(d(np.dstack([Z, Z**2, Z**3]) / 3 + 0.2), interpolation="nearest")
    plt.axis("off")


@kind
def mesh(d):
    plt.pcolormesh(GX, GY, np.ma.masked_where(GX > 1, d(Z)), norm=colors.TwoSlopeNorm(0.1))


@kind
def polygon_mesh(d):
    plt.pcolor(GX, GY, d(Z), norm=colors.BoundaryNorm([-1, 0, 0.5, 2], 256))
    plt.colorbar()


@kind
def contours_through_grid_points(d):
    plt.contour(GX, GY, d(GX**2 + GY**2), levels=[0.25, 1, 2, 4])


@kind
def labelled_contours(d):
    plt.clabel(plt.contour(GX, GY, d(Z), colors="k"))


@kind
def filled_contours(d):
    plt.colorbar(plt.contourf(GX, GY, d(GX**2 + GY**2), levels=[0.25, 1, 2, 4], extend="max"))


@kind
def triangles(d):
    plt.tripcolor(A, B, d(C), shading="gouraud")
    plt.tricontour(A, B, C)
    plt.triplot(A, B)


@kind
def quiver(d):
    plt.quiverkey(plt.quiver(GX, GY, d(-GY), GX, Z), 0.9, 1.05, 1, "1 m/s")


@kind
def barbs(d):
    plt.barbs(A, B, d(20 * C), 20 * A)


@kind
def streamlines(d):
    plt.streamplot(GX, GY, d(1.1 + Z), 0.3 * GX, color=Z, density=0.4)


@kind
def plain_streamlines(d):
    plt.streamplot(GX, GY, d(1.1 + Z), 0.3 * GX, density=0.4)


@kind
def spectrum(d):
    plt.psd(d(A), NFFT=32)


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
