"""Priority tables (Edmond, arXiv:2609.22579), written "Priority states: row; row; ...".

The row "0|n0>=3&n1>=1->3" turns a cell in state 0 to 3 if at least three neighbours are in state 0
and at least one is in state 1. A * stands for any state. The first row that matches wins, and a
cell that matches none becomes 0.

"SpectreGlider" is the paper's table that has a glider on the Spectre tiling.
"""

import operator
import re
from dataclasses import replace

from samebits.automata.rules.family import Family, Rule
from samebits.automata.rules.forms import EVERY, MAX_COUNT, Case, Cases, InState
from samebits.automata.rules.notation import check_range, match_keyword, read_state, read_states
from samebits.base.errors import InputError

_SPECTRE_GLIDER = "Priority 4: 0|n0>=3&n1>=1->3; 3|n3>=3->0; 3|n1>=1->1"
_GOUCHER_GLIDER = "Priority 4: 0|n1>=1&n2>=1->3; 0|n1>=1&n3>=2->1; 1|n3>=1->2; 1->1; 2->3"
_EXAMPLE = "Priority 5: 0|n1=2->1; 0|n0<=4&n2!=1->4; 1|n4>=2->1; 1->2; 2|n0=3->0; 2->3; *|n3>=2->1"
_NAMES = {"Goucher's Glider": _GOUCHER_GLIDER}
_COMPARISONS = {">=": operator.ge, "<=": operator.le, "!=": operator.ne, "=": operator.eq}
_CONDITION = "N([0-9]+)(>=|<=|!=|==?|>|<)([0-9]+)"
_ROW = rf"(?P<cell>[0-9]+|\*)\|?(?:(?<=\|){_CONDITION}(?:&{_CONDITION})*)?->(?P<to>[0-9]+)"
_TO_ASCII = str.maketrans({"≥": ">=", "≤": "<=", "≠": "!=", "→": "->"})


def _parse_condition(states: int, state: str, test: str, count: str) -> tuple[int, str, int]:
    """Return a condition as (state, comparison, count), with < and > turned into <= and >=."""
    number = check_range("a count", int(count) + (test == ">") - (test == "<"), 0, MAX_COUNT)
    test = {">": ">=", "<": "<=", "==": "="}.get(test, test)
    return read_state(state, states), test, number


def _parse_row(text: str, states: int) -> tuple[str, Case]:
    """Return a row's canonical text and its case."""
    if not (match := re.fullmatch(_ROW, text)):
        raise InputError(f"cannot read the row {text.lower()!r}. Write it like '0|n0>=3&n1>=1->3'")
    to = read_state(match["to"], states)
    cell = None if match["cell"] == "*" else read_state(match["cell"], states)
    needs = sorted({_parse_condition(states, *parts) for parts in re.findall(_CONDITION, text)})
    conditions = "|" * bool(needs) + "&".join(f"n{s}{test}{n}" for s, test, n in needs)
    allowed = tuple(
        (InState(s), frozenset(count for count in EVERY if _COMPARISONS[test](count, n)))
        for s, test, n in needs
    )
    case = Case(EVERY if cell is None else frozenset([cell]), allowed, to)
    return f"{'*' if cell is None else cell}{conditions}->{to}", case


def _parse(text: str) -> Rule | None:
    text = text.translate(_TO_ASCII)
    if not (match := match_keyword("PRIORITY", "([0-9]+):(.+?);?", text, _SPECTRE_GLIDER)):
        return None
    states = read_states(match[1], MAX_COUNT + 1)
    rows, cases = zip(*(_parse_row(r, states) for r in re.split("[;,]", match[2])), strict=True)
    return Rule(f"Priority {states}: {'; '.join(rows)}", Cases(states, (cases,)), states)


def _parse_spectre_glider(text: str) -> Rule | None:
    rule = _parse(_SPECTRE_GLIDER) if text == "SpectreGlider" else None
    return replace(rule, notation=text) if rule else None


PRIORITY = Family(id="priority", examples=(_SPECTRE_GLIDER, _EXAMPLE), parse=_parse, names=_NAMES)
SPECTRE_GLIDER = Family(
    id="spectre-glider",
    examples=("SpectreGlider",),
    parse=_parse_spectre_glider,
    names={"Spectre Glider": "SpectreGlider"},
)
