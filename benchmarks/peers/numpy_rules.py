"""One step of each family on a torus of squares, as someone who knows numpy well would write it.

Cells are bytes, neighbours are slices of one padded copy, and sums over a box are done by rows.
"""

import numpy as np

RANDOM = np.random.default_rng(0)


def edges(cells):
    p = np.pad(cells, 1, "wrap")
    return p[:-2, 1:-1], p[2:, 1:-1], p[1:-1, :-2], p[1:-1, 2:]


def around(cells):
    p, (h, w) = np.pad(cells, 1, "wrap"), cells.shape
    return [p[y : y + h, x : x + w] for y in range(3) for x in range(3) if (x, y) != (1, 1)]


def box(values):
    p = np.pad(values, 1, "wrap")
    rows = p[:-2] + p[1:-1] + p[2:]
    return rows[:, :-2] + rows[:, 1:-1] + rows[:, 2:]


def u8(mask):
    return mask.view(np.uint8)


def count(mask):
    return box(u8(mask)) - u8(mask)


def wireworld(cells):
    heads = box(u8(cells == 1))
    fires = (cells == 3) & (heads - 1 < 2)
    return cells + u8(cells - 1 < 2) - 2 * u8(fires)


def _moved_on(cells, states, neighbours, least):
    ahead = cells + 1
    ahead *= ahead < states
    eaten = sum(u8(other == ahead) for other in neighbours) >= least
    return cells + (ahead - cells) * u8(eaten)


def cyclic(cells):
    return _moved_on(cells, 16, edges(cells), 1)


def rock_paper_scissors(cells):
    return _moved_on(cells, 3, around(cells), 3)


def greenberg_hastings(cells):
    new = cells + u8((cells > 0) | (box(u8(cells == 1)) >= 1))
    return new * u8(new < 3)


def hodgepodge(cells):
    sick, ill = count(cells > 0), count(cells == 200)
    worse = np.minimum(box(cells.astype(np.uint16)) // (sick + 1) + 28, 200).astype(np.uint8)
    return (worse * u8(cells > 0) + ((sick - ill) // 3 + ill // 3) * u8(cells == 0)) * u8(
        cells < 200
    )


def forest_fire(cells):
    luck, tree = RANDOM.random(cells.shape, np.float32), cells == 1
    burns = tree & ((box(u8(cells == 2)) > 0) | (luck < 0.0001))
    return u8(tree) + u8(burns) + u8((cells == 0) & (luck < 0.01))


def spectre_glider(cells):
    empty, three, near_one = cells == 0, cells == 3, count(cells == 1) >= 1
    born = empty & (count(empty) >= 3) & near_one
    return 3 * u8(born) + u8(three & (count(three) <= 2) & near_one)


def goucher(cells):
    n1, n2, n3 = (count(cells == state) for state in (1, 2, 3))
    woken, wing = (cells == 0) & (n1 >= 1), n2 >= 1
    new = 3 * u8(woken & wing | (cells == 2)) + u8(woken & ~wing & (n3 >= 2))
    return new + u8(cells == 1) * (1 + u8(n3 >= 1))


def jaca(cells):
    one, two, empty = cells == 1, cells == 2, cells == 0
    n1, n2 = count(one), count(two)
    hit = one & (n2 > 0) | two & (n1 > 0)
    for _ in range(2):
        hit = box(u8(hit)) > 0
    b1, b2 = n1 == 3, (n2 == 3) | (n2 == 6)
    new = u8(one & (n1 - 2 < 2) | empty & b1 & ~b2) + 2 * u8(two & (n2 - 2 < 2) | empty & b2 & ~b1)
    return new * u8(~hit)


CRITTERS = np.array([15, 14, 13, 3, 11, 5, 6, 1, 7, 9, 10, 2, 12, 4, 8, 0], np.uint8)


def critters(cells):
    """Two steps."""
    for shift in (-1, 1):
        corners = [cells[y::2, x::2] for y in (0, 1) for x in (0, 1)]
        blocks, cells = (
            CRITTERS.take(sum(c << k for k, c in enumerate(corners))),
            np.empty_like(cells),
        )
        for k in range(4):
            cells[k // 2 :: 2, k % 2 :: 2] = blocks >> k & 1
        cells = np.roll(cells, shift, (0, 1))
    return cells


def sandpile(cells):
    a, b, c, d = edges(cells >> 2)
    return (cells & 3) + a + b + c + d


def pile(grains):
    """By doubling, each time on a square that is just large enough."""
    cells = np.zeros((1, 1), np.uint8)
    for place in reversed(range(grains.bit_length())):
        radius = int(0.375 * (grains >> place) ** 0.5) + 2
        cells = 2 * np.pad(cells, radius - len(cells) // 2)
        cells[radius, radius] += grains >> place & 1
        while (shares := cells >> 2).any():
            cells &= 3
            cells[1:] += shares[:-1]
            cells[:-1] += shares[1:]
            cells[:, 1:] += shares[:, :-1]
            cells[:, :-1] += shares[:, 1:]
    return cells
