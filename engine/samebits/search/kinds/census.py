"""Many rules on the same soups."""

import math
import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from itertools import accumulate

from msgspec.structs import replace

from samebits.automata.runtime.backends.bounded import Hardware
from samebits.automata.runtime.batches import step_together
from samebits.base.errors import InputError, error_context
from samebits.search.interface import Independent
from samebits.search.records import Find, record
from samebits.search.rule_space import RuleSpace, tiling_named
from samebits.search.settings import MAX_ITEMS, Census
from samebits.search.soups import BoundedSoups, period_now

FATES = ("died", "froze", "oscillates", "active", "exploded")
_CELLS_AT_ONCE = 1 << 24


def _choices(pattern: str) -> list[Sequence[object]]:
    """What each part of a rule may be."""
    parts: list[Sequence[object]] = []
    tokens = r"\[([^]]*)\]|\{\s*(\d{1,15})\s*\.\.\s*(\d{1,15})\s*\}|(.)"
    for optional, first, last, plain in re.findall(tokens, pattern):
        if first and int(first) > int(last):
            raise InputError(f"the range {{{first}..{last}}} must rise")
        parts += [range(int(first), int(last) + 1)] if first else [[plain]] if plain else []
        parts += [("", letter) for letter in "".join(optional.split())]
    return parts


class Counting(Independent):
    noun = "rules"
    settings: Census

    def __init__(self, settings: Census) -> None:
        self.settings = replace(settings, tiling=tiling_named(settings.tiling))
        self._patterns = list(map(_choices, settings.rules))
        sizes = (math.prod(map(len, parts)) for parts in self._patterns)
        *self._firsts, self.items = accumulate(sizes, initial=0)
        if self.items > MAX_ITEMS:
            raise InputError(f"a census has at most {MAX_ITEMS:,} rules")
        ends = {own % self.items for first in self._firsts for own in (first, first - 1)}
        self.uses = [pair for index in sorted(ends) for pair in self._soups(index)[0].uses]

    def _soups(self, index: int) -> tuple[RuleSpace, BoundedSoups]:
        which, text = bisect_right(self._firsts, index) - 1, ""
        index -= self._firsts[which]
        for choices in reversed(self._patterns[which]):
            index, own = divmod(index, len(choices))
            text = f"{choices[own]}{text}"
        with error_context(text[:80]):
            habitat = RuleSpace.of(self.settings.tiling, text, self.settings.neighbours)
            if habitat.rule.form.writes_once:
                raise InputError(
                    "it draws one picture and stops. Show such rules in a figure's sheet"
                )
            return habitat, BoundedSoups(habitat, self.settings)

    def finds(self, items: range) -> list[Find]:
        return [self._find(index) for index in items]

    def _find(self, index: int) -> Find:
        (habitat, soups), settings, runs = self._soups(index), self.settings, []
        run, at_once = soups.world(0, Hardware(1)).run_on, _CELLS_AT_ONCE // settings.cells
        for first in range(0, settings.soups, at_once):
            batch = range(settings.soups)[first : first + at_once]
            worlds = [soups.world(soup, Hardware(1, self.hardware.gpu)) for soup in batch]
            step_together(worlds, settings.generations)
            for state in (world.state for world in worlds):
                period, population = period_now(run, state, settings.period), state.population
                fate = (
                    "exploded" if population > 2 * soups.area
                    else "active" if period is None
                    else "oscillates" if period > 1
                    else "froze" if population
                    else "died"
                )  # fmt: skip
                runs.append({"fate": fate, "population": population, "period": period})
        fates = Counter(own["fate"] for own in runs)
        usual = max(FATES, key=fates.__getitem__)
        soup, shown = next((i, own) for i, own in enumerate(runs) if own["fate"] == usual)
        claims = {"population": shown["population"], "period": shown["period"]}
        scene = soups.scene(soup, settings.generations, **claims)
        counts = {fate: fates[fate] for fate in FATES if fates[fate]}
        return Find(record(usual, habitat.rule.notation, scene, **counts, runs=runs), 1, index)


SEARCH = Counting
