"""A lint for a model's source: it finds code that may keep a run from repeating exactly."""

import ast
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from samebits.scenes.context import Code

LIBM = re.compile(
    "a?(sin|cos|tan)h?|arc(sin|cos|tan)h?|a(rc)?tan2|exp2?|expm1|log(2|10|1p)?|logaddexp2?"
    "|pow|(float_)?power|hypot|dist|cbrt|erfc?|l?gamma|sinc|angle|logspace|geomspace"
)
"""The functions of math and numpy whose last bit depends on the maths library."""
_SUSPECT_CALLS = {
    "clock": r"time\.(time|monotonic|perf_counter|process_time)(_ns)?|time\.(local|gm|c|strf)time"
    r"|datetime\.(datetime|date)\.(now|utcnow|today)",
    "random": r"(numpy\.)?random\.(?!(Random(State)?|default_rng|Generator|SeedSequence|PCG64)$)\w+"
    r"|os\.(urandom|getpid)|secrets\.\w+|uuid\.uuid[14]|id",
    "generator": r"numpy\.random\.\w+|random\.Random",
    "libm": rf"(math|cmath|numpy)\.({LIBM.pattern})|scipy\.(special|stats)\..+",
    "blas": r"numpy\.(dot|matmul|einsum|inner|tensordot|cov|polyfit)"
    r"|(numpy|scipy)\.(linalg|fft)\..+",
    "hash": "hash",
    "home": r"pathlib\.Path\.home|.*\.expanduser",
    "folder": r"pathlib\.Path\.cwd|os\.getcwd",
    "zone": r"datetime\.(datetime|date)\.fromtimestamp|.*\.(astimezone|timestamp)|time\.mktime",
    "threads": r"os\.(cpu_count|sched_getaffinity)|multiprocessing\.cpu_count|numba\.prange",
}
"""For each kind of suspect, a pattern for the full names of the functions that make one."""
_ADVICE = {
    "clock": "reads the clock",
    "random": "draws on global random state or on the machine: use a stream",
    "generator": "makes a generator that other versions may change: use a stream",
    "libm": "differs between processors in its last bit: use samebits.models.maths",
    "blas": "differs between processors in its last bit: declare tolerances",
    "sort": 'breaks ties in an order that depends on the processor: give kind="stable"',
    "hash": "is salted anew in each process for text: use a named stream, or state_hash",
    "set": "goes through a set, whose order changes between processes: use sorted()",
    "home": "looks at the user's home or settings: use a parameter",
    "folder": "looks at the current folder: use Path(__file__).parent",
    "zone": "may depend on the time zone",
    "threads": "depends on the count of threads",
    "unseeded": "is random, and has no seed",
    "kept": "is changed by a run and kept for the next: set it in __init__",
    "file": "is not declared: add it to `inputs` or `environment` in the scene",
}
"""What to say of each kind of suspect. `audited_runs` finds the last two as the model runs."""
_SEEDING_CALLS = re.compile(r"(numpy\.)?random\.seed")
_BOOTSTRAPPING = re.compile(r"seaborn\.(bar|point|line|reg|lm)plot")
_SEED_KEYWORDS = {"seed", "errorbar", "ci", "random_state", "rng"}
_UNSTABLE_SORTS = ("argsort", "argpartition", "sort_values")
_ORDER_SENSITIVE = ("list", "tuple", "enumerate", "iter", "zip", "sum", "min", "max", "join")


class Suspect(NamedTuple):
    """A possible cause of a difference: its kind, its `file:line`, and the code or name there."""

    kind: str
    place: str
    what: str

    def __str__(self) -> str:
        return f"{self.place}: {self.what} {_ADVICE[self.kind]}"


def find_suspects(code: Code) -> Iterator[Suspect]:
    """Yield the suspects in a model's Python files or a script, in the order of their lines."""
    for file, tree in code.trees():
        names, sets = _imported_names(tree), _names_of_sets(tree)
        found: list[tuple[Any, str]] = [
            (_iterated(node) if kind == "set" else getattr(node, "func", node), kind)
            for node in ast.walk(tree)
            if (kind := _kind_of(node, names, sets))
        ]
        if code.script_paths:
            found = [*_for_script(found, names), *_unseeded_library_calls(tree, names)]
        for shown, kind in sorted(found, key=lambda pair: pair[0].lineno):
            yield Suspect(kind, f"{file}:{shown.lineno}", ast.unparse(shown)[:60])


def _for_script(found: list[tuple[Any, str]], names: dict[str, str]) -> Iterator[tuple[Any, str]]:
    """Keep what matters in a script, which may seed the global random state and then use it."""
    called = [_full_name(node, names) for node, _ in found]
    seeded = tuple(name.removesuffix("seed") for name in called if _SEEDING_CALLS.fullmatch(name))
    for (node, kind), name in zip(found, called, strict=True):
        if kind != "random":
            yield node, kind
        elif not name.startswith(seeded) or name.endswith(("default_rng", "RandomState", "Random")):
            yield node, "unseeded"


def _unseeded_library_calls(tree: ast.Module, names: dict[str, str]) -> Iterator[tuple[Any, str]]:
    """Yield seaborn's calls that bootstrap, and samples of pandas and scipy, without a seed."""
    for call in (node for node in ast.walk(tree) if isinstance(node, ast.Call)):
        name = _full_name(call.func, names)
        is_random = _BOOTSTRAPPING.fullmatch(name) or _last_name(call.func) in ("sample", "rvs")
        if is_random and not _SEED_KEYWORDS & {keyword.arg for keyword in call.keywords}:
            yield call.func, "unseeded"


def _full_name(function: ast.AST, names: dict[str, str]) -> str:
    """Return a function's name with its module. `names` are the imported names."""
    first, dot, rest = ast.unparse(function).partition(".")
    # A name that was not imported is a local one, as in `random = streams["x"]`.
    prefix = "" if first in ("hash", "id") else "local:"
    return names.get(first, prefix + first) + dot + rest


def find_definition(code: Code, name: str) -> str:
    """Return the `file:line` of a name's least nested definition, or the model's name."""
    for file, tree in code.trees():
        for node in ast.walk(tree):
            assigned = isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)
            if name == (getattr(node, "id", None) if assigned else getattr(node, "name", None)):
                return f"{file}:{getattr(node, 'lineno', 1)}"
    return code.name


def _imported_names(tree: ast.Module) -> dict[str, str]:
    """Return the full dotted name behind each name that an import statement binds."""
    names = {}
    for node in ast.walk(tree):
        for alias in node.names if isinstance(node, ast.Import | ast.ImportFrom) else ():
            if isinstance(node, ast.ImportFrom):
                names[alias.asname or alias.name] = f"{node.module}.{alias.name}"
            else:
                top = alias.name.partition(".")[0]
                names[alias.asname or top] = alias.name if alias.asname else top
    return names


def _is_set(node: ast.AST | None, sets: set[str]) -> bool:
    if isinstance(node, ast.BinOp):
        return _is_set(node.left, sets) or _is_set(node.right, sets)
    made = isinstance(node, ast.Call) and ast.unparse(node.func) in ("set", "frozenset")
    return made or isinstance(node, ast.Set | ast.SetComp) or _last_name(node) in sets


def _last_name(node: ast.AST | None) -> str | None:
    return getattr(node, "attr", None) or getattr(node, "id", None)


def _names_of_sets(tree: ast.Module) -> set[str]:
    """Return the variables and attributes to which a set is assigned anywhere."""
    names: set[str] = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Assign | ast.AnnAssign) and _is_set(node.value, set()):
            targets = node.targets if isinstance(node, ast.Assign) else [node.target]
            names.update(filter(None, map(_last_name, targets)))
    return names


def _iterated(node: ast.AST) -> ast.expr | None:
    """Return what a loop or a call iterates over, if the order can affect its result.

    `min` and `max` depend on the order only with `key=`, under which items can tie.
    """
    if isinstance(node, ast.For | ast.comprehension):
        return node.iter
    if isinstance(node, ast.Call) and node.args and _last_name(node.func) in _ORDER_SENSITIVE:
        order_matters = _last_name(node.func) not in ("min", "max") or node.keywords
        return node.args[0] if order_matters else None
    return None


def _asks_for_stable(call: ast.Call) -> bool:
    words = {ast.unparse(argument) for argument in (*call.args, *call.keywords)}
    return any(re.fullmatch("(kind=)?'(stable|mergesort)'|stable=True", word) for word in words)


def _kind_of(node: ast.AST, names: dict[str, str], sets: set[str]) -> str | None:
    """Return the kind of suspect that a node is, or None. `names` are the imported names.

    A generator without a seed draws on the machine. A power is taken to be exact if its exponent
    is a whole literal, or if its base is one and its exponent shows no sign of a fraction.
    """
    if _is_set(_iterated(node), sets):
        return "set"
    match node:
        case ast.Call(func=function):
            if _last_name(function) in _UNSTABLE_SORTS and not _asks_for_stable(node):
                return "sort"
            name = _full_name(function, names)
            kind = next((k for k in _SUSPECT_CALLS if re.fullmatch(_SUSPECT_CALLS[k], name)), None)
            return "random" if kind == "generator" and not (node.args or node.keywords) else kind
        case ast.BinOp(op=ast.MatMult()):
            return "blas"
        case ast.BinOp(op=ast.Pow(), left=base, right=power):
            whole_base, whole_power = (ast.unparse(side).isdecimal() for side in (base, power))
            is_fraction = re.search(r"\d\.|[^/]/[^/]", ast.unparse(power))
            return None if whole_power or (whole_base and not is_fraction) else "libm"
    return None
