"""A world's first field, for other programs."""

import textwrap
from typing import Any

import numpy as np
from numpy.typing import NDArray

from samebits.automata.kernels.unbounded import building
from samebits.automata.kernels.unbounded.leaf_encoding import LeafEncoding
from samebits.automata.kernels.unbounded.stepping import TreeContents
from samebits.automata.kernels.unbounded.tree_statistics import Box, TreeStatistics
from samebits.automata.patterns import macrocell, rle, rle_kernels
from samebits.automata.rules import golly_semantics
from samebits.automata.rules.family import MAX_STATES
from samebits.automata.rules.forms import FULL, Alternating
from samebits.automata.runtime.state import Field, State
from samebits.automata.runtime.unbounded_state import OpenState, points_of
from samebits.automata.tilings.domain import Domain
from samebits.automata.tilings.golly_topologies import GollyTopology
from samebits.automata.tilings.grid import Grid
from samebits.base.errors import InputError
from samebits.base.version import VERSION


def shaped(values: NDArray[Any], grid: Domain) -> NDArray[Any]:
    """A read-only view: (height, width) on squares, and in cell order elsewhere."""
    view = values.reshape((grid.height, grid.shape[2]) if grid.family == "square" else -1)
    view.flags.writeable = False
    return view


def values_of(field: Field, grid: Domain) -> NDArray[Any]:
    """The cells as users see them: a continuous field is from 0 to 1."""
    return shaped(field.cells / FULL if field.look == "amounts" else field.cells, grid)


def check_squares(state: State) -> None:
    if state.grid.family != "square":
        raise InputError(
            f"a pattern file holds the square tiling, not {state.grid.family}: use GeoJSON"
        )
    field = state.fields[0]
    highest = len(state.counts()) if field.look == "heights" else 0
    if highest >= MAX_STATES or field.look == "amounts":
        raise InputError(
            f"a pattern file holds {MAX_STATES} states, and these cells have more: use --cells"
        )


def _joins(grid: Domain) -> GollyTopology:
    assert isinstance(grid, Grid)
    size = (0, 0) if grid.boundary == "open" else (grid.width, grid.height)
    return grid.topology or GollyTopology("T" if grid.wraps else "P", size)


def golly_rule(state: State, kind: str) -> str | None:
    """The rule and grid under which Golly carries on as this world would, if there are any."""
    check_squares(state)
    if len(state.automata) != 1 or state.grid.boundary == "live" or state.progress.watches:
        return None
    automaton, joins = state.automata[0], _joins(state.grid)
    if automaton.settings.steps_per_gen != 1 or not automaton.settings.enabled or automaton.field:
        return None
    neighbours, states = automaton.neighbours, automaton.rule.states
    if isinstance(form := automaton.form, Alternating):
        in_step = automaton.form_state.phase == state.generation % 2 and neighbours == "touch"
        rule = golly_semantics.as_b0_rule(form) if in_step else None
    else:
        rule = automaton.rule.golly_spelling(neighbours, joins.size if any(joins.size) else None)
    if rule and kind == "mc" and not golly_semantics.survives_macrocell(rule, states):
        return None
    return rule and rule + f":{joins}" * any(joins.size)


def _comments(rule: str | None, credit: str) -> list[str]:
    texts = credit, rle.CELLS_ONLY * (rule is None)
    return [f"#C {line}" for text in texts for line in textwrap.wrap(text, 67)]


def to_rle(state: State, credit: str = "") -> str:
    """The first field's non-zero cells, with the rule and the grid where Golly has them."""
    rule, field = golly_rule(state, "rle"), state.fields[0]
    width, height = _joins(state.grid).size
    if isinstance(state, OpenState):
        box = state.censuses[0].bounds or Box(0, 0, 0, 0)
        building.check_coordinates(*box)
        runs = rle_kernels.encode_cell_list(points_of(state.censuses[0]), field.states)
    else:
        cells = shaped(field.cells, state.grid)
        rows, columns = np.flatnonzero(cells.any(axis=1)), np.flatnonzero(cells.any(axis=0))
        ends = (columns[0], rows[0], columns[-1] + 1, rows[-1] + 1) if len(rows) else (0, 0, 0, 0)
        box = Box(*map(int, ends))
        part = cells[box.top : box.bottom, box.left : box.right]
        runs = rle_kernels.encode(part.astype(np.uint8), field.states)
    position = box.left - width // 2, box.top - height // 2
    pattern = rle.Pattern(
        runs, (box.width, box.height), position=position, generation=state.generation
    )
    return rle.write(rle.with_rule(pattern, rule), _comments(rule, credit))


def to_macrocell(state: State, credit: str = "") -> str:
    rule, field, (width, height) = golly_rule(state, "mc"), state.fields[0], _joins(state.grid).size
    if isinstance(state, OpenState) and state.grid.boundary == "open":
        census = state.censuses[0]
    else:
        box = state.bounds() if isinstance(state, OpenState) else Box(0, 0, width, height)
        box, dense = box or Box(0, 0, 0, 0), state.bounded()
        empty = TreeContents.empty(
            LeafEncoding.for_states(min(field.states, MAX_STATES), 1, True)
        ).cells
        cells = dense.fields[0].cells.reshape(dense.grid.shape).astype(np.uint8)
        # Golly has a root's middle at (0, 1).
        batch = building.dense_batch(
            empty.coding, cells, box.left - width // 2, box.top - height // 2 - 1
        )
        census = TreeStatistics(building.from_leaves(empty.store, empty.coding, [batch]))
    lines = [f"[M2] (samebits {VERSION})", *[f"#R {rule}"] * bool(rule)]
    lines += [f"#G {state.generation}"] * bool(state.generation) + _comments(rule, credit)
    # Golly reads a rule table's cells only as leaves of more states.
    drawn = field.states == 2 and not any(a.form.is_rule_table for a in state.automata)
    return "\n".join([*lines, *macrocell.node_lines(census, drawn), ""])
