"""A start in its one spelling, with its pattern or creature inlined."""

from pathlib import Path
from typing import Literal, NamedTuple, TypeVar

from msgspec.structs import replace

from samebits.automata.patterns import apgcodes, creatures, pattern_files, rle
from samebits.automata.rules.family import Rule
from samebits.automata.rules.forms import Convolution
from samebits.automata.scene.automaton_keys import Start, States
from samebits.automata.scene.keys import Tiling
from samebits.automata.tilings.golly_topologies import GollyTopology
from samebits.base import files
from samebits.base.errors import InputError, error_context
from samebits.scenes.key_types import MAX_COORDINATE, NO_FILES, plain

LEVELS = 255
"""The state in a scene or a pattern that stands for 1 in a continuous field."""
_SOURCES = ("cells", "random", "pattern", "rle", "apgcode", "lenia", "pile")
_GOES_WITH = {
    "size": ("random",),
    "at": ("random", "pattern", "rle", "apgcode", "lenia", "pile"),
    "state": ("cells", "random"),
    "name": ("lenia",),
    "lenia": ("name",),
    "scale": ("pattern", "rle", "lenia"),
}
AnyStart = TypeVar("AnyStart", bound=Start)


class Source(NamedTuple):
    pattern: rle.Pattern
    folder: Path | None = None
    """Where its file lies, if it has one."""
    radius: float | None = None
    """The R of a creature."""


def source_of(start: object, folder: Path | None) -> Source | None:
    if not isinstance(start, Start):
        return None
    given = plain(start)
    if len(sources := [key for key in _SOURCES if key in given]) > 1:
        raise InputError(f"give one of {' and '.join(sources)}, not several")
    for key, owners in _GOES_WITH.items():
        if key in given and not any(owner in given for owner in owners):
            raise InputError(f"{key} goes with {' or '.join(owners)}")
    name = start.lenia if start.pattern is None else start.pattern
    if start.apgcode is not None:
        return Source(apgcodes.read(start.apgcode))
    if name is None:
        return None if start.rle is None else Source(pattern_files.parse(start.rle))
    if folder is None:
        raise InputError(NO_FILES)
    with error_context(name):
        if start.name is None:
            return Source(read_pattern(folder / name), (folder / name).parent)
        creature = creatures.read(files.read(folder / name), start.name)
        return Source(creature.pattern, radius=creature.radius)


def read_pattern(path: Path) -> rle.Pattern:
    return pattern_files.from_bytes(files.read(path))


def usual_state(rule: Rule, at_random: bool) -> int | Literal["any"]:
    return "any" if at_random and rule.mixed else LEVELS if rule.look == "amounts" else 1


def settle_state(state: States, rule: Rule, cells: int | None, at_random: bool) -> States:
    """The state, or None if it goes without saying. `cells` is how many are listed, if any are."""
    if isinstance(state, tuple) and len(state) != cells:
        raise InputError(f"a list of states needs as many cells, and there are {cells or 0}")
    for each in state if isinstance(state, tuple) else [state]:
        if isinstance(each, int):
            check_state(each, rule)
    return None if state == usual_state(rule, at_random) else state


def check_state(state: int, rule: Rule) -> None:
    last = LEVELS if rule.look == "amounts" else rule.states - 1
    if state > last:
        raise InputError(f"there is no state {state}: {rule.label} has states 0 to {last}")


def settle_start(start: AnyStart, source: Source | None, rule: Rule, tiling: Tiling) -> AnyStart:
    form, creature = rule.form, source and source.radius
    if start.ants is not None and "ants" not in form.start_keys:
        raise InputError(f"ants need a rule such as 'Ant RL', not {rule.label}")
    if start.pile is not None and "pile" not in form.start_keys:
        raise InputError(f"a pile needs the rule 'Sandpile', not {rule.label}")
    if (creature or start.scale) and not form.is_continuous:
        raise InputError(f"a creature, and scale, need a Lenia rule, not {rule.label}")
    cells = None if start.cells is None else len(start.cells)
    start = replace(start, state=settle_state(start.state, rule, cells, start.random is not None))
    if source is None:
        return start
    if tiling.family != "square" and not form.is_continuous:
        raise InputError(f"a pattern needs the square tiling, not {tiling.family}")
    if source.pattern.nodes is not None and form.is_continuous:
        raise InputError("a macrocell file cannot start Lenia")
    scale = start.scale
    if creature and isinstance(form, Convolution):
        scale = scale or form.radius / creature
    at, text = start.at or _position(source.pattern, tiling), source.pattern.cells_text()
    scale = None if scale == 1 else scale
    return replace(
        start, pattern=None, apgcode=None, lenia=None, name=None, rle=text, at=at, scale=scale
    )


def joins_of(tiling: Tiling) -> GollyTopology | None:
    """A resolved tiling as one of Golly's grids, in which the open plane has sides of 0."""
    if tiling.family != "square" or tiling.boundary == "live":
        return None
    if tiling.grid:
        return GollyTopology.parse(tiling.grid)
    size = (0, 0) if tiling.is_open else tiling.size
    return size and GollyTopology("T" if tiling.boundary == "wrap" else "P", size)


def grid_of(pattern: rle.Pattern) -> GollyTopology:
    joins = GollyTopology.parse(pattern.grid or "P")
    return joins if any(joins.size) else GollyTopology("P", (0, 0))


def _position(pattern: rle.Pattern, tiling: Tiling) -> tuple[int, int] | None:
    """Where Golly puts the pattern, if it is on the grid that it was saved from."""
    position, joins = pattern.position, joins_of(tiling)
    if joins is None or joins != grid_of(pattern) or (tiling.is_open and tiling.size):
        return None
    if any(joins.size) and position is None and pattern.size is None:
        from samebits.automata.runtime.starts.patterns import golly_position

        position = golly_position(pattern, joins.size)
    if position and max(map(abs, position)) > MAX_COORDINATE // 2:
        raise InputError(f"its position is more than {MAX_COORDINATE // 2:,} from the origin")
    return position and (position[0] + joins.size[0] // 2, position[1] + joins.size[1] // 2)
