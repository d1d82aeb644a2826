"""The scene keys for automata, their starts, commands and scripts."""

from functools import lru_cache
from typing import Annotated, Any, Literal

from msgspec import Meta
from msgspec.structs import replace

from samebits.automata.rules import registry
from samebits.automata.rules.asynchronous import with_update_chance
from samebits.automata.rules.family import Family, Rule
from samebits.automata.rules.forms import MAX_COUNT, MAX_HEIGHT
from samebits.automata.tilings.periodic.unit_cell import Neighbourhood
from samebits.scenes import keys
from samebits.scenes.key_types import Chance, Coordinate, Count, Interval, Name, Side, Table, plain

Places = tuple[tuple[Coordinate, ...], ...]
Value = Annotated[int, Meta(ge=0, le=MAX_HEIGHT)]
States = Value | tuple[Value, ...] | Literal["any"] | None
Steps = Annotated[int, Meta(ge=1, le=1_000_000)]
UpdateChance = Annotated[float, Meta(gt=0, le=1)]
Which = Count | Name
"""An automaton's name, or its number: they count from 0, and added ones take the next numbers."""


@lru_cache(maxsize=1024)
def _rule_of(text: str, update_chance: float) -> Rule:
    """Parse a rule once, since back ends know a form by its identity."""
    rule = registry.parse(text)[1]
    return rule if update_chance == 1 else with_update_chance(rule, update_chance)


class Start(Table, frozen=True):
    """What an automaton puts on its field. Other cells stay as they are."""

    cells: Places | None = None
    """Cells, each `[x, y]`, `[x, y, tile]` or `[index]`."""
    random: Chance | None = None
    """Each cell's chance of being set."""
    pattern: str | None = None
    """A pattern file of any format, named from the scene's folder."""
    rle: str | None = None
    """The text of a pattern, in RLE or any other format."""
    apgcode: str | None = None
    """An object by its name in Catagolue, such as `"xq4_153"`."""
    lenia: str | None = None
    """A file of Lenia creatures, in Chan's format."""
    name: str | None = None
    """A creature of the `lenia` file, by name or code. `"NAME #2"` is the second with that name."""
    pile: Value | None = None
    """For a sandpile: this many grains on one cell, stabilised."""
    ants: Places | None = None
    """Ants, each a cell followed by a heading, as in `[x, y, heading]`."""
    size: tuple[Side, Side] | None = None
    """Keeps `random` to a patch of this width and height."""
    at: tuple[Coordinate, Coordinate] | None = None
    """The cell of a pile, or the top left corner of a pattern or patch. Else they are centred."""
    scale: Annotated[float, Meta(ge=0.01, le=100)] | None = None
    """Enlarges a Lenia pattern. A creature is scaled to the rule's `R` unless this is given."""
    state: States = None
    """The state to set, one for each of `cells`, or `"any"` for random ones. Lenia's 1 is 255."""
    flip: Literal["x", "y"] | bool = False
    """Mirrors a pattern or `cells`: `"x"` or `true` left to right, and `"y"` top to bottom."""
    rotate: Annotated[int, Meta(ge=-360, le=360)] = 0
    """Then turns them clockwise by this many degrees. Their top left corner stays where it was."""
    phase: Annotated[int, Meta(ge=0, le=100_000)] = 0
    """Then runs them alone for this many generations, as if they had been put there earlier."""


class FunctionKeys(Table, frozen=True, kw_only=True):
    """What goes with a rule that is a Python function. A normalised scene has none of these."""

    states: Annotated[int, Meta(ge=2, le=MAX_COUNT + 1)] | None = None
    """For a rule that is a function: how many states it has, if not 2."""
    parameters: dict[str, Any] | None = None
    """Keyword arguments for that function."""
    inputs: tuple[Annotated[str, Meta(max_length=1000)], ...] = ()
    """Files, folders and globs that it reads outside `models/`, from the book's root."""
    environment: tuple[Name, ...] = ()
    """The environment variables that it reads."""


class Automaton(FunctionKeys, frozen=True):
    """A rule on a field of cells. Automata step in the order of the scene."""

    rule: str | None = None
    """Notation, a name, a `.rule` file or `"file:function"`. A start's file may give it instead."""
    start: Start | Literal["empty", "identity"] | None = None
    """By default one cell for ants, rows and layers, else empty. `identity` is a sandpile's."""
    steps_per_gen: Steps = 1
    """The steps that it takes in each generation."""
    neighbours: Neighbourhood | None = None
    """Which neighbours it counts, in place of its family's usual ones."""
    field: Name | None = None
    """Automata with the same `field` share cells. So do two-state automata that name no field."""
    name: Name | None = None
    """The automaton's name in commands and scripts, which also names its random streams."""
    enabled: bool = True
    """Whether it steps."""
    update_chance: UpdateChance = 1.0
    """Each cell's chance of following the rule in a step. Otherwise it stays as it is."""

    @property
    def family(self) -> Family:
        """The family of a normalised automaton's rule."""
        return registry.parse(self.rule or "")[0]

    @property
    def parsed_rule(self) -> Rule:
        """A normalised automaton's rule, with its `update_chance`."""
        return _rule_of(self.rule or "", self.update_chance)

    @property
    def neighbourhood(self) -> Neighbourhood:
        """The neighbours that a normalised automaton counts."""
        return self.neighbours or self.family.neighbourhoods[0]


class Paint(Table, frozen=True):
    """Sets `cells`, or a rectangle, or the whole field."""

    automaton: Which = 0
    """The automaton whose field is changed, by name or by number from 0."""
    cells: Places | None = None
    """Cells, as in a start."""
    size: tuple[Side, Side] | None = None
    """In place of `cells`: a rectangle of this width and height."""
    at: tuple[Coordinate, Coordinate] | None = None
    """Its top left corner. Otherwise it is centred."""
    random: Chance | None = None
    """Each cell's chance of being set, in the rectangle or the field."""
    state: States = None
    """As in a start. 0 erases."""


class Paste(Start, frozen=True):
    """Puts another start on a field: a pattern, a creature, a pile or more ants."""

    automaton: Which = 0
    """The automaton whose field is changed, by name or by number from 0."""


class Change(FunctionKeys, frozen=True):
    """Changes an automaton, and keeps its cells."""

    automaton: Which = 0
    """The automaton to change, by name or by number from 0."""
    rule: str | None = None
    """Its new rule, which resets the neighbours. Cells in states that it lacks become 0."""
    steps_per_gen: Steps | None = None
    """Its new steps in each generation."""
    neighbours: Neighbourhood | None = None
    """Its new neighbours."""
    enabled: bool | None = None
    """Switches it on or off."""
    update_chance: UpdateChance | None = None
    """Its new chance of updating each cell."""

    def apply_to(self, automaton: Automaton) -> Automaton:
        """Give the automaton with the keys that this sets. `plain` drops `automaton` at 0."""
        return replace(automaton, **plain(replace(self, automaton=0)))


class AutomataCommand(keys.Command, frozen=True):
    """A step, or a change to the cells or the automata."""

    paint: Paint | None = None
    """Set cells."""
    paste: Paste | None = None
    """Put another start on a field."""
    add: Automaton | None = None
    """Add an automaton, which steps after the others."""
    change: Change | None = None
    """Change an automaton."""
    remove: Which | None = None
    """Remove an automaton, by name or number. Its cells stay, and the others keep their numbers."""


class Trigger(Table, frozen=True):
    """A condition that fires after any generation in which one of its keys holds, and resets."""

    generations: Interval | None = None
    """This many generations have run since the trigger started or last fired."""
    population_above: Count | None = None
    """More cells than this are not 0."""
    population_below: Count | None = None
    """Fewer cells than this are not 0."""
    activity_above: Count | None = None
    """More cells than this changed in the generation."""
    activity_below: Count | None = None
    """Fewer cells than this changed in the generation."""
    repeat: bool | Annotated[int, Meta(ge=1, le=10_000)] = False
    """The world is exactly as it was at most this many generations ago. `true` means 1,000."""
    done: bool = False
    """All running automata that can finish have finished: rows, layers, sandpiles without drops."""


class ScriptStage(Table, frozen=True):
    """A part of a script."""

    run: tuple[Which, ...] | None = None
    """The automata that step, by name or number. Without it, all do."""
    until: Trigger | None = None
    """The trigger that ends the stage. Without one, the stage runs for ever."""


class Script(Table, frozen=True):
    """Stages, one after another."""

    stages: Annotated[tuple[ScriptStage, ...], Meta(min_length=1, max_length=1000)]
    """The stages."""
    loop: bool = False
    """Whether the first follows the last. Otherwise nothing steps after that."""


class Reseed(Table, frozen=True):
    """Puts random cells on a field each time that its trigger fires."""

    mode: Literal["toggle", "rain", "blob"]
    """`rain` sets cells, `toggle` sets empty ones and clears others, `blob` rains on one spot."""
    when: Trigger
    """Such as `{ generations = 50 }`, or `{ repeat = true }` for when the world has settled."""
    chance: Chance = 0.1
    """Each cell's chance."""
    radius: Annotated[int, Meta(ge=0, le=1000)] = 5
    """Of a blob, in steps between cells that touch."""
    state: Value | Literal["any"] | None = None
    """As in a start."""
    automaton: Which = 0
    """The automaton whose field is changed, by name or by number from 0."""
