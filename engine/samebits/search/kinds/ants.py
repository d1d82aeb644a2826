"""The search of ants and turmites: prove which of them build highways or go round in cycles.

The rules are numbered as digits: an ant has one for the turn on each colour, and a turmite one for
each entry of its table. Rules are equivalent if they differ only by a mirror, a repeat, or the
numbering of colours and states. Of equivalent rules, only the least is run.
"""

import math
from bisect import bisect_right
from itertools import accumulate, permutations, product

from msgspec.structs import replace

from samebits.automata.kernels.cpu.serial import highways
from samebits.automata.kernels.cpu.serial.ants import tables_of
from samebits.automata.rules.ant_moves import TURNS, normalise_turn
from samebits.automata.rules.forms import Walk
from samebits.automata.tilings.periodic.symmetries import has_reflection
from samebits.base.errors import InputError
from samebits.exact.streams import Stream
from samebits.models.random_draws import Draws
from samebits.search.interface import ShardableSearch
from samebits.search.records import Find, make_find
from samebits.search.rule_space import RuleSpace
from samebits.search.settings import MAX_ITEMS, AntsSettings

_MAX_TABLE_COLOURS = 4
_MIRROR = str.maketrans("LR", "RL")


def _is_all_reachable(table: list[list[tuple[int, str, int]]]) -> bool:
    """Whether a turmite can come to every state and colour. An entry is (colour, turn, state)."""
    colours, states = {0}, {0}
    for _ in range(len(table) + len(table[0])):
        entries = [table[state][colour] for state in states for colour in colours]
        colours, states = colours | {e[0] for e in entries}, states | {e[2] for e in entries}
    return (len(states), len(colours)) == (len(table), len(table[0]))


class AntsSearch(ShardableSearch[AntsSettings]):
    """Each item is a rule: one that was given, one drawn at random, or the next of them all."""

    noun = "ants"

    def __init__(self, settings: AntsSettings) -> None:
        turns = [normalise_turn(turn.strip().upper()) for turn in settings.turns]
        # With no rules given, one that has every turn serves to check the turns.
        written = settings.rules or ["Ant " + "".join(turns[:1] + turns)]
        spaces = [RuleSpace.of(settings.tiling, rule) for rule in written]
        if not all("ants" in space.rule.form.start_keys for space in spaces):
            raise InputError("rules must be ants or turmites, such as 'Ant RL'")
        self._unit, tiling = spaces[0].open_grid.unit, spaces[0].tiling
        sides = list(map(len, self._unit.across_edges))
        if settings.tile >= len(sides) or settings.heading >= sides[settings.tile]:
            raise InputError(f"the tiles of {tiling} count from 0, and have {sides} headings")
        rules = tuple(space.rule.notation for space in spaces[: len(settings.rules)])
        self.settings = replace(settings, tiling=tiling, turns=tuple(turns), rules=rules)
        self.uses = [(tiling, rule) for rule in rules or ("Ant RL", "Turmite 1R0,0L0")]
        self._turn_maps = self._map_turns(turns)
        self._turns = sorted(set(self._turn_maps[0].values()))
        self._sizes = self._base_and_digits()
        *self._first_items, total = accumulate((base**n for base, n in self._sizes), initial=0)
        self.items = len(rules) or settings.samples or total
        if self.items > MAX_ITEMS:
            raise InputError(f"there are more than {MAX_ITEMS:,} such ants, so give samples")

    def _map_turns(self, turns: list[str]) -> list[dict[str, str]]:
        """Map each turn to the first that has the same effect on this tiling.

        If the ant's start has a mirror symmetry, a second map takes each turn to its mirror image.
        """
        moves = tables_of(Walk((tuple((0, turn, 0) for turn in TURNS.values()),)), self._unit)[1]
        in_order = sorted(TURNS, key=TURNS.__getitem__)
        effects = {turn: moves[:, :, i].tobytes() for i, turn in enumerate(in_order)}
        first = {effects[turn]: turn for turn in sorted(turns, reverse=True)}
        same = {turn: first[effects[turn]] for turn in turns}
        mirrored = {turn: first.get(effects[turn.translate(_MIRROR)], "") for turn in turns}
        tile, side = self.settings.tile, self.settings.heading
        image = side - len(self._unit.across_edges[tile]) % 2
        has_mirror = has_reflection(self._unit, (tile, side), (tile, image))
        return [same, mirrored] if has_mirror and all(mirrored.values()) else [same]

    def _base_and_digits(self) -> list[tuple[int, int]]:
        """Return the base and the number of digits for each size of rule, the smallest first."""
        colours, states, turns = self.settings.colours, self.settings.states, len(self._turns)
        if states == 1:
            return [(turns, length) for length in range(2, colours + 1)]
        if colours > _MAX_TABLE_COLOURS:
            raise InputError(f"a table has at most {_MAX_TABLE_COLOURS} colours, not {colours}")
        return [(colours * turns * states, colours * states)]

    def _rule(self, index: int) -> str | None:
        """Return an item's rule, or None if an equivalent item is run in its place.

        A rule that was drawn at random is replaced by its least equivalent. A turmite that cannot
        reach all its states and colours also gives None.
        """
        if (settings := self.settings).rules:
            return settings.rules[index]
        if settings.samples:
            base, size = self._sizes[-1]
            draws = Draws(Stream.named(settings.seed, f"ant {index}"))
            digits = draws.integer(base, size=size).tolist()
        else:
            base, size = self._sizes[which := bisect_right(self._first_items, index) - 1]
            number = index - self._first_items[which]
            digits = [number // base**place % base for place in reversed(range(size))]
        equivalents = self._equivalent_ants if settings.states == 1 else self._equivalent_turmites
        rules = equivalents(digits)
        least = min(rules, key=lambda rule: (len(rule), rule.translate(_MIRROR)), default=None)
        return least if least and (settings.samples or least == rules[0]) else None

    def _equivalent_ants(self, digits: list[int]) -> list[str]:
        """Return the ant with these digits, and then those that are equivalent to it."""
        turns, size, rules = [self._turns[digit] for digit in digits], len(digits), []
        for n in range(size, 1, -1):
            if (turns[:n] * size)[:size] == turns and (size % n == 0 or len(set(turns)) == 1):
                rules += ["Ant " + "".join(to[t] for t in turns[:n]) for to in self._turn_maps]
        return rules

    def _equivalent_turmites(self, digits: list[int]) -> list[str]:
        """Return a turmite and then its equivalents, or nothing if it is really a smaller one."""
        colours, states = range(self.settings.colours), range(self.settings.states)
        entries, rules = list(product(colours, self._turns, states)), []
        table = [[entries[digits[s * len(colours) + c]] for c in colours] for s in states]
        if not _is_all_reachable(table):
            return []
        # Colour 0 and state 0 keep their numbers, since the turmite starts with them.
        by_colour = [(0, *rest) for rest in permutations(colours[1:])]
        by_state = [(0, *rest) for rest in permutations(states[1:])]
        for colour_order, state_order, turn in product(by_colour, by_state, self._turn_maps):
            colour, state = colour_order.index, state_order.index
            rows = ((table[s][c] for c in colour_order) for s in state_order)
            texts = ([f"{colour(c)}{turn[t]}{state(s)}" for c, t, s in row] for row in rows)
            rules.append("Turmite " + "/".join(map(",".join, texts)))
        return rules

    def run_items(self, items: range) -> list[Find]:
        """Give a highway, a cycle or a wanderer for each rule that is the least of its class."""
        return [self._run_rule(rule, index) for index in items if (rule := self._rule(index))]

    def _run_rule(self, rule: str, index: int) -> Find:
        settings, space = self.settings, RuleSpace.of(self.settings.tiling, rule)
        form = space.rule.form
        assert isinstance(form, Walk)
        proof = highways.prove(form, self._unit, settings.tile, settings.heading, settings.steps)
        start = {"ants": [[0, 0, settings.tile, settings.heading]]}
        if proof is None:
            scene = space.scene({"boundary": "open"}, start, settings.steps)
            return make_find(index, "wanderer", rule, scene, steps=settings.steps)
        (onset, period, shift), facts = proof, proof._asdict()
        # Show enough periods that the highway is about as long as the rest is wide.
        periods = max(math.isqrt(onset + period) // 4 // max(*map(abs, shift), 1), 8)
        steps = onset + period * (periods if any(shift) else 1)
        scene = space.scene({"boundary": "open"}, start, steps, highway=facts)
        return make_find(index, "highway" if any(shift) else "cycle", rule, scene, **facts)
