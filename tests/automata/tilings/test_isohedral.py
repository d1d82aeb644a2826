from collections import Counter

import numpy as np
import pytest

import samebits
from samebits.automata.tilings.periodic import delaney_dress, isohedral
from samebits.automata.tilings.periodic.incidence import ISOHEDRAL_TYPES
from samebits.automata.tilings.registry import TilingOptions, unit_cell
from tests.support import soup, world

# Type, edge shapes, aspects and parameters: Grunbaum and Shephard (1977), and Kaplan's Tactile.
PUBLISHED = """
1:JJJ:1:4 2:JJJ:2:4 3:JJJ:2:4 4:SJSSS:2:6 5:SJJS:4:5 6:SJSJ:4:5 7:JJJ:3:2 8:SSS:1:4 9:SJ:2:3
10:J:1:0 11:S:1:0 12:UJ:1:2 13:USS:2:3 14:JI:1:2 15:SIS:2:3 16:IJ:3:1 17:IS:1:2 18:U:1:0
20:I:1:0 21:JJS:6:2 22:IJJ:2:3 23:SJSS:2:4 24:IJSS:4:4 25:SJJ:4:3 26:IIS:2:2 27:SJJ:4:3
28:SJJ:4:2 29:IJ:4:1 30:IIJ:6:1 31:JJ:6:0 32:II:6:0 33:JJ:3:0 34:J:3:0 36:J:3:0 37:I:3:0
38:IJ:6:0 39:SJ:6:0 40:II:6:0 41:JJ:1:2 42:JII:2:2 43:JJ:2:2 44:JJ:2:2 45:JII:2:2 46:SSSS:2:4
47:JSS:2:2 49:ISIS:4:3 50:JIS:4:2 51:JSS:4:3 52:JJ:4:1 53:JSS:4:3 54:IIIS:4:2 55:JJ:4:0
56:JII:8:1 57:SS:1:2 58:IS:2:2 59:J:2:1 61:J:2:0 62:S:1:0 64:UI:1:1 66:US:2:1 67:ISI:2:2
68:J:1:1 69:SS:2:2 71:J:4:0 72:II:1:1 73:U:2:0 74:S:1:1 76:I:1:0 77:III:12:0 78:SII:4:1
79:SJ:4:0 81:IJ:8:0 82:II:4:0 83:JI:2:1 84:SSS:2:2 85:ISS:4:2 86:JS:4:1 88:JS:6:0 90:S:2:0
91:IS:2:1 93:I:2:0
"""
BRICK = {
    "family": "polygons",
    "polygons": [[[0, 0], [2, 0], [2, 1], [0, 1]]],
    "vectors": [[2, 0], [1, 1]],
}


def dual_symbol(kind):
    """The symbol of the dual tiling, read off an incidence symbol: a chamber is half an edge."""

    def chamber(edge, at_end):
        letter, sign = kind.edges[edge % len(kind.edges)]
        return letter, sign and (sign if at_end else -sign)

    rows = {}
    for edge, at_end in np.ndindex(len(kind.edges), 2):
        letter, end = chamber(edge, at_end)
        other, hand = kind.across[letter]
        size, turned = (
            kind.valences[(edge + at_end) % len(kind.valences)],
            chamber(edge + 2 * at_end - 1, not at_end),
        )
        rows[letter, end] = size, (other, -hand * end), turned, (letter, -end)
    order = list(rows)
    return delaney_dress.canonical(
        tuple((p, *map(order.index, images)) for p, *images in rows.values())
    )


def test_the_search_finds_93_types_and_the_81_are_among_them():
    found = {
        delaney_dress.canonical(s): f[0]
        for s, f in delaney_dress.symbols(1, (*delaney_dress.VERTEX_FIGURES, (4, 8, 8)))
    }
    assert len(found) == 93
    assert sorted(Counter(found.values()).values()) == [1, 1, 3, 3, 3, 5, 5, 5, 11, 20, 36]
    ours = set(map(dual_symbol, ISOHEDRAL_TYPES.values()))
    assert len(ours) == 81
    assert ours <= set(found)


def test_shapes_aspects_and_parameters_are_the_published_ones():
    assert [
        f"{int(name[2:])}:{''.join(isohedral.edge_shapes(kind).values())}:"
        f"{len(unit_cell(name).tiles)}:{isohedral.parameter_count(kind)}"
        for name, kind in ISOHEDRAL_TYPES.items()
    ] == PUBLISHED.split()


@pytest.mark.parametrize("family", ISOHEDRAL_TYPES)
def test_each_parameter_changes_the_shape_independently(family):
    def shape(parameters):
        corners = np.array(isohedral._corners(ISOHEDRAL_TYPES[family], parameters))
        distances = np.linalg.norm(corners[:, None] - corners, axis=2).ravel()
        return distances / distances.sum()

    count = isohedral.parameter_count(ISOHEDRAL_TYPES[family])
    changes = [shape(0.03 + 1e-6 * step) - shape([0.03] * count) for step in np.eye(count)]
    assert not count or np.linalg.matrix_rank(np.array(changes) * 1e6, tol=1e-4) == count


@pytest.mark.parametrize(
    ("graph", "families"),
    [
        ("hex", ["brick", "herringbone", "lizard", "hex-flat", "ih01"]),
        ("square", ["any-quadrilateral", "glide-rectangle", "turned-square"]),
        ("triangle", ["any-triangle"]),
        ("4.8.8", ["pythagorean"]),
        ("ih28", ["cairo"]),
    ],
)
def test_tilings_with_one_graph_give_one_run(graph, families):
    def run(family, rule):
        start = {} if "Ant" in rule else {"start": {"cells": [[30, 30]]}}
        ours = world({"rule": rule, **start}, family=family, size=(60, 60))
        return [ours.step(1 if start else 20).population for _ in range(10)]

    # A pentagon's sides are not all alike, so there an ant's first heading matters.
    for rule in ("B1/S12", "B13/S1V", "Ant RL")[: 2 if graph == "ih28" else 3]:
        assert all(run(family, rule) == run(graph, rule) for family in families), rule


def load(**tiling):
    return samebits.load({"tiling": {"size": [6, 5]} | tiling, "automata": [soup("B2/S34")]}).step(
        5
    )


def test_a_users_polygons_in_any_order_and_with_rounded_numbers():
    assert load(**BRICK).cells_hash == load(family="brick").cells_hash
    backwards = {
        "polygons": [[[0, 0], [0, 1], [2, 1], [2, 0], [0, 0]]],
        "vectors": [[2, 0], [-7, -1]],
    }
    assert load(**BRICK | backwards).cells_hash == load(family="brick").cells_hash
    hexagon = [[0, 0], [0.866, 0.5], [0.866, 1.5], [0, 2], [-0.866, 1.5], [-0.866, 0.5]]
    typed = load(family="polygons", polygons=[hexagon], vectors=[[1.732, 0], [0.866, 1.5]])
    assert typed.cells_hash == load(family="hex").cells_hash


def test_a_tilings_shape_is_in_the_hash_and_in_the_picture(tmp_path):
    shapes = [{}, {"parameters": [0.1]}, {"bend": 0.1}, {"edges": [[[0.3, 0.1]]]}]
    worlds = [load(family="ih28", **shape) for shape in shapes]
    assert (
        len({each.hash for each in worlds})
        == len({each.picture().tobytes() for each in worlds})
        == 4
    )
    worlds[3].save(tmp_path / "a.png")
    assert samebits.load(tmp_path / "a.png").hash == worlds[3].hash
    assert len(unit_cell("ih28", TilingOptions(edges=(((0.3, 0.1),),))).tiles[0]) == 7


@pytest.mark.parametrize(
    ("tiling", "message"),
    [
        (
            {"family": "ih41", "edges": [[[0.9, 0.3], [0.1, 0.3], [0.8, -0.1], [0.5, 0.6]]]},
            "crosses",
        ),
        ({"family": "ih41", "edges": [[[0.5, 0.9], [1.4, 0.5]]]}, "crosses"),
        ({"family": "ih46", "parameters": [-3, 0, 0, 0]}, "crosses"),
        (
            {"family": "ih41", "parameters": [0, 0, 0]},
            "has 2 parameters, and edges of the shapes JJ",
        ),
        ({"family": "ih76", "edges": [[[0.5, 0.1]]]}, "must stay straight"),
        ({"family": "ih01", "bend": 1e6}, "Try smaller parameters, edges or bend"),
        ({"family": "ih19"}, "19, 35, 48, 60, 63, 65, 70, 75, 80, 87, 89, 92 need marked tiles"),
        ({"family": "hex", "bend": 0.1}, "hex takes no bend"),
        ({"family": "polygons"}, "needs both polygons and vectors"),
        (BRICK | {"vectors": [[0.01, 0], [0, 0.01]]}, "too small"),
        (BRICK | {"vectors": [[2, 0], [4, 0]]}, "different directions"),
        (BRICK | {"vectors": [[2, 0], [0, 2]]}, "an area of 2, but the vectors span 4"),
        (BRICK | {"vectors": [[1, 0], [0, 2]]}, "gaps or overlap"),
        (BRICK | {"polygons": [[[0, 0], [2, 1], [2, 0], [0, 1]]]}, "tile 0 crosses"),
        (BRICK | {"polygons": [[[0, 0], [1, 0], [1, 1], [0, 1]]] * 2}, "gaps or overlap"),
        (BRICK | {"polygons": [[]]}, "tile 0"),
    ],
)
def test_refusals(tiling, message):
    with pytest.raises(samebits.InputError, match=message):
        load(**tiling)
