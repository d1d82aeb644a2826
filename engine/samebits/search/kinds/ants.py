"""Ants and turmites, one of each that are the same but for names, repeats or a mirror."""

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
from samebits.search.interface import Independent
from samebits.search.records import Find, record
from samebits.search.rule_space import RuleSpace
from samebits.search.settings import MAX_ITEMS, Ants

_MOST_TABLE_COLOURS = 4
_MIRROR = str.maketrans("LR", "RL")


def _is_all_used(table: list[list[tuple[int, str, int]]]) -> bool:
    colours, states = {0}, {0}
    for _ in range(len(table) + len(table[0])):
        entries = [table[state][colour] for state in states for colour in colours]
        colours, states = colours | {e[0] for e in entries}, states | {e[2] for e in entries}
    return (len(states), len(colours)) == (len(table), len(table[0]))


class Walking(Independent):
    noun = "ants"
    settings: Ants

    def __init__(self, settings: Ants) -> None:
        turns = [normalise_turn(turn.strip().upper()) for turn in settings.turns]
        written = settings.rules or ["Ant " + "".join(turns[:1] + turns)]
        habitats = [RuleSpace.of(settings.tiling, rule) for rule in written]
        if not all("ants" in habitat.rule.form.start_keys for habitat in habitats):
            raise InputError("rules must be ants or turmites, such as 'Ant RL'")
        self._unit, tiling = habitats[0].endless.unit, habitats[0].tiling
        sides = [len(own) for own in self._unit.across_edges]
        if settings.tile >= len(sides) or settings.heading >= sides[settings.tile]:
            raise InputError(f"the tiles of {tiling} count from 0, and have {sides} headings")
        rules = tuple(own.rule.notation for own in habitats[: len(settings.rules)])
        self.settings = replace(settings, tiling=tiling, turns=tuple(turns), rules=rules)
        self.uses = [(tiling, rule) for rule in rules or ("Ant RL", "Turmite 1R0,0L0")]
        self._spellings = self._spell(turns)
        self._turns = sorted(set(self._spellings[0].values()))
        self._count()

    def _spell(self, turns: list[str]) -> list[dict[str, str]]:
        """Each turn as the first that does the same here; and as its mirror image, if any is."""
        moves = tables_of(Walk((tuple((0, turn, 0) for turn in TURNS.values()),)), self._unit)[1]
        effects = {
            name: moves[:, :, i].tobytes()
            for i, name in enumerate(sorted(TURNS, key=TURNS.__getitem__))
        }
        first = {effects[turn]: turn for turn in sorted(turns, reverse=True)}
        tile, side = self.settings.tile, self.settings.heading
        image = side - len(self._unit.across_edges[tile]) % 2
        mirrored = {turn: first.get(effects[turn.translate(_MIRROR)], "") for turn in turns}
        has_mirror = has_reflection(self._unit, (tile, side), (tile, image)) and all(
            mirrored.values()
        )
        return [{turn: first[effects[turn]] for turn in turns}, *[mirrored] * bool(has_mirror)]

    def _count(self) -> None:
        settings, turns = self.settings, len(self._turns)
        if settings.states == 1:
            self._shapes = [(turns, length) for length in range(2, settings.colours + 1)]
        elif settings.colours > _MOST_TABLE_COLOURS:
            raise InputError(f"a table has at most {_MOST_TABLE_COLOURS} colours")
        else:
            entries = settings.colours * settings.states
            self._shapes = [(entries * turns, entries)]
        *self._firsts, every = accumulate((base**size for base, size in self._shapes), initial=0)
        self.items = len(settings.rules) or settings.samples or every
        if self.items > MAX_ITEMS:
            raise InputError(f"there are more than {MAX_ITEMS:,} such ants, so give samples")

    def _rule(self, index: int) -> str | None:
        """None if another item stands for this one."""
        settings = self.settings
        if settings.rules:
            return settings.rules[index]
        if settings.samples:
            base, size = self._shapes[-1]
            draws = Draws(Stream.named(settings.seed, f"ant {index}"))
            digits = draws.integer(base, size=size).tolist()
        else:
            base, size = self._shapes[which := bisect_right(self._firsts, index) - 1]
            digits = [(index - self._firsts[which]) // base**k % base for k in range(size)][::-1]
        alike = self._strings(digits) if settings.states == 1 else self._tables(digits)
        best = min(alike, key=lambda rule: (len(rule), rule.translate(_MIRROR)), default=None)
        return best if best and (settings.samples or best == alike[0]) else None

    def _strings(self, digits: list[int]) -> list[str]:
        turns, size = [self._turns[digit] for digit in digits], len(digits)
        parts = [
            turns[:n]
            for n in range(size, 1, -1)
            if (turns[:n] * size)[:size] == turns and (size % n == 0 or len(set(turns)) == 1)
        ]
        return [
            "Ant " + "".join(map(own.__getitem__, part))
            for part in parts
            for own in self._spellings
        ]

    def _tables(self, digits: list[int]) -> list[str]:
        colours, states = range(self.settings.colours), range(self.settings.states)
        entries = list(product(colours, self._turns, states))
        table = [[entries[digits[s * len(colours) + c]] for c in colours] for s in states]
        alike = []
        for cs, ss, turns in product(
            permutations(colours[1:]), permutations(states[1:]), self._spellings
        ):
            cs, ss = (0, *cs), (0, *ss)
            rows = ((table[s][c] for c in cs) for s in ss)
            groups = (
                ",".join(f"{cs.index(c)}{turns[t]}{ss.index(s)}" for c, t, s in row) for row in rows
            )
            alike.append("Turmite " + "/".join(groups))
        return alike if _is_all_used(table) else []

    def finds(self, items: range) -> list[Find]:
        return [self._find(rule, index) for index in items if (rule := self._rule(index))]

    def _find(self, rule: str, index: int) -> Find:
        settings, habitat = self.settings, RuleSpace.of(self.settings.tiling, rule)
        form = habitat.rule.form
        assert isinstance(form, Walk)
        proved = highways.prove(form, self._unit, settings.tile, settings.heading, settings.steps)
        start = {"ants": [[0, 0, settings.tile, settings.heading]]}
        if proved is None:
            scene = habitat.scene({"boundary": "open"}, start, settings.steps)
            return Find(record("wanderer", rule, scene, steps=settings.steps), 1, index)
        (onset, period, shift), facts = proved, proved._asdict()
        # Enough periods that the highway is about as long as the rest is wide.
        periods = max(math.isqrt(onset + period) // 4 // max(*map(abs, shift), 1), 8)
        steps = onset + period * (periods if any(shift) else 1)
        scene = habitat.scene({"boundary": "open"}, start, steps, highway=facts)
        return Find(record("highway" if any(shift) else "cycle", rule, scene, **facts), 1, index)


SEARCH = Walking
