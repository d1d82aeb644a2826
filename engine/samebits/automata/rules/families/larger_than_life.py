"""Larger than Life (Evans, 1996): birth and survival by the count of live cells within a range.

In "R5,C0,M1,S34..58,B34..45,NM", R is the range and C the number of states. M1 says that a cell
counts itself. S and B are the counts for survival and birth. N is the neighbourhood: Moore, von
Neumann or circular. Evans's five numbers, as in "5,34,45,34,58", are read too.
"""

import re

from samebits.automata.rules.family import MAX_STATES, Family, Rule
from samebits.automata.rules.forms import Window
from samebits.automata.rules.notation import check_range, compact_upper, match_keyword
from samebits.base.errors import InputError

MAX_RANGE = 500
_EXAMPLE = "R5,C0,M1,S34..58,B34..45,NM"
_SPAN = r"([0-9]+)(?:(?:\.\.|-)([0-9]+))?"
_SPANS = f"(?:{_SPAN}(?:,{_SPAN})*)?"
_NOTATION = (
    "(?P<range>[0-9]+),(?:C(?P<states>[0-9]+),)?(?:M(?P<middle>[01]),)?"
    f"S(?P<stay>{_SPANS}),B(?P<born>{_SPANS})(?:,N(?P<shape>[MNC]))?"
)
_Spans = tuple[tuple[int, int], ...]


def _parse_spans(text: str, offset: int, least: int) -> _Spans:
    """Return the counts plus `offset` as merged closed intervals, leaving out any below `least`."""
    spans: list[tuple[int, int]] = []
    for low, high in sorted((int(a), int(b or a)) for a, b in re.findall(_SPAN, text)):
        if check_range("a count", high, 0, 10**9) < low:
            raise InputError(f"the counts {low}..{high} must rise")
        if spans and low + offset <= spans[-1][1] + 1:
            spans[-1] = spans[-1][0], max(high + offset, spans[-1][1])
        elif high + offset >= least:
            spans.append((max(low + offset, least), high + offset))
    return tuple(spans)


def _list_counts(spans: _Spans, offset: int) -> str:
    """Write intervals plus `offset`. A `Window` counts a live cell itself, and a list does not."""
    return ",".join(f"{low + offset}" + f"-{high + offset}" * (high > low) for low, high in spans)


def _format(form: Window, shape: str) -> str:
    """Return Golly's notation if birth and survival need one interval each, or else list counts."""
    if len(form.born) == 1 and len(form.stay) <= 1:
        s, b = ("{}..{}".format(*next(iter(spans), (0, 0))) for spans in (form.stay, form.born))
        return f"R{form.radius},C{form.states * (form.states > 2)},M1,S{s},B{b},N{shape}"
    s, b = _list_counts(form.stay, offset=-1), _list_counts(form.born, offset=0)
    return f"R{form.radius},C{form.states},S{s},B{b},N{shape}"


def _runs_in_golly(form: Window, shape: str) -> bool:
    """Return whether Golly accepts the rule: one interval each, no count too large, and no B0."""
    r = form.radius
    most = {"M": (2 * r + 1) ** 2, "N": 2 * r * (r + 1) + 1, "C": 3 * r * r}[shape]
    simple = len(form.born) == 1 and len(form.stay) <= 1 and form.born[0][0] > 0
    return simple and all(high <= most for _, high in form.born + form.stay)


def _parse(text: str) -> Rule | str | None:
    if match := re.fullmatch(",".join(["([0-9]+)"] * 5), compact_upper(text)):
        return "R{0},C0,M1,S{3}..{4},B{1}..{2},NM".format(*match.groups())
    if not (match := match_keyword("R(?=[0-9]+,)", _NOTATION, text, _EXAMPLE)):
        return None
    radius = check_range("the range", int(match["range"]), 1, MAX_RANGE)
    shape = match["shape"] or "M"
    states = max(check_range("the number of states", int(match["states"] or 0), 0, MAX_STATES), 2)
    born = _parse_spans(match["born"], offset=0, least=0)
    stay = _parse_spans(match["stay"], offset=match["middle"] != "1", least=1)
    form = Window(radius, states, born, stay, shape == "C")
    notation = _format(form, shape)
    return Rule(
        notation,
        form,
        states,
        neighbours="edge" if shape == "N" else "touch",
        tilings=("square",) * form.circular,
        look="fading",
        golly={"touch": notation, "edge": notation} if _runs_in_golly(form, shape) else {},
    )


_EXAMPLES = _EXAMPLE, "R3,C5,S4-9,12,B5-7,NN", "R4,C0,M0,S17..30,B18..25,NC"
_NAMES = {
    "Bosco": _EXAMPLE,
    "Bosco's Rule": _EXAMPLE,
    "Bugsmovie": "R10,C0,M1,S123..212,B123..170,NM",
    "Globe": "R8,C0,M0,S163..223,B74..252,NM",
    "Majority": "R4,C0,M1,S41..81,B41..81,NM",
    "Waffle": "R7,C0,M1,S100..200,B75..170,NM",
}
FAMILY = Family(id="larger-than-life", examples=_EXAMPLES, parse=_parse, names=_NAMES)
