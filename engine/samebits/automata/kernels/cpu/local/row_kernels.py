"""The table of row kernels, which step a run of one-byte cells under a local rule.

A row kernel finds each neighbour at a fixed offset, so grids, patches and HashLife's leaves can all
use it. `step_line` picks the kernel at compile time, by the type of the prepared rule.
"""

from typing import Any, NamedTuple

from samebits.automata.kernels import case_tables
from samebits.automata.kernels.cpu.local import blocks, cases, counts, infection, toppling, tree
from samebits.automata.rules import forms
from samebits.automata.rules.form_states import FormState
from samebits.automata.rules.forms import Local, Toppling
from samebits.automata.tilings.domain import Domain
from samebits.automata.tilings.grid import Grid
from samebits.automata.tilings.periodic.unit_cell import Neighbourhood
from samebits.base.jit import by_type

ROW_KERNELS: dict[type, Any] = {
    counts.Boxes: counts.step_boxes,
    case_tables.CaseTables: cases.step_cases,
    tree.FlatTree: tree.step_tree,
    infection.InfectionTables: infection.step_infection,
    blocks.BlockTable: blocks.step_blocks,
    toppling.TopplingThresholds: toppling.step_toppling,
}
step_line = by_type(ROW_KERNELS)


class PreparedRule(NamedTuple):
    """A local form, made ready for `step_line`."""

    rule: Any
    """A value of one of the types in `ROW_KERNELS`."""
    kind: Neighbourhood
    outside: int
    """The state that lies past a boundary that does not wrap."""
    effort: int = 1
    """The cost of a step, as a multiple of that of a `Counts` form."""
    passes: int = 1
    period: int = 1
    """After how many steps the rule does the same again, unless it is random."""
    absent: int = 0
    """A state that reads as no cell at all."""

    def tick(self, state: FormState, steps: int) -> tuple[int, int]:
        """Give the stream's key and the number of the next pass, and then advance `state`."""
        key, step = state.clock()
        state.advance(steps)
        return key, step * self.passes


def prepare(form: Local | Toppling, domain: Domain, kind: Neighbourhood) -> PreparedRule:
    """Turn a form into the tables that its row kernel takes."""
    live = int(domain.boundary == "live")
    match form:
        case forms.Counts():
            return PreparedRule(counts.as_boxes(form, int(domain.degrees(kind).max())), kind, live)
        case forms.Cases():
            tables, absent = case_tables.as_tables(form), cases.ABSENT
            effort, passes = len(tables.rows) // 2 + 4 * form.is_random, form.pass_count
            return PreparedRule(tables, kind, live or absent, effort, passes, absent=absent)
        case forms.RuleTable() | forms.RuleTree():
            return PreparedRule(tree.as_flat_tree(form, domain.family), "touch", live, effort=16)
        case forms.Infection():
            return PreparedRule(infection.as_infection_tables(form), kind, live, effort=4)
        case forms.Blocks():
            return PreparedRule(blocks.as_block_table(form), "touch", live, period=2)
        case forms.Toppling():
            assert isinstance(domain, Grid)
            return PreparedRule(toppling.as_toppling_thresholds(domain, kind), kind, outside=0)
