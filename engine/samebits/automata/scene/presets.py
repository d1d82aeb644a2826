"""Presets: rules on tilings, each with a start. They are in presets.toml, a table for each rule."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from samebits.automata.scene.keys import AutomataScene
from samebits.automata.tilings.registry import APERIODIC_LEVELS, tiling_id
from samebits.base.errors import InputError, error_context, suggest
from samebits.scenes.key_types import plain
from samebits.scenes.reading import parsing


@cache
def all_presets() -> dict[str, dict[str, Any]]:
    """The keys of each preset's scene, by ids such as life/3.6.3.6."""
    found = {}
    for name, table in tomllib.loads(Path(__file__).with_suffix(".toml").read_text()).items():
        families, usual_boundary = table.pop("tilings", "").split(), table.pop("boundary", "wrap")
        rules = table.pop("rules", None) or dict.fromkeys(families, table["rule"])
        for family, rule in rules.items():
            boundary = "dead" if family in APERIODIC_LEVELS else usual_boundary
            tiling = {"family": family, "boundary": boundary}
            found[f"{name}/{family}"] = {"tiling": tiling, "automata": [table | {"rule": rule}]}
    return found


def apply_preset(scene: AutomataScene) -> AutomataScene:
    """Put the preset's automaton in front of the scene's, and take the preset's tiling."""
    if scene.preset is None:
        return scene
    with error_context("preset"):
        name, _, family = "".join(scene.preset.lower().split()).partition("/")
        wanted = f"{name}/{family and tiling_id(family)}"
        if wanted not in all_presets():
            alike = [other for other in all_presets() if other.startswith(f"{name}/")]
            advice = f"Valid: {', '.join(alike)}" if alike else "`samebits presets` lists them"
            hint = suggest(wanted, all_presets())
            raise InputError(f"there is no preset {scene.preset[:80]!r}.{hint} {advice}")
    preset = parsing.converted(all_presets()[wanted], AutomataScene)
    tiling = scene.tiling or preset.tiling
    if tiling and preset.tiling and "family" not in plain(tiling):
        tiling = replace(tiling, family=preset.tiling.family)
    return replace(scene, preset=None, tiling=tiling, automata=preset.automata + scene.automata)
