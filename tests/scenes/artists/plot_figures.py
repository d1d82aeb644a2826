"""The figures of the gallery that are one kind of plot each."""

import numpy as np
from matplotlib import (
    colors,
)
from matplotlib import pyplot as plt

from tests.scenes.artists.samples import GX, GY, A, B, C, X, Y, Z, kind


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
