"""The figures of the gallery that pandas and seaborn draw."""

import numpy as np
from matplotlib import pyplot as plt
lazy import pandas as pd
lazy import seaborn as sns
lazy import seaborn.objects as so

from tests.scenes.artists.samples import kind


def frame(d):
    x, y, z = np.random.default_rng(0).normal(size=(3, 24))
    return pd.DataFrame(
        {"x": x, "y": d(y), "z": z, "group": list("abc") * 8, "half": list("uv") * 12}
    )


@kind
def pandas_time_series(d):
    frame(d).set_index(pd.date_range("2024-01-01", periods=24)).plot(secondary_y="z")


@kind
def pandas_bars(d):
    frame(d).groupby("group")[["x", "y"]].mean().plot.bar(stacked=True)


@kind
def pandas_area(d):
    frame(d)[["x", "y"]].abs().plot.area()


@kind
def pandas_scatter(d):
    frame(d).plot.scatter("x", "y", c="z")


@kind
def seaborn_lines(d):
    sns.set_theme(color_codes=False)  # which would change "k" for the rest of the process
    sns.lineplot(frame(d), x="group", y="y", hue="half", seed=1, n_boot=50)


@kind
def seaborn_scatter(d):
    sns.scatterplot(frame(d), x="x", y="y", hue="group", size="z", style="half")


@kind
def seaborn_bars(d):
    sns.barplot(frame(d), x="group", y="y", hue="half", errorbar="sd")


@kind
def seaborn_histogram(d):
    sns.histplot(frame(d), x="y", hue="half", kde=True)


@kind
def seaborn_density(d):
    sns.kdeplot(frame(d), x="x", y="y", fill=True, gridsize=30)


@kind
def seaborn_boxes(d):
    sns.boxplot(frame(d), x="group", y="y", hue="half")


@kind
def seaborn_violins(d):
    sns.violinplot(frame(d), x="group", y="y")


@kind
def seaborn_strip(d):
    np.random.seed(1)
    sns.stripplot(frame(d), x="group", y="y")


@kind
def seaborn_swarm(d):
    sns.swarmplot(frame(d), x="group", y="y", size=12)


@kind
def seaborn_regression(d):
    sns.regplot(frame(d), x="x", y="y", seed=1, n_boot=50)


@kind
def seaborn_heat_map(d):
    sns.heatmap(frame(d)[["x", "y", "z"]].corr(), annot=True)


@kind
def seaborn_facets(d):
    sns.relplot(frame(d), x="x", y="y", hue="group", col="half", height=2)


@kind
def seaborn_joint(d):
    sns.jointplot(frame(d), x="x", y="y", height=3)


@kind
def seaborn_pairs(d):
    sns.pairplot(frame(d), vars=["x", "y"], hue="half", height=1.5)


@kind
def seaborn_clusters(d):
    sns.clustermap(frame(d)[["x", "y", "z"]][:9], figsize=(4, 4))


@kind
def seaborn_objects(d):
    plot = so.Plot(frame(d), x="group", y="y", color="half").add(so.Bar(), so.Agg(), so.Dodge())
    plot.add(so.Dots(), pointsize="z").on(plt.figure()).plot()
