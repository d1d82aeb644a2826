"""The search for k-uniform tilings, as Delaney-Dress symbols. The idea is Marek Ctrnact's.

A chamber is a vertex, an edge and a face that meet. s0, s1 and s2 swap one of the three for its
other choice, and p is the size of the face. A symbol is the chambers up to symmetry. The search
glues symmetric vertex stars along their edges, and needs no geometry.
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
"""Those that occur in a tiling, but for 4.8.8, which mixes with no other."""

Symbol = tuple[tuple[int, ...], ...]
"""For each chamber: its p, then its image under each involution."""
Figures = tuple[tuple[int, ...], ...]


class Star(NamedTuple):
    """The chambers around a vertex, up to some of its symmetries."""

    figure: tuple[int, ...]
    chambers: Symbol
    """With s1 and s2 alone."""
    entries: tuple[int, ...]
    """One chamber of each kind that the star's other symmetries cannot tell apart."""


def _numbered_from(symbol: Symbol, first: int) -> Symbol:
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
    """The least of the numberings that go breadth first from some chamber."""
    least = min(row[0] for row in symbol)
    return min(_numbered_from(symbol, c) for c, row in enumerate(symbol) if row[0] == least)


def stars(figures: Figures = VERTEX_FIGURES) -> list[Star]:
    """Each figure, divided by each group of its symmetries."""
    found = []
    for figure in figures:
        n = 2 * len(figure)
        ring = [(figure[c // 2], c ^ 1, ((c + 1 ^ 1) - 1) % n) for c in range(n)]
        moves = ([(to + (-c if to % 2 else c)) % n for c in range(n)] for to in range(n))
        symmetries = [m for m in moves if all(ring[c][0] == ring[m[c]][0] for c in range(n))]
        quotients = set()
        for generators in combinations_with_replacement(symmetries, 2):
            least = list(range(n))
            for _ in range(n):
                least = [min(least[c], *(least[g[c]] for g in generators)) for c in range(n)]
            glued = tuple((size, least[s1], least[s2]) for size, s1, s2 in ring)
            quotients.add(min(_numbered_from(glued, c) for c in set(least)))
        for chambers in sorted(quotients):
            kinds = {_numbered_from(chambers, c): c for c in reversed(range(len(chambers)))}
            found.append(Star(figure, chambers, tuple(sorted(kinds.values()))))
    return found


class _Search:
    def __init__(self, allowed: Sequence[Star], most: int) -> None:
        self.most, self.used = most, list[Star]()
        self.p, self.s0, self.s1, self.s2 = list[int](), list[int](), list[int](), list[int]()
        # By what a chamber must agree in with its partner.
        self.entries: dict[tuple[int, int, bool], list[tuple[Star, int]]] = {}
        for star in allowed:
            for c in star.entries:
                size, _, other = star.chambers[c]
                key = size, star.chambers[other][0], other == c
                self.entries.setdefault(key, []).append((star, c))

    def push(self, star: Star) -> None:
        base = len(self.p)
        self.used.append(star)
        for size, s1, s2 in star.chambers:
            self.p.append(size)
            self.s0.append(-1)
            self.s1.append(base + s1)
            self.s2.append(base + s2)

    def pop(self) -> None:
        count = len(self.used.pop().chambers)
        del self.p[-count:], self.s0[-count:], self.s1[-count:], self.s2[-count:]

    def room(self, chamber: int) -> int:
        """How many more chambers its face can take. Negative if the face cannot close."""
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
        s0, c2, d2 = self.s0, self.s2[c], self.s2[d]
        s0[c], s0[d], s0[c2], s0[d2] = d, c, d2, c2
        if self.room(c) >= 0 and self.room(c2) >= 0:
            yield from self.complete()
        s0[c] = s0[d] = s0[c2] = s0[d2] = -1

    def complete(self) -> Iterator[tuple[Symbol, Figures]]:
        p, s2 = self.p, self.s2
        unglued = [c for c, image in enumerate(self.s0) if image < 0]
        if not unglued:
            figures = tuple(sorted(star.figure for star in self.used))
            yield tuple(zip(p, self.s0, self.s1, s2, strict=True)), figures
            return
        c = min(unglued, key=self.room)
        key = p[c], p[s2[c]], s2[c] == c
        for d in unglued:
            if p[d] == key[0] and (p[d], p[s2[d]], s2[d] == d) == key:
                yield from self.glue(c, d)
        for star, entry in self.entries.get(key, ()) if len(self.used) < self.most else ():
            base = len(p)
            self.push(star)
            yield from self.glue(c, base + entry)
            self.pop()


def symbols(most: int, figures: Figures = VERTEX_FIGURES) -> Iterator[tuple[Symbol, Figures]]:
    """Every symbol of up to so many stars, with its vertex figures. Some come more than once."""
    every = stars(figures)
    for i, first in enumerate(every):
        search = _Search(every[i:], most)
        search.push(first)
        yield from search.complete()


def is_minimal(symbol: Symbol) -> bool:
    """Whether the symbol has all of its tiling's symmetry: no two chambers are alike."""
    colours, count = [row[0] for row in symbol], 0
    while count < (count := len(set(colours))) < len(symbol):
        seen: dict[tuple[int, ...], int] = {}
        colours = [
            seen.setdefault((own, colours[s0], colours[s1], colours[s2]), len(seen))
            for own, (_, s0, s1, s2) in zip(colours, symbol, strict=True)
        ]
    return count == len(symbol)
