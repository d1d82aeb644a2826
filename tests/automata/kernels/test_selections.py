"""Circuits for arrangements, run on Python's integers with a bit for each row of their table."""

import random

import pytest

from samebits.automata.kernels.circuits import circuit_of
from samebits.automata.rules import forms


class Rows(int):
    """Stands in for a `Bit`."""

    def __and__(self, other):
        return Rows(int(self) & other)

    def __or__(self, other):
        return Rows(int(self) | other)

    def __xor__(self, other):
        return Rows(int(self) ^ other)

    def __invert__(self):
        return Rows(~int(self))

    def materialise(self):
        return self

    def constant(self, bit):
        return Rows(-bit)


KINDS = {
    "random": lambda rng, row: rng.randrange(4),
    "sparse": lambda rng, row: rng.randrange(4) * (rng.random() < 0.03),
    "by count": lambda rng, row: row.bit_count() % 4 ^ (rng.random() < 0.05),
    "parity": lambda rng, row: (row & 0b1011001).bit_count() % 2,
    "some ignored": lambda rng, row: random.Random(row & 0b1101101).randrange(4),
    "constant": lambda rng, row: 2,
}


@pytest.mark.parametrize("degree", range(1, 9))
@pytest.mark.parametrize("kind", KINDS)
def test_every_arrangement_gets_its_entry(kind, degree):
    rng, rows = random.Random(degree), range(2 << degree)
    classes = bytes(KINDS[kind](rng, row) for row in range(256))
    *around, cell = ([Rows(sum((r >> i & 1) << r for r in rows))] for i in range(degree + 1))
    [new] = circuit_of(forms.by_arrangement(classes, 2))(cell, around)
    expected = [classes[row % (1 << degree)] >> (row >> degree) & 1 for row in rows]
    assert [new >> row & 1 for row in rows] == expected
