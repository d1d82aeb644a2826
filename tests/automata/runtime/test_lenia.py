import json
from itertools import islice

import numpy as np
import pytest

import samebits
from samebits import InputError
from samebits.automata.tilings.patch import Patch
from tests.reference.lenia import Lenia
from tests.support import ROOT, cli, world

SETTINGS = {"R": 4, "T": 5, "b": "1,1/2", "m": 0.2, "s": 0.03, "kn": 2, "gn": 2}
RULE = "Lenia R=4,T=5,b=1,1/2,m=0.2,s=0.03,kn=2,gn=2"
ANIMALS = [
    {"code": ">1", "name": "order: Heading"},
    {"code": "B1", "name": "Blob one", "params": SETTINGS, "cells": "A.pB$2o$.bX!"},
    {"code": "B2", "name": "Blob one", "params": SETTINGS, "cells": "yO!"},
]
LEVELS = [[1, 0, 26], [255, 255, 0], [0, 0, 24]]


@pytest.fixture
def animals(here):
    (here / "animals.json").write_text(json.dumps(ANIMALS))


def creature(name="Blob one", rule=None, **tiling):
    return world({"rule": rule, "start": {"lenia": "animals.json", "name": name}}, **tiling)


def test_a_creature_brings_its_cells_and_its_rule(animals, here):
    ours = creature(size=(3, 3))
    assert np.array_equal(ours.cells, np.array(LEVELS) / 255)
    assert (
        creature(" blob  ONE", RULE, size=(3, 3)).hash
        == creature("B1", size=(3, 3)).hash
        == ours.hash
    )
    assert creature("Blob one #2").population == 1
    ours.step().save("a.png")
    (here / "animals.json").unlink()
    cli("run", "a.png", "--cells", "a.npy", "--expect", ours.hash)
    assert np.load("a.npy").dtype == np.float64
    assert np.array_equal(np.load("a.npy"), ours.cells)


def test_a_creature_grows_with_the_radius_and_keeps_its_mass_on_other_tiles(animals):
    large = RULE.replace("R=4", "R=20")
    assert np.array_equal(
        creature(rule=large, size=(15, 15)).cells, np.kron(LEVELS, np.ones((5, 5))) / 255
    )
    for family in ("hex", "3.4.6.4"):
        mass = creature(rule=large, family=family, size=(30, 30)).cells.sum()
        assert mass == pytest.approx(25 * np.sum(LEVELS) / 255, rel=0.12)


def test_refusals(animals, here):
    for name, message in (("Blob two", "Did you mean 'Blob one'"), ("B1 #2", "is there 1 times")):
        with pytest.raises(InputError, match=message):
            creature(name)
    with pytest.raises(InputError, match="need a Lenia rule"):
        creature(rule="Life")
    with pytest.raises(InputError, match="does not fit"):
        creature(size=(2, 2))
    with pytest.raises(InputError, match="a pattern file holds 256 states"):
        creature().save("a.rle")
    with pytest.raises(InputError, match="pairs on an aperiodic patch"):
        samebits.load(
            {"tiling": {"family": "hat", "cells": 20_000}, "automata": [{"rule": "Lenia R=100"}]}
        ).step()
    (here / "animals.json").write_text("{}")
    with pytest.raises(InputError, match="not a list of Lenia creatures"):
        creature()


def test_the_books_glider_travels_and_keeps_the_mass_that_it_has_in_float64():
    ours = samebits.load(ROOT / "docs_scenes" / "lenia" / "glider.toml")
    start = ours.cells
    theirs = [
        cells.sum() for cells in islice(Lenia(13, 10, (1,), 0.15, 0.015).on_torus(start), 1000)
    ]
    assert not np.any((ours.step(60).cells > 0.2) & (start > 0.2))
    assert np.mean([ours.step(9).cells.sum() for _ in range(100)]) == pytest.approx(
        np.mean(theirs), rel=0.005
    )


@pytest.mark.parametrize(
    "family", ["penrose-kd", "penrose-rhomb", "hat", "spectre", "ammann-beenker", "pinwheel"]
)
@pytest.mark.parametrize("size", [(2, None), (None, 60)])
def test_a_patch_has_all_of_its_surroundings(family, size):
    """With more room laid out, no further tile turns up within the distance."""
    patch = Patch(family, *size, "dead")
    corners = patch.tiles.points[patch.tiles.corners]
    widest = np.linalg.norm(corners[:, :, None] - corners[:, None], axis=-1).max()

    def near(tiles, distance):
        assert np.array_equal(tiles.middles[: patch.count], patch.tiles.middles)
        gaps = np.linalg.norm(tiles.middles[:, None] - patch.tiles.middles, axis=-1)
        return np.count_nonzero(gaps.min(axis=1) <= distance)

    more = patch.surroundings(distance=16 * widest)
    assert near(patch.surroundings(distance=9 * widest), 9 * widest) == near(more, 9 * widest)
    assert near(patch.surroundings(steps=8), 8 * widest) == near(more, 8 * widest) > 2 * patch.count
