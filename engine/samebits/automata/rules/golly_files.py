"""Golly's .rule files: their sections, tables, trees and colours."""

import re
from collections.abc import Iterator
from itertools import product
from math import prod

from samebits.automata.rules.family import MAX_STATES
from samebits.automata.rules.forms import HEXAGONAL, Table, Tree
from samebits.automata.rules.notation import within
from samebits.base.errors import InputError, located, unknown

MAX_TRANSITIONS = 1 << 18
_SLOTS = {
    "vonneumann": (0, 2, 4, 6),
    "moore": tuple(range(8)),
    "hexagonal": HEXAGONAL,
    "onedimensional": (6, 2),
}
_TREE_SLOTS = {4: (0, 6, 2, 4, 8), 8: (7, 1, 5, 3, 0, 6, 2, 4, 8)}
_GOLLYS_EMPTY = 0x303030
_NUMBER = "[0-9]{1,9}"

Lines = list[tuple[int, str]]
"""Lines that are not blank, without their comments, each with its number in the file."""


def is_rule_file(text: str) -> bool:
    return re.match(r"\s*(#.*\s+)*@RULE\b", text, re.I) is not None


def sections(text: str) -> dict[str, Lines]:
    """The first section of each name. What follows a name on its line is its first line."""
    found: dict[str, Lines] = {}
    lines: Lines = []
    for number, raw in enumerate(re.split("\r\n|\r|\n", text), 1):
        line = " ".join(raw.partition("#")[0].split())
        if start := re.match("@([A-Za-z]+) ?", line):
            line, lines = line[start.end() :], []
            found.setdefault(start[1].upper(), lines)
        if line:
            lines.append((number, line))
    return found


def words(line: str) -> list[str]:
    """A line's parts, however they were spaced and divided. Braces are parts too."""
    return re.findall(r"[{}]|[^\s,;:={}]+", line)


def _settings(lines: Lines, names: tuple[str, ...]) -> tuple[list[str], Lines]:
    """The values of the settings, and the other lines."""
    given, rest = dict[str, str](), []
    for number, line in lines:
        parts = words(line.lower())
        if len(parts) == 2 and parts[0] in names:
            if given.setdefault(parts[0], parts[1]) != parts[1]:
                raise InputError(f"line {number}: {parts[0]} is given twice")
        elif parts:
            rest.append((number, line))
    if missing := [name for name in names if name not in given]:
        raise InputError(f"{missing[0]} is missing. Give each of {', '.join(names)} on a line")
    return [given[name] for name in names], rest


def _whole(what: str, text: str, least: int, most: int) -> int:
    if not re.fullmatch(_NUMBER, text):
        raise InputError(f"{what} is a whole number, not {text[:40]!r}")
    return within(what, int(text), least, most)


def _orders(name: str, count: int) -> tuple[tuple[int, ...], ...] | None:
    """The rearrangements of a ring of so many neighbours."""
    if count == 2:
        known = {"none": (1, False), "reflect": (2, False)}
    else:
        turns = [n for n in range(2, count + 1) if count % n == 0]
        known = {"none": (1, False), "reflect_horizontal": (1, True), "reflect": (1, True)}
        known |= {f"rotate{n}{'reflect' * m}": (n, bool(m)) for n in turns for m in (0, 1)}
    if name == "permute":
        return None
    if name not in known:
        raise unknown("symmetry", name, [*known, "permute"])
    rotations, mirrored = known[name]
    return tuple(
        tuple((start + sign * k) % count for k in range(count))
        for sign in (1, -1)[: 1 + mirrored]
        for start in range(0, count, count // rotations)
    )


def read_table(lines: Lines) -> Table:
    (count, around, symmetry), rest = _settings(lines, ("n_states", "neighborhood", "symmetries"))
    if around not in _SLOTS:
        raise unknown(
            "neighborhood", around, ("vonNeumann", "Moore", "hexagonal", "oneDimensional")
        )
    states, slots = _whole("n_states", count, 2, MAX_STATES), _SLOTS[around]
    orders = _orders(symmetry, len(slots))
    variables: dict[str, tuple[int, ...]] = {}
    transitions: list[tuple[tuple[int, ...], int]] = []
    for number, line in rest:
        with located(f"line {number}"):
            parts = words(line)
            if parts[0].lower() == "var" and len(parts) > 2:
                variables[parts[1]] = _states(parts[2:], variables, states)
            else:
                room = MAX_TRANSITIONS - len(transitions)
                transitions += _transitions(_entries(parts, len(slots)), variables, states, room)
    return Table(states, slots, tuple(transitions), orders)


def _states(parts: list[str], variables: dict[str, tuple[int, ...]], count: int) -> tuple[int, ...]:
    found: list[int] = []
    for part in parts:
        if part in variables:
            found += variables[part]
        elif re.fullmatch(_NUMBER, part):
            found.append(within("a state", int(part), 0, count - 1))
        elif part not in "{}":
            raise unknown("variable", part, variables)
    return tuple(dict.fromkeys(found))


def _entries(parts: list[str], neighbours: int) -> list[str]:
    """A set in braces is one entry, with spaces in it."""
    entries = re.findall(r"\{[^{}]*\}|\S+", " ".join(parts))
    if len(entries) < neighbours + 2 and "".join(parts).isdigit():
        entries = list("".join(parts))
    if len(entries) != neighbours + 2:
        raise InputError(f"a transition has {neighbours + 2} entries here, not {len(entries)}")
    return entries


def _transitions(
    entries: list[str], variables: dict[str, tuple[int, ...]], count: int, room: int
) -> Iterator[tuple[tuple[int, ...], int]]:
    """One for each value of the bound variables: those that are there more than once.

    Under a symmetry several values may fit. Golly then takes them in the order that they were
    listed, changing the variable that is first in the alphabet fastest.
    """
    sets = {entry: _states(entry.split(), variables, count) for entry in entries}
    bound = sorted((e for e in sets if e in variables and entries.count(e) > 1), reverse=True)
    if entries[-1] not in bound and len(sets[entries[-1]]) != 1:
        raise InputError(f"the new state {entries[-1]!r} must be one state, or also be an input")
    if prod(len(sets[entry]) for entry in bound) > room:
        raise InputError(f"bound variables take the table past {MAX_TRANSITIONS:,} transitions")
    masks = {entry: sum(1 << state for state in own) for entry, own in sets.items()}
    for values in product(*(sets[entry] for entry in bound)):
        masks.update((entry, 1 << value) for entry, value in zip(bound, values, strict=True))
        yield tuple(masks[entry] for entry in entries[:-1]), masks[entries[-1]].bit_length() - 1


def read_tree(lines: Lines) -> Tree:
    (count, around, total), rest = _settings(lines, ("num_states", "num_neighbors", "num_nodes"))
    if around not in ("4", "8"):
        raise InputError(f"num_neighbors is 4 or 8, not {around[:40]}")
    states, slots = _whole("num_states", count, 2, MAX_STATES), _TREE_SLOTS[int(around)]
    depths: list[int] = []
    nodes = []
    for number, line in rest:
        with located(f"line {number}"):
            if not re.fullmatch(rf"{_NUMBER}( {_NUMBER}){{{states}}}", " ".join(words(line))):
                raise InputError(f"a node is its depth and {states} numbers")
            depth, *children = map(int, words(line))
            if within("a depth", depth, 1, len(slots)) == 1:
                within("a state", max(children), 0, states - 1)
            elif any(child >= len(depths) or depths[child] != depth - 1 for child in children):
                raise InputError(f"each child must be an earlier node of depth {depth - 1}")
            depths.append(depth)
            nodes.append(tuple(children))
    if total != str(len(nodes)) or depths[-1:] != [len(slots)]:
        raise InputError(
            f"the tree needs its {total[:40]} nodes, the last of depth {len(slots)}, "
            f"and has {len(nodes)}"
        )
    return Tree(states, slots, tuple(nodes))


def read_colours(lines: Lines, states: int) -> dict[int, int]:
    """Colours as 0xRRGGBB, by state. Six numbers are a gradient over the non-zero states."""
    colours = {}
    for number, line in lines:
        start = re.match(rf"(?:{_NUMBER}\b[ ,]*){{0,6}}", line)
        values = [int(part) for part in words(start[0] if start else "")]
        with located(f"line {number}"):
            if len(values) == 6:
                last = max(states - 2, 1)
                for i in range(states - 1):
                    ends = zip(values[:3], values[3:], strict=True)
                    colours[i + 1] = _colour([(a * (last - i) + b * i) // last for a, b in ends])
            elif len(values) >= 4 and values[0] < states:
                colours[values[0]] = _colour(values[1:4])
    return {0: _GOLLYS_EMPTY} | colours if colours else {}


def _colour(parts: list[int]) -> int:
    return int.from_bytes(bytes(within("a part of a colour", part, 0, 255) for part in parts))
