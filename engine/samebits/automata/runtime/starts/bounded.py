"""Putting a start on an automaton's field."""

import dataclasses

import numpy as np
from msgspec.structs import replace

from samebits.automata.patterns import pattern_files
from samebits.automata.rules.family import Rule
from samebits.automata.rules.form_states import Ants, Pile
from samebits.automata.rules.forms import FULL
from samebits.automata.runtime.backends.bounded import Backends
from samebits.automata.runtime.starts import patterns
from samebits.automata.runtime.state import AutomatonState
from samebits.automata.scene.automaton_keys import Start, States
from samebits.automata.scene.coordinates import cell_at, centred, check_fit
from samebits.automata.scene.normalise.starts import LEVELS, check_state, usual_state
from samebits.automata.tilings.domain import Domain, central_cell
from samebits.automata.tilings.grid import Grid
from samebits.automata.tilings.patch import Patch
from samebits.base.arrays import Bools, Cells, Ints
from samebits.base.errors import InputError
from samebits.exact.streams import Stream


def start_of(written: Start | str | None, rule: Rule, land: Domain) -> Start:
    """The start with what goes without saying: one ant, or a cell for a rule to grow from."""
    start = written if isinstance(written, Start) else Start()
    if rule.form.default_start == "ant" and start.ants is None and written != "empty":
        middle = (0, 0) if isinstance(land, Patch) else (land.width // 2, land.height // 2)
        return replace(start, ants=((*middle, 0),))
    if rule.form.default_start == "top cell" and written is None:
        return Start(cells=((land.shape[2] // 2, 0),))
    if rule.form.default_start == "centre cell" and written is None:
        return Start(cells=((central_cell(land),),))
    return start


def values(
    state: States,
    at_random: bool,
    automaton: AutomatonState,
    land: Domain,
    where: Ints,
    stream: Stream,
) -> Cells:
    """The integers to set at some cells: one for all, or one each."""
    rule = automaton.rule
    given = usual_state(rule, at_random) if state is None else state
    if not isinstance(given, str):
        check_state(int(np.max(given, initial=0)), rule)
        return np.array(given, np.uint32) * np.uint32(
            FULL // LEVELS if rule.look == "amounts" else 1
        )
    if rule.look != "heights":
        return stream.branch(-1).choices(len(where), rule.states)
    degrees = np.broadcast_to(land.degrees(automaton.neighbours), land.shape).ravel()[where]
    shares = stream.branch(-1).choices(len(where), 1 << 24)
    return np.asarray(shares * (degrees + np.uint32(1)) >> 24, np.uint32)


def place(
    start: Start, automaton: AutomatonState, land: Domain, cells: Cells, stream: Stream
) -> None:
    """Write the start's cells over whatever is there, and give its ants to the automaton."""
    if start.cells:
        where = np.array([cell_at(entry, land) for entry in start.cells])
        cells[where] = values(start.state, False, automaton, land, where, stream)
    if start.random is not None:
        _scatter(start, automaton, land, cells, stream)
    if start.rle is not None:
        patterns.place(pattern_files.parse(start.rle), start, automaton.rule, land, cells)
    if start.ants:
        add_ants(automaton, [ant_at(entry, land) for entry in start.ants])


def add_ants(automaton: AutomatonState, rows: list[tuple[int, ...]]) -> None:
    """Give an automaton more ants, from rows of (x, y, tile, heading, state)."""
    assert isinstance(automaton.form_state, Ants)
    automaton.form_state = Ants([*automaton.form_state.rows.tolist(), *rows])


def _scatter(
    start: Start, automaton: AutomatonState, land: Domain, cells: Cells, stream: Stream
) -> None:
    assert start.random is not None
    field, part = cells.reshape(land.shape), _random_part(start, land)
    own = field[part]
    chosen = stream.flips(own.size, start.random).reshape(own.shape)
    if (usual_state(automaton.rule, True) if start.state is None else start.state) == "any":
        mask = np.zeros(land.shape, bool)
        mask[part] = chosen
        where = np.flatnonzero(mask)
        cells[where] = values("any", True, automaton, land, where, stream)
    else:
        value = values(start.state, True, automaton, land, np.zeros(0, np.int64), stream)
        field[part] = own * (1 - chosen) + chosen * value.astype(cells.dtype)


def _random_part(start: Start, land: Domain) -> tuple[slice | Bools, ...]:
    if isinstance(land, Grid):
        width, height = start.size or (land.width, land.height)
        left, top = start.at or centred(land, width, height)
        check_fit("the rectangle", land, left, top, left + width, top + height)
        return slice(top, top + height), slice(None), slice(left, left + width)
    if start.size is None:
        if start.at:
            raise InputError("at needs a size")
        return (slice(None),)
    offsets = land.tiles.middles - (start.at or np.array(start.size) / -2)
    inside = ((offsets >= 0) & (offsets < start.size)).all(axis=1)
    if not inside.any():
        raise InputError(f"the rectangle holds no tile. The centre of {land.family} is [0, 0]")
    return slice(None), slice(None), np.asarray(inside)


def add_pile(
    start: Start, automaton: AutomatonState, land: Domain, cells: Cells, backends: Backends
) -> None:
    """Add the start's pile, if it has one, and let the cells come to rest."""
    if (grains := start.pile) is None:
        return
    kind, before = automaton.neighbours, int(cells.sum(dtype=np.int64))
    cell = cell_at(start.at, land) if start.at else central_cell(land)
    with_rim = dataclasses.replace(land, boundary="dead") if land.wraps else land
    pile = backends.settled(np.zeros_like(cells), with_rim, kind, (grains, cell))
    cells[:] = backends.settled(cells + pile, with_rim, kind) if before else pile
    lost = before + grains - int(cells.sum(dtype=np.int64))
    if lost and land.wraps:
        raise InputError(
            "the pile goes round the torus, and might never settle. Use a dead boundary"
        )
    assert isinstance(automaton.form_state, Pile)
    automaton.form_state.lost += lost


def ant_at(entry: tuple[int, ...], land: Domain) -> tuple[int, ...]:
    if len(entry) not in (3, 4) and not (len(entry) == 2 and isinstance(land, Patch)):
        raise InputError(f"{list(entry)[:9]} should be [x, y, heading] or [x, y, tile, heading]")
    y, tile, x = map(int, np.unravel_index(cell_at(entry[:-1], land), land.shape))
    sides = (
        land.degrees("edge")[0, 0, x] if isinstance(land, Patch) else len(land.unit.corners[tile])
    )
    if not 0 <= entry[-1] < sides:
        raise InputError(f"{list(entry)}: a heading on this tile is from 0 to {sides - 1}")
    return x, y, tile, entry[-1], 0
