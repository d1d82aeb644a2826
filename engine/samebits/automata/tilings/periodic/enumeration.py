"""Making the k-uniform catalogue: `python -m samebits.tilings.enumeration` writes it again."""

from collections import Counter

from samebits.automata.tilings.outlines import shortest_basis
from samebits.automata.tilings.periodic import delaney_dress, uniform
from samebits.automata.tilings.periodic.regular import from_vertices, reduced_seeds
from samebits.base import files
from samebits.exact.cyclotomic import TWELFTHS, ZERO, Point, add

MOST_ORBITS = 7


def _develop(symbol: delaney_dress.Symbol) -> tuple[set[Point], set[Point]]:
    """Lay the chambers out in the plane. Gives the vertices met, and the translations found."""
    steps = [TWELFTHS.unit(direction) for direction in range(12)]
    places = {(0, 0, 1): ZERO}
    waiting, translations = list(places), set()
    for chamber, direction, hand in waiting:
        (size, s0, s1, s2), here = symbol[chamber], places[chamber, direction, hand]
        for image, turn, there in (
            (s0, 6, add(here, steps[direction])),
            (s1, hand * (6 - 12 // size), here),
            (s2, 0, here),
        ):
            state = image, (direction + turn) % 12, -hand
            if state not in places:
                places[state] = there
                waiting.append(state)
            elif places[state] != there:
                translations.add(add(there, places[state], -1))
    return set(places.values()), translations


def _lattice(translations: set[Point]) -> list[Point]:
    """A basis, by Euclid's algorithm on each coordinate in turn."""
    rows, basis = sorted(translations), []
    for column in range(4):
        while len(leading := sorted((abs(r[column]), r) for r in rows if r[column])) > 1:
            pivot = leading[0][1]
            rows = [pivot, *{add(r, pivot, -(r[column] // pivot[column])) for r in rows}]
        basis += [row for _, row in leading]
        rows = [row for row in rows if not row[column]]
    return basis


def _entry(symbol: delaney_dress.Symbol, figures: delaney_dress.Figures) -> uniform.Entry:
    vertices, translations = _develop(symbol)
    first, second = _lattice(translations)
    a, b = (
        add(add(ZERO, first, i), second, j)
        for i, j in shortest_basis(TWELFTHS.xy(first), TWELFTHS.xy(second))
    )
    seeds = reduced_seeds(TWELFTHS, a, b, vertices)
    faces = Counter(sorted(map(len, from_vertices(TWELFTHS, a, b, seeds).tiles)))
    return uniform.Entry(figures, dict(faces), (a, b, *seeds))


def catalogue(most: int = MOST_ORBITS) -> str:
    """The text of the catalogue. Within each k, ids follow the order of the canonical symbols."""
    found = {
        delaney_dress.canonical(s): figures
        for s, figures in delaney_dress.symbols(most)
        if delaney_dress.is_minimal(s)
    }
    lines = [uniform.HEADING]
    for k in range(1, most + 1):
        entries = [_entry(s, figures) for s, figures in sorted(found.items()) if len(figures) == k]
        entries += [uniform.OCTAGONS] * (k == 1)
        lines += [entry.line(f"k{k}-{n:03}") for n, entry in enumerate(entries, 1)]
    return "\n".join([*lines, ""])


if __name__ == "__main__":
    files.write(uniform.CATALOGUE, catalogue().encode())
