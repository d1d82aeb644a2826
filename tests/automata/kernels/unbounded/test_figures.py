import numpy as np
import pytest

import samebits
from samebits.automata.source import AutomataSource
from samebits.scenes.figures.figure_files import FigureFile, at_poster
from tests.automata.kernels.unbounded.test_stepping import GLIDER, patch, plane
from tests.support import cli, world


@pytest.mark.parametrize("family", ["square", "hex", "3.6.3.6"])
def test_a_crop_looks_as_it_does_on_a_bounded_grid(family):
    start = {"random": 0.5, "size": [40, 40]}
    automata = {"rule": "B3/S234", "start": start}, {"rule": "Ant RL", "field": "own"}
    look = {"crop": [7, 9, 20, 15], "width": 200, "trail": 3, "ants": True, "colour": "age"}
    look["highlight"] = [{"cell": [10, 12], "neighbours": "edge"}]
    pair = [world(*automata, family=family, size=(40, 40), boundary=b) for b in ("open", "dead")]
    ours, theirs = (np.asarray(each.step(2).picture(**look), int) for each in pair)
    assert theirs.std() > 20
    assert np.abs(ours - theirs).mean() < 0.2


def test_zoomed_out_no_cell_is_lost():
    cells = [[0, 0], [10**9, 0], [-(10**9), 10**9]]
    ours = plane({"rule": "B/S0", "start": {"cells": cells}})
    for size in (10**9, 10**4, 10**3):
        dark = (
            np.asarray(ours.picture(crop=[-size, -size, 2 * size + 1, 2 * size + 1], width=100))[
                ..., 0
            ]
            < 128
        )
        assert dark[45:55, 45:55].any()
        assert dark[:, 90:].any() == dark[90:].any() == (size == 10**9)


def test_a_still_is_framed_as_its_animation_and_files_verify(here):
    ours = plane({"start": GLIDER}, figure={"animation": {"frames": 5, "every": 40}})
    frames = list(FigureFile(ours._simulation, "webp").renderer.frames())
    assert np.array_equal(
        next(
            FigureFile(
                at_poster(ours._simulation, AutomataSource().poster_scene(ours._simulation)), "png"
            ).renderer.frames()
        ).pixels,
        frames[0].pixels,
    )
    assert len({int((frame.pixels[..., 0] < 128).sum()) for frame in frames}) == 1
    for name in ("a.webp", "a.png", "a.svg", "a.json"):
        plane(patch("Life"), figure={"filmstrip": {"every": 9}, "animation": {"frames": 2}}).save(
            name
        )
        cli("verify", name)
    assert samebits.load("a.json").population > 0
