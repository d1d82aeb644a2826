"""Pictures of models that give arrays of numbers. matplotlib is the reference for their colours."""

import matplotlib
import numpy as np
import pytest

import samebits
from samebits.drawing.palettes import COLOUR_MAPS
from tests.support import cli

MODEL = """
import numpy as np

class Field:
    version = 1

    def __init__(self, streams, kind="float32"):
        self.values = (np.arange(-40, 41).reshape(9, 9) * 1.25).astype(kind)

    def step(self, action=None):
        self.values = self.values / 2

    def state(self):
        return self.values

    def measures(self):
        return {"most": float(self.values.max())}

    def picture(self):
        if self.values.dtype == np.float32:
            return self.values
        return np.ma.masked_equal(self.values, 0)
"""
VALUES = np.arange(-40, 41).reshape(9, 9) * 1.25


@pytest.fixture(autouse=True)
def _in_a_folder_with_the_model(tmp_path, monkeypatch):
    (tmp_path / "models").mkdir()
    (tmp_path / "models/field.py").write_text(MODEL)
    monkeypatch.chdir(tmp_path)


def pixels(kind="float32", **figure):
    ours = samebits.load({"model": {"name": "field:Field", "parameters": {"kind": kind}}})
    return np.asarray(ours.picture(**figure)).astype(int)[..., :3]


@pytest.mark.parametrize("name", COLOUR_MAPS.values())
def test_values_take_the_colours_that_matplotlib_gives_them(name):
    expected = matplotlib.colormaps[name](matplotlib.colors.Normalize(-30, 45)(VALUES))
    got = pixels(palette=name, range=[-30, 45], zoom=1)
    slack = 3 if "twilight" in name else 0  # which has 510 colours
    assert np.abs(got - np.rint(expected[..., :3] * 255)).max() <= slack


def test_whole_numbers_take_a_range_too_and_a_missing_value_is_background():
    figure = {"palette": ["#000000", "#ff0000"], "background": "#0000ff", "zoom": 1}
    got, values = pixels("int8", range=[-64, 64], **figure), VALUES.astype(int)
    assert np.array_equal(got[..., 0], np.where(values, (values + 64) * 2, 0))
    assert tuple(got[4, 4]) == (0, 0, 255)


@pytest.mark.parametrize(
    ("figure", "message"),
    [
        ({}, "gave float32: set `range` in"),
        ({"range": [1, 1]}, "give .least, most."),
        ({"range": [0, float("inf")]}, "both finite"),
        ({"range": [0, 1], "legend": ["a", "b"]}, "a colour bar has one name"),
    ],
)
def test_a_mistake_is_named(figure, message):
    with pytest.raises(samebits.InputError, match=message):
        pixels(**figure)


@pytest.mark.slow
def test_a_worker_draws_a_colour_map_with_its_bar_and_marks(tmp_path):
    (tmp_path / "field.toml").write_text(
        """
        model.name = "field:Field"
        [figure]
        palette = "RdBu"
        range = [-50, 50]
        font = "sans"
        legend = ["heat"]
        marks = [{ box = [1, 4, 2, 2], text = "at most {most:.1f}" }]
        filmstrip.frames = 2
        """
    )
    cli("run", "field.toml", "--svg", "a.svg")
    cli("verify", "a.svg")
    text = (tmp_path / "a.svg").read_text()
    for shown in ("at most 50.0", "at most 25.0", "heat", "\N{MINUS SIGN}50"):
        assert text.count(f">{shown}<") == 1
