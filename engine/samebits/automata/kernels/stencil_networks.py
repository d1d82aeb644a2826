"""A rule's circuit on a stencil, as a network of gates for rows that stay in registers."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any, cast

from samebits.automata.kernels.circuits import circuit_of
from samebits.automata.kernels.simd.instructions import splat
from samebits.automata.kernels.simd.networks import Network, Wire
from samebits.automata.rules.forms import Cases, Counts
from samebits.automata.tilings.periodic.unit_cell import LatticeSite

Stencil = tuple[tuple[LatticeSite, ...], ...]
"""The neighbours of each tile of the unit cell."""


def network_of(form: Counts | Cases, bits: int, stencil: Stencil) -> tuple[Network, list[Wire]]:
    """The gates that give each new plane. An input is named by its plane and its shift along u."""
    network, new = Network(), []
    for tile, others in enumerate(stencil):
        sites = (tile, 0, 0), *(_in_threes(others) if isinstance(form, Counts) else others)
        cell, *around = (
            [network.input((t * bits + b, u), v) if t >= 0 else network.zero for b in range(bits)]
            for t, u, v in sites
        )
        new += circuit_of(form)(list(cell), [list(other) for other in around])
    return network, cast(list[Wire], new)


def _in_threes(sites: Sequence[LatticeSite]) -> list[LatticeSite]:
    """Order neighbours so that the full adders, which take three each, can be shared among rows.

    If a pair is left over, a site of tile -1, which is always empty, makes up its three.
    """
    threes, rest = [], []
    in_order = sorted(sites, key=lambda site: (site.v, site.item, -abs(site.u), site.u))
    for _, group in groupby(in_order, key=lambda site: site.v):
        row = list(group)
        threes += row[: len(row) // 3 * 3]
        rest += row[len(row) // 3 * 3 :]
    is_shared_pair = threes and len(rest) == 2 and rest[0].v == rest[1].v
    return threes + rest + [LatticeSite(-1, 0, 0)] * bool(is_shared_pair)


def emit_step(builder: Any, rows: list[Any], form: Counts | Cases, stencil: Stencil) -> list[Any]:
    """Emit one generation of two states and one tile, whose rows are the lanes of some vectors.

    The edges go wrong, by one more cell each generation.
    """

    def read(name: tuple[int, int], i: int) -> Any:
        _, u = name
        shift = builder.lshr if u > 0 else builder.shl
        return shift(rows[i], splat(rows[i].type, abs(u))) if u else rows[i]

    network, outputs = network_of(form, 1, stencil)
    return network.emit(builder, outputs, read, len(rows))[0]
