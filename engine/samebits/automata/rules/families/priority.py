"""Priority tables (Edmond, arXiv:2609.22579): the first row that fits wins, and otherwise 0."""

import operator
import re

from samebits.automata.rules.family import Family, Rule
from samebits.automata.rules.forms import EVERY, MAX_COUNT, Case, Cases, InState
from samebits.automata.rules.notation import after, within
from samebits.base.errors import InputError

_EXAMPLE = "Priority 4: 0|n0>=3&n1>=1->3; 3|n3>=3->0; 3|n1>=1->1"
_TESTS = {">=": operator.ge, "<=": operator.le, "!=": operator.ne, "=": operator.eq}
_NEED = "N([0-9]+)(>=|<=|!=|==?|>|<)([0-9]+)"
_SIGNS = str.maketrans({"≥": ">=", "≤": "<=", "≠": "!=", "→": "->"})


def _need(state: str, test: str, count: str, states: int) -> tuple[int, str, int]:
    """A condition in its one spelling."""
    number = within("a count", int(count) + (test == ">") - (test == "<"), 0, MAX_COUNT)
    test = {">": ">=", "<": "<=", "==": "="}.get(test, test)
    return within("a state", int(state), 0, states - 1), test, number


def _row(text: str, states: int) -> tuple[str, Case]:
    match = re.fullmatch(
        rf"(?P<own>[0-9]+|\*)\|?(?:(?<=\|){_NEED}(?:&{_NEED})*)?->(?P<to>[0-9]+)", text
    )
    if match is None:
        raise InputError(f"cannot read the row {text.lower()!r}. Write it like '0|n0>=3&n1>=1->3'")
    to = within("a state", int(match["to"]), 0, states - 1)
    own = None if match["own"] == "*" else within("a state", int(match["own"]), 0, states - 1)
    needs = sorted({_need(s, test, n, states) for s, test, n in re.findall(_NEED, text)})
    conditions = "|" * bool(needs) + "&".join(f"n{s}{test}{n}" for s, test, n in needs)
    allowed = tuple(
        (InState(s), frozenset(count for count in EVERY if _TESTS[test](count, n)))
        for s, test, n in needs
    )
    case = Case(EVERY if own is None else frozenset([own]), allowed, to)
    return f"{'*' if own is None else own}{conditions}->{to}", case


def _parse(text: str) -> Rule | None:
    if not (match := after("PRIORITY", "([0-9]+):(.+?);?", text.translate(_SIGNS), _EXAMPLE)):
        return None
    states = within("the count of states", int(match[1]), 2, MAX_COUNT + 1)
    rows, cases = zip(*(_row(row, states) for row in re.split("[;,]", match[2])), strict=True)
    return Rule(f"Priority {states}: {'; '.join(rows)}", Cases(states, (cases,)), states)


FAMILY = Family(
    id="priority",
    version=1,
    examples=(
        _EXAMPLE,
        "Priority 5: 0|n1=2->1; 0|n0<=4&n2!=1->4; 1|n4>=2->1; 1->2; 2|n0=3->0; 2->3; *|n3>=2->1",
    ),
    parse=_parse,
    names={
        "Goucher's Glider": "Priority 4: 0|n1>=1&n2>=1->3; 0|n1>=1&n3>=2->1; 1|n3>=1->2; 1->1; 2->3"
    },
)
