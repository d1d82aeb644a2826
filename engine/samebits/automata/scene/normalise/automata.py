"""An automaton in its one spelling, and whether its rule can run on its tiling."""

import re
from pathlib import Path

from msgspec.structs import replace

from samebits.automata.rules import golly_semantics, registry
from samebits.automata.rules.family import Family, Rule
from samebits.automata.scene.automaton_keys import Automaton, Start
from samebits.automata.scene.keys import Tiling
from samebits.automata.scene.normalise.starts import Source, settle_start
from samebits.automata.scene.rule_files import rule_named
from samebits.automata.tilings import registry as tilings
from samebits.automata.tilings.golly_topologies import GollyTopology
from samebits.base.errors import InputError, error_context

_FOUR_SIDED = ("penrose-kd", "penrose-rhomb", "ammann-beenker")


def settle_automaton(
    automaton: Automaton, source: Source | None, tiling: Tiling, folder: Path | None
) -> Automaton:
    text, (family, rule) = _rule(automaton, source, tiling, folder)
    _check_tiling(text, rule, tiling)
    allowed = (rule.neighbours,) if rule.neighbours else family.neighbourhoods
    neighbours = automaton.neighbours or allowed[0]
    if neighbours not in allowed:
        raise InputError(f"{text} uses {allowed[0]} neighbours, not {neighbours}")
    start = automaton.start
    with error_context("start"):
        if isinstance(start, Start):
            start = settle_start(start, source, rule, tiling)
        elif start == "identity" and start not in rule.form.start_keys:
            raise InputError(f"the identity needs the rule 'Sandpile', not {text}")
        elif start == "identity" and tiling.is_open:
            raise InputError("the open plane has no identity. Use a dead boundary")
        elif start == "identity" and tiling.boundary == "wrap":
            raise InputError("a torus loses no grains, so it has no identity. Use a dead boundary")
    default = neighbours == family.neighbourhoods[0]
    return replace(
        automaton, rule=rule.notation, neighbours=None if default else neighbours, start=start
    )


def _rule(
    automaton: Automaton, source: Source | None, tiling: Tiling, folder: Path | None
) -> tuple[str, tuple[Family, Rule]]:
    """What messages call the rule, and the rule."""
    text, near = automaton.rule, [own for own in (folder, source and source.folder) if own]
    if text is not None:
        if re.fullmatch(r".*:\s*[TPKCS]\s*[0-9][0-9,*+\s-]*", text, re.I):
            raise InputError(
                f"rule {text[:80]!r} names a grid. Give its size and boundary in [tiling]"
            )
        family, rule = rule_named(text, near)
        return rule.short or text, (family, rule)
    if source is None:
        raise InputError('there is no rule. Give one, as in rule = "B3/S23"')
    text = source.pattern.rule or "B3/S23"
    if source.radius:
        return text, rule_named(text, near[::-1])
    if (held := source.pattern.rule_file) and held.split()[1:2] == [text]:
        with error_context("the pattern's @RULE"):
            family, rule = registry.parse(held)
    else:
        family, rule = rule_named(
            golly_semantics.complete_notation(text), near[::-1], as_golly=True
        )
    if source.pattern.nodes and not golly_semantics.survives_macrocell(rule.notation, rule.states):
        raise InputError(
            "Golly runs a MAP rule from a macrocell file otherwise than from RLE. "
            "Give the rule in a scene to run it as it is written"
        )
    if other := golly_semantics.from_golly(family.id, rule):
        return text, registry.parse(other)
    size = (
        GollyTopology.parse(tiling.grid).size
        if tiling.grid
        else None
        if tiling.is_open
        else tiling.size
    )
    if family.id != "alternating" and not rule.golly_spelling(
        rule.neighbours or family.neighbourhoods[0], size
    ):
        raise InputError(
            f"Golly runs the pattern's rule {text} in a way that is not supported, or from a .rule "
            "file that is not here. Give the rule in a scene to run it as it is written"
        )
    return text, (family, rule)


def _check_tiling(text: str, rule: Rule, tiling: Tiling) -> None:
    form, wraps = rule.form, tiling.boundary == "wrap"
    if rule.tilings and tiling.family not in rule.tilings:
        raise InputError(
            f"{text} needs the {' or '.join(rule.tilings)} tiling, not {tiling.family}"
        )
    if form.needs_even_tiles and _has_odd_tiles(tiling):
        raise InputError(
            f"{text} goes straight on, so it needs tiles with an even number of sides, "
            f"as in square, hex, 4.8.8, 4.6.12 and penrose-rhomb, not {tiling.family}"
        )
    if tiling.is_open and form.needs_bounded_grid:
        raise InputError(f"{text} acts on a whole grid, so it needs a bounded one")
    fits_grid = form.golly_grids == "all" or (form.golly_grids == "unbounded" and tiling.is_open)
    if tiling.grid and not fits_grid:
        raise InputError(
            f"the grid :{tiling.grid} is for rules that read their neighbours alone, not {text}"
        )
    if wraps and any(side % form.block_side for side in tiling.size or ()):
        raise InputError(
            f"blocks of 2 by 2 need a torus of even sides, not {list(tiling.size or ())}"
        )
    if wraps and form.needs_sink:
        raise InputError(f"a torus loses no grains, so {text} needs a dead boundary")


def _has_odd_tiles(tiling: Tiling) -> bool:
    if tiling.family in tilings.APERIODIC_LEVELS:
        return tiling.family not in _FOUR_SIDED
    return any(len(own) % 2 for own in tilings.unit_cell(tiling.family, tiling.options).corners)
