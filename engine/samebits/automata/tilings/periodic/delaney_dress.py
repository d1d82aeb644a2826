"""Enumerate k-uniform tilings as Delaney-Dress symbols, after an idea of Marek Ctrnact's.

A chamber is a vertex, an edge and a face that all meet. The involutions s0, s1 and s2 replace its
vertex, its edge or its face by the only other choice, and p is the face's number of sides. A symbol
is a tiling's chambers up to symmetry, so it is finite. The search glues vertex stars together
along their edges, by backtracking, and needs no geometry.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations_with_replacement
from typing import NamedTuple

VERTEX_FIGURES = (
    *((3, 12, 12), (4, 6, 12), (6, 6, 6)),
    *((3, 3, 4, 12), (3, 4, 3, 12), (3, 3, 6, 6), (3, 6, 3, 6)),
    *((3, 4, 4, 6), (3, 4, 6, 4), (4, 4, 4, 4)),
    *((3, 3, 3, 3, 6), (3, 3, 3, 4, 4), (3, 3, 4, 3, 4), (3, 3, 3, 3, 3, 3)),
)
"""The vertex figures that can occur in a tiling, except 4.8.8, which mixes with no other."""

Symbol = tuple[tuple[int, ...], ...]
"""A row (p, s0, s1, s2) for each chamber: the sides of its face, and its three images."""
Figures = tuple[tuple[int, ...], ...]


class Star(NamedTuple):
    """The chambers around one vertex, up to a subgroup of the vertex figure's symmetries."""

    figure: tuple[int, ...]
    chambers: Symbol
    """A row (p, s1, s2) for each chamber. Gluing stars together gives s0."""
    entries: tuple[int, ...]
    """The chambers at which to try gluing: one from each orbit of the star's automorphisms."""


def _renumber(symbol: Symbol, first: int) -> Symbol:
    """Renumber the chambers in breadth-first order from chamber `first`."""
    order, numbers, rows = [first], {first: 0}, []
    for chamber in order:
        size, *images = symbol[chamber]
        for image in images:
            if image not in numbers:
                numbers[image] = len(order)
                order.append(image)
        rows.append((size, *map(numbers.__getitem__, images)))
    return tuple(rows)


def canonical(symbol: Symbol) -> Symbol:
    """Return the least breadth-first renumbering, which is equal for isomorphic symbols."""
    least = min(row[0] for row in symbol)
    return min(_renumber(symbol, c) for c, row in enumerate(symbol) if row[0] == least)


def stars(figures: Figures = VERTEX_FIGURES) -> list[Star]:
    """Return the quotient of each vertex figure by each subgroup of its symmetries."""
    found = []
    for figure in figures:
        n = 2 * len(figure)
        ring = [(figure[c // 2], c ^ 1, (((c + 1) ^ 1) - 1) % n) for c in range(n)]
        dihedral = ([(to + (-c if to % 2 else c)) % n for c in range(n)] for to in range(n))
        symmetries = [m for m in dihedral if all(ring[c][0] == ring[m[c]][0] for c in range(n))]
        quotients = set()
        for generators in combinations_with_replacement(symmetries, 2):
            least = list(range(n))
            for _ in range(n):
                least = [min(least[c], *(least[g[c]] for g in generators)) for c in range(n)]
            glued = tuple((size, least[s1], least[s2]) for size, s1, s2 in ring)
            quotients.add(min(_renumber(glued, c) for c in set(least)))
        for chambers in sorted(quotients):
            orbits = {_renumber(chambers, c): c for c in reversed(range(len(chambers)))}
            found.append(Star(figure, chambers, tuple(sorted(orbits.values()))))
    return found


class _Search:
    """A partial symbol, as lists p, s0, s1 and s2 by chamber. s0 is -1 until a chamber is glued.

    Two chambers can be glued only if they agree in p, in the p across their edge, and in whether s2
    fixes them. `entries` holds the places at which a new star can be glued, keyed by that triple.
    """

    def __init__(self, allowed: Sequence[Star], max_stars: int) -> None:
        self.max_stars, self.used = max_stars, list[Star]()
        self.p, self.s0, self.s1, self.s2 = list[int](), list[int](), list[int](), list[int]()
        self.entries: dict[tuple[int, int, bool], list[tuple[Star, int]]] = {}
        for star in allowed:
            for c in star.entries:
                size, _, other = star.chambers[c]
                key = size, star.chambers[other][0], other == c
                self.entries.setdefault(key, []).append((star, c))

    def push(self, star: Star) -> None:
        """Add a star's chambers, with none of them glued."""
        base = len(self.p)
        self.used.append(star)
        for size, s1, s2 in star.chambers:
            self.p.append(size)
            self.s0.append(-1)
            self.s1.append(base + s1)
            self.s2.append(base + s2)

    def pop(self) -> None:
        """Remove the star that was added last."""
        count = len(self.used.pop().chambers)
        del self.p[-count:], self.s0[-count:], self.s1[-count:], self.s2[-count:]

    def slack(self, chamber: int) -> int:
        """Return how many more chambers this one's face can take: below 0 if it cannot close."""
        s0, s1, length, at = self.s0, self.s1, 1, chamber
        while (at := s0[s1[at]]) >= 0:
            if at == chamber:
                return -(self.p[chamber] % length)
            length += 1
        at = chamber
        while s0[at] >= 0:
            at, length = s1[s0[at]], length + 1
        return self.p[chamber] - length

    def glue(self, c: int, d: int) -> Iterator[tuple[Symbol, Figures]]:
        """Make chambers `c` and `d` images under s0, yield every completion, and undo that."""
        s0, c2, d2 = self.s0, self.s2[c], self.s2[d]
        s0[c], s0[d], s0[c2], s0[d2] = d, c, d2, c2
        if self.slack(c) >= 0 and self.slack(c2) >= 0:
            yield from self.complete()
        s0[c] = s0[d] = s0[c2] = s0[d2] = -1

    def complete(self) -> Iterator[tuple[Symbol, Figures]]:
        """Yield every completion, branching on the unglued chamber with the least slack."""
        p, s2 = self.p, self.s2
        unglued = [c for c, image in enumerate(self.s0) if image < 0]
        if not unglued:
            figures = tuple(sorted(star.figure for star in self.used))
            yield tuple(zip(p, self.s0, self.s1, s2, strict=True)), figures
            return
        c = min(unglued, key=self.slack)
        key = p[c], p[s2[c]], s2[c] == c
        for d in unglued:
            if p[d] == key[0] and (p[d], p[s2[d]], s2[d] == d) == key:
                yield from self.glue(c, d)
        for star, entry in self.entries.get(key, ()) if len(self.used) < self.max_stars else ():
            base = len(p)
            self.push(star)
            yield from self.glue(c, base + entry)
            self.pop()


def symbols(max_stars: int, figures: Figures = VERTEX_FIGURES) -> Iterator[tuple[Symbol, Figures]]:
    """Yield every symbol of up to `max_stars` stars, with its vertex figures. Some recur."""
    all_stars = stars(figures)
    for i, first in enumerate(all_stars):
        search = _Search(all_stars[i:], max_stars)
        search.push(first)
        yield from search.complete()


def is_minimal(symbol: Symbol) -> bool:
    """Return whether a symbol shows all of its tiling's symmetry, by partition refinement.

    Chambers are coloured by p, and then by the colours of their images, until nothing changes. The
    symbol is minimal if all its chambers end with different colours.
    """
    colours, count = [row[0] for row in symbol], 0
    while count < (count := len(set(colours))) < len(symbol):
        seen: dict[tuple[int, ...], int] = {}
        colours = [
            seen.setdefault((colour, colours[s0], colours[s1], colours[s2]), len(seen))
            for colour, (_, s0, s1, s2) in zip(colours, symbol, strict=True)
        ]
    return count == len(symbol)
