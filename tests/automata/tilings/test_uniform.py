import math
from collections import Counter, defaultdict

import numpy as np
import pytest

from samebits.automata.tilings.domain import cell_outlines
from samebits.automata.tilings.grid import Grid
from samebits.automata.tilings.periodic import delaney_dress, enumeration, uniform
from samebits.automata.tilings.registry import tiling_id, unit_cell
from samebits.base.errors import InputError
from tests.reference.geometry import bearing, middle

# By k, the tilings with 1, 2, ... distinct vertex figures: OEIS A068599, A068600 and Ctrnact.
TABLE = {
    1: [11],
    2: [0, 20],
    3: [0, 22, 39],
    4: [0, 33, 85, 33],
    5: [0, 74, 149, 94, 15],
    6: [0, 100, 284, 187, 92, 10],
    7: [0, 175, 572, 426, 218, 74, 7],
}
# The coordination sequences of the two kinds of vertex in each 2-uniform tiling, from the OEIS.
TWO_UNIFORM = """
1 4 6 7 10 14 20 24 24 23 | 1 3 6 9 11 14 17 21 25 28
1 4 5 6 12 14 15 18 21 26 | 1 3 6 7 8 15 18 17 20 25
1 5 9 13 18 23 27 31 36 41 | 1 4 9 14 18 22 27 32 36 40
1 5 9 14 19 23 28 33 37 42 | 1 4 10 14 18 24 28 32 38 42
1 4 8 12 16 20 25 30 34 39 | 1 4 8 13 18 22 26 29 34 40
1 4 8 13 18 22 27 31 35 41 | 1 4 8 14 16 26 22 34 36 38
1 4 8 13 17 20 25 30 33 37 | 1 4 8 12 16 22 26 26 36 36
1 5 9 13 18 23 27 31 36 41 | 1 4 9 14 18 22 27 32 36 40
1 5 10 14 20 26 31 36 41 46 | 1 4 9 15 20 26 32 36 40 46
1 6 6 18 18 18 36 30 30 54 | 1 4 8 12 18 22 28 34 36 42
1 4 8 12 16 20 24 28 32 36 | 1 4 6 14 14 22 22 30 30 38
1 5 7 14 17 19 28 29 31 42 | 1 4 9 12 17 22 24 30 35 36
1 6 6 9 12 18 24 21 24 30 | 1 4 7 9 12 16 21 25 26 29
1 6 10 16 22 26 32 38 42 48 | 1 5 11 16 21 27 32 37 43 48
1 6 11 16 22 28 33 38 44 50 | 1 5 11 17 22 27 33 39 44 49
1 5 12 16 21 28 31 38 44 47 | 1 5 10 16 22 27 33 38 43 49
1 5 11 16 21 27 32 37 43 48 | 1 5 10 16 22 27 32 37 42 48
1 6 12 18 18 30 36 36 48 48 | 1 5 11 17 23 28 33 39 45 51
1 6 9 18 21 24 36 36 39 54 | 1 5 10 15 22 27 31 38 43 47
1 6 10 16 23 27 31 38 44 48 | 1 5 11 16 21 27 33 38 43 49
"""


def test_the_k_by_m_table():
    found = Counter(
        (len(f), len(set(f))) for f in (uniform.entry(n).figures for n in uniform.ids())
    )
    assert {k: [found[k, m] for m in range(1, k + 1)] for k in range(1, 8)} == TABLE
    assert len(delaney_dress.stars()) == 44


@pytest.mark.slow
def test_the_search_makes_the_shipped_catalogue_again():
    assert enumeration.catalogue() == uniform.CATALOGUE.read_text()


def coordination_sequences(family):
    joined = defaultdict(set)
    for tile in unit_cell(family).tiles:
        for p, q in zip(tile, tile[1:] + tile[:1], strict=True):
            joined[p.item].add((q.item, q.u - p.u, q.v - p.v))
    for start in joined:
        shell, seen, sizes = {(start, 0, 0)}, set(), []
        for _ in range(10):
            sizes.append(str(len(shell)))
            seen |= shell
            shell = {(j, u + du, v + dv) for i, u, v in shell for j, du, dv in joined[i]} - seen
        yield " ".join(sizes)


def test_the_coordination_sequences_of_the_2_uniform_tilings():
    ours = [sorted(set(coordination_sequences(f"k2-{n:03}"))) for n in range(1, 21)]
    assert sorted(ours) == sorted(
        sorted(row.split(" | ")) for row in TWO_UNIFORM.strip().splitlines()
    )


@pytest.mark.parametrize("family", uniform.ids()[::97])
def test_an_entry_has_the_vertex_figures_that_it_lists(family):
    grid, around = Grid(family, 4, 4, "dead"), defaultdict(list)
    for tile in cell_outlines(grid, np.arange(grid.count)):
        for point in tile:
            around[tuple(point)].append((bearing(point, middle(tile)), len(tile)))
    rings = [tuple(n for _, n in sorted(ring)) for ring in around.values()]
    whole = [ring for ring in rings if math.isclose(sum(0.5 - 1 / n for n in ring), 1)]
    least = {
        min(r[i:] + r[:i] for r in (ring, ring[::-1]) for i in range(len(ring))) for ring in whole
    }
    assert least == set(uniform.entry(family).figures)


def test_finding_a_tiling():
    assert tiling_id("K3-11") == "k3-011"
    assert tiling_id("6.3.6.3") == "3.6.3.6"
    found = tiling_id("4.12.6; 4.3.4.6")
    assert uniform.entry(found).figures == ((3, 4, 6, 4), (4, 6, 12))
    with pytest.raises(InputError, match=r"2 tilings have .* Choose one: k2-\d+, k2-\d+$"):
        tiling_id("3.3.3.4.4; 4.4.4.4")
    with pytest.raises(InputError, match="k2-020, k3-061"):
        tiling_id("k2-021")
