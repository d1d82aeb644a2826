"""Golly's rule tables and trees. The notation is the text of the .rule file, normalised."""

import hashlib
import re

from samebits.automata.rules import golly_files
from samebits.automata.rules.family import Family, Rule
from samebits.automata.rules.forms import HEXAGONAL, RuleTable, RuleTree
from samebits.base.errors import InputError, error_context

_TABLE = """@RULE Drift
@TABLE
n_states:3
neighborhood:vonNeumann
symmetries:rotate4
var a={0,1,2}
var b={a}
var c={a}
var d={a}
var live={1,2}
0,1,0,0,0,1
0,live,live,a,0,live
1,2,a,b,c,2
2,a,b,c,d,0
1,1,1,1,a,2
"""
_TREE = """@RULE Parity
@TREE
num_states=2
num_neighbors=4
num_nodes=9
1 0 1
1 1 0
2 0 1
2 1 0
3 2 3
3 3 2
4 4 5
4 5 5
5 6 7
"""


def _is_quiescent(form: RuleTable | RuleTree) -> bool:
    """Whether an empty neighbourhood stays empty, which Golly takes for granted."""
    if isinstance(form, RuleTable):
        return not next((new for masks, new in form.transitions if all(m & 1 for m in masks)), 0)
    node = len(form.nodes) - 1
    for _ in form.slots:
        node = form.nodes[node][0]
    return node == 0


def _normalise_line(line: str) -> str:
    """Spell a line in one way, whatever its spacing, its separators and its letter case."""
    first, *rest = golly_files.tokenise(line) or [""]
    if first.lower() == "var":
        return f"var {rest[0]}={{{','.join(part for part in rest[1:] if part not in '{}')}}}"
    if len(rest) == 1 and not first.isdigit():
        return f"{first}{'=' if first.lower().startswith('num') else ':'}{rest[0]}".lower()
    return ",".join([first, *rest]).replace("{,", "{").replace(",}", "}")


def _parse(text: str) -> Rule | None:
    if not golly_files.is_rule_file(text):
        return None
    sections = golly_files.split_sections(text)
    name = sections["RULE"][0][1].split()[0] if sections["RULE"] else ""
    if not re.fullmatch(r"[\w.+-]{1,100}", name):
        raise InputError(f"@RULE needs a name of letters, digits, - and _, not {name[:100]!r}")
    kind = next((kind for kind in sections if kind in ("TABLE", "TREE")), None)
    if kind is None:
        raise InputError(f"the rule {name} has no @TABLE and no @TREE")
    read = golly_files.read_table if kind == "TABLE" else golly_files.read_tree
    with error_context(f"@{kind}"):
        form = read(sections[kind])
    with error_context("@COLORS"):
        colours = golly_files.read_colours(sections.get("COLORS", []), form.states)
    normalised = (_normalise_line(line) for _, line in sections[kind])
    body = "\n".join(filter(None, [f"@{kind}", *normalised]))
    lines = [f"@RULE {name}", body.replace(",", " ") if kind == "TREE" else body]
    lines += ["@COLORS"] * bool(colours)
    lines += ["{} {} {} {}".format(state, *colours[state].to_bytes(3)) for state in sorted(colours)]
    return Rule(
        "\n".join(lines),
        form,
        form.states,
        tilings=("square", "hex") if form.slots == HEXAGONAL else ("square",),
        colours=colours,
        golly={"touch": name} if _is_quiescent(form) else {},
        short=f"{name}@{hashlib.sha256(body.encode()).hexdigest()[:16]}",
    )


_EXAMPLES = _TABLE, _TREE
FAMILY = Family(id="rule-table", examples=_EXAMPLES, parse=_parse, neighbourhoods=("touch",))
