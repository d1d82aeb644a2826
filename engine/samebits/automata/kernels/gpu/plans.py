"""What each form takes on the GPU: its shader, its words, and the dispatches of a step."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from samebits.automata.kernels import case_tables
from samebits.automata.kernels.gpu.device import Gpu, Shader
from samebits.automata.kernels.gpu.fields import Packing
from samebits.automata.rules import decision_trees, forms
from samebits.automata.tilings.domain import Land, centre
from samebits.automata.tilings.grid import Grid
from samebits.automata.tilings.patch import Patch
from samebits.automata.tilings.periodic.unit_cell import Neighbourhood
from samebits.base.arrays import Integers

HEAPS = "streams", "heaps"
_MOST_BITWISE_DEGREE = 31
_TALLY_WORDS = 256
"""The words in the table of one tally, in cases.wgsl."""


class Dispatch(NamedTuple):
    shader: Shader
    entry: str
    threads: int
    loops: int = 1
    """About how often a thread goes round its loops."""


class Plan(NamedTuple):
    dispatches: list[Dispatch]
    """Of one step. After each `step_cells`, the new cells are the old ones."""
    rule: Integers | Sequence[int]
    land: Integers
    most: int
    reach: int
    scratch: tuple[int, int] = (0, 0)
    """The words of the buffers `first` and `second`."""


def neighbours_of(land: Land, kind: Neighbourhood) -> tuple[Integers, int, int]:
    """The words of `land` in common.wgsl, the most neighbours, and the most rows between them."""
    degrees = land.degrees(kind).ravel()
    most = int(degrees.max())
    if isinstance(land, Patch):
        table = land.tiles.contacts[kind].table[:, :most]
        return np.concatenate([degrees, table.T.ravel()]), most, 0
    ways = np.array([own + own[:1] * (most - len(own)) for own in land.stencil(kind)])
    reach = int(np.abs(ways[..., 2]).max())
    shifts = land.shifts(np.arange(-reach, land.height + reach))
    return np.concatenate([degrees, ways.ravel(), shifts]), most, reach


def _cases(form: forms.Cases) -> list[int]:
    program = case_tables.as_tables(form)
    words = [form.states, len(form.passes), *program.starts.tolist()]
    for (kind, a, b), table in zip(program.rows.tolist(), program.tables.tolist(), strict=True):
        words += kind, a % (1 << 32), b % (1 << 32), a >> 32 | b >> 32 << 1, *table
    return words


def rule_of(
    form: forms.Local, land: Land, kind: Neighbourhood
) -> tuple[tuple[str, ...], list[int]]:
    """A local form's files, and its words as the last of those describes them."""
    degree = int(land.degrees(kind).max())
    can_bit_slice = isinstance(land, Grid) and degree <= _MOST_BITWISE_DEGREE
    match form:
        case forms.Counts(table) if len(table) == 2 and can_bit_slice:
            return ("bits",), [sum(row[n] << n for n in range(degree + 1)) for row in table]
        case forms.Counts(table):
            return ("cellwise", "counts"), list(b"".join(table))
        case forms.Cases():
            return ("cellwise", "streams", "cases"), _cases(form)
        case forms.Table() | forms.Tree():
            root, branches = decision_trees.as_flat(form)
            places = decision_trees.places(form, land.family)
            return ("cellwise", "tree"), [root, len(places), *places, *branches]
        case forms.Infection(top, k1, k2, gain):
            return ("cellwise", "infection"), [top, k1, k2, gain]
        case forms.Blocks(blocks):
            return ("cellwise", "blocks"), list(blocks)


def local_plan(
    each: Sequence[forms.Local], packing: Packing, kind: Neighbourhood, gpu: Gpu
) -> Plan:
    """For one form, or one for each world of a batch."""
    form, land = each[0], packing.land
    kind = "touch" if form.is_rule_table else kind
    files, rules = zip(*(rule_of(own, land, kind) for own in each), strict=True)
    words = np.zeros((len(rules), max(map(len, rules))), np.int64)
    for row, rule in zip(words, rules, strict=True):
        row[: len(rule)] = rule
    table, most, reach = neighbours_of(land, kind)
    shader = shader_for(files[0], packing, kind)
    tallies = words.shape[1] // _TALLY_WORDS if "cases" in shader.files else 1
    loops = (most + 2) * (1 if "bits" in shader.files else tallies * 32 // packing.bits)
    dispatches = [Dispatch(shader, "step_cells", packing.words, loops)]
    if not form.is_local:  # then a pass depends on the clock, and not only on the cells
        dispatches.append(Dispatch(shader, "tick", packing.worlds))
    return Plan(dispatches * form.pass_count, words, table, most, reach)


def shader_for(files: tuple[str, ...], packing: Packing, kind: Neighbourhood) -> Shader:
    square = (4 if kind == "edge" else 8) * (packing.land.family == "square")
    return Shader(files, packing.bits, isinstance(packing.land, Patch), square)


def toppling_plan(
    each: Sequence[forms.Toppling], packing: Packing, kind: Neighbourhood, gpu: Gpu
) -> Plan:
    # A software adapter runs a few threads at a time, so nothing would come of looking again.
    looks = 256 if gpu.is_hardware else 1
    form, heaps = each[0], shader_for(HEAPS, packing, kind)
    table, most, reach = neighbours_of(packing.land, kind)
    dispatches = []
    if form.rain:
        dispatches.append(Dispatch(heaps, "rain", packing.worlds * form.grains))
        dispatches.append(Dispatch(heaps, "tick", packing.worlds))
    elif form.grains:
        dispatches.append(Dispatch(heaps, "drop_grains", packing.worlds))
    if form.settles:
        dispatches.append(Dispatch(heaps, "settle", packing.words, looks * (most + 1)))
    else:
        shader = heaps._replace(files=("cellwise", "toppling"))
        dispatches.append(Dispatch(shader, "step_cells", packing.words, most))
    return Plan(dispatches, [form.grains, centre(packing.land), looks], table, most, reach)
