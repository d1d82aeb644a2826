"""Write the catalogue of k-uniform tilings, by laying each Delaney-Dress symbol out in the plane.

To write it again, run `python -m samebits.automata.tilings.periodic.enumeration`.
"""

from collections import Counter

from samebits.automata.tilings.outlines import shortest_basis
from samebits.automata.tilings.periodic import delaney_dress, uniform
from samebits.automata.tilings.periodic.regular import from_vertices, reduce_seeds
from samebits.base import files
from samebits.exact.cyclotomic import TWELFTHS, ZERO, Point, add

MAX_ORBITS = 7


def _develop(symbol: delaney_dress.Symbol) -> tuple[list[Point], set[Point]]:
    """Lay a symbol's chambers out in the plane, and return the vertices and translations found.

    A state is a chamber, the direction of its edge in steps of 30 degrees, and its handedness.
    Reaching one state at two positions gives a translation of the tiling.
    """
    steps = [TWELFTHS.unit(direction) for direction in range(12)]
    positions = {(0, 0, 1): ZERO}
    queue, translations = list(positions), set()
    for chamber, direction, hand in queue:
        (size, s0, s1, s2), here = symbol[chamber], positions[chamber, direction, hand]
        for image, turn, there in (
            (s0, 6, add(here, steps[direction])),
            (s1, hand * (6 - 12 // size), here),
            (s2, 0, here),
        ):
            state = image, (direction + turn) % 12, -hand
            if state not in positions:
                positions[state] = there
                queue.append(state)
            elif positions[state] != there:
                translations.add(add(there, positions[state], -1))
    return list(set(positions.values())), translations


def _lattice_basis(translations: set[Point]) -> list[Point]:
    """Return a basis for the translations, by Euclid's algorithm on each coefficient in turn."""
    rows, basis = sorted(translations), []
    for column in range(4):
        while len(leading := sorted((abs(r[column]), r) for r in rows if r[column])) > 1:
            pivot = leading[0][1]
            rows = [pivot, *{add(r, pivot, -(r[column] // pivot[column])) for r in rows}]
        basis += [row for _, row in leading]
        rows = [row for row in rows if not row[column]]
    return basis


def _entry(symbol: delaney_dress.Symbol, figures: delaney_dress.Figures) -> uniform.Entry:
    """Compute a symbol's entry in the catalogue, with the shortest two translations."""
    vertices, translations = _develop(symbol)
    first, second = _lattice_basis(translations)
    multiples = shortest_basis(TWELFTHS.xy(first), TWELFTHS.xy(second))
    a, b = (add(add(ZERO, first, i), second, j) for i, j in multiples)
    seeds = reduce_seeds(TWELFTHS, a, b, vertices)
    faces = Counter(sorted(map(len, from_vertices(TWELFTHS, a, b, seeds).tiles)))
    return uniform.Entry(figures, dict(faces), (a, b, *seeds))


def catalogue(max_orbits: int = MAX_ORBITS) -> str:
    """Return the catalogue's text. Within each k, ids follow the order of canonical symbols."""
    symbols = delaney_dress.symbols(max_orbits)
    minimal = ((s, figures) for s, figures in symbols if delaney_dress.is_minimal(s))
    found = {delaney_dress.canonical(s): figures for s, figures in minimal}
    lines = [uniform.HEADING]
    for k in range(1, max_orbits + 1):
        entries = [_entry(s, figures) for s, figures in sorted(found.items()) if len(figures) == k]
        entries += [uniform.OCTAGONS] * (k == 1)
        lines += [entry.format_line(f"k{k}-{n:03}") for n, entry in enumerate(entries, 1)]
    return "\n".join([*lines, ""])


if __name__ == "__main__":
    files.write(uniform.CATALOGUE, catalogue().encode())
