"""Records as scene files."""

import re
import tomllib
from collections.abc import Sequence
from typing import Any

import tomli_w

from samebits.automata.runtime.hardware import choose_hardware
from samebits.automata.runtime.simulation import Simulation
from samebits.base.errors import InputError, error_context
from samebits.scenes import checks
from samebits.scenes.key_types import MAX_PANELS
from samebits.search.records import Record
from samebits.search.rule_space import resolved

_KEYS = ("seed", "generation", "tiling", "automata", "commands", "claims")
_MOST_FRAMES = 120
_LONGEST_TRAIL = 100_000
_LONGEST_LABEL = 28
_WORDS = {"still": "still life", "other": "run that did not settle", "mover": "glider"}


def _checked(record: Record) -> dict[str, Any]:
    """Its scene, whose claims have been shown to hold. There is always one of the population."""
    with error_context(f"the record {record.id[:8]}"):
        if strays := record.scene.keys() - _KEYS:
            raise InputError(f"its scene should not have {min(strays)[:80]!r}")
        scene = resolved(record.scene)
        world = Simulation(scene, choose_hardware())
        checks.raise_on_failure(checks.replay_and_compare(world, None))
    claims = {"population": world.state.population, **record.scene.get("claims", {})}
    keys = record.scene | {"claims": claims}
    return {key: keys[key] for key in _KEYS if key in keys}


def _look(record: Record) -> dict[str, Any]:
    scene = resolved(record.scene)
    if record.kind in ("still", "oscillator", "ship"):
        return {"outline": 1}
    if record.kind in ("collision", "mover", "traveller"):
        return {"outline": 1, "trail": min(scene.steps, _LONGEST_TRAIL)}
    return {"ants": True} if record.kind in ("highway", "cycle", "wanderer") else {}


def _figure(record: Record, claims: dict[str, Any]) -> dict[str, Any]:
    what = _WORDS.get(record.kind, record.kind)
    under = f" under {record.rule}" * (record.rule not in record.name)
    words = f"{record.name}{under} on {record.tiling}: {what}."
    words = words.replace("{", "{{").replace("}", "}}")
    figure = {"alt": words, "caption": words, "width": 640, **_look(record)}
    if (period := claims.get("period", 1)) > 1 or "displacement" in claims:
        frames = period * (4 if "displacement" in claims else 1)
        figure["animation"] = {"frames": min(frames, _MOST_FRAMES), "ms": 200}
    if "displacement" in claims:
        figure |= {"trail": _MOST_FRAMES, "animation": figure["animation"] | {"poster": -1}}
    return figure


def _label(record: Record) -> str:
    text = re.sub("[{}]", "", record.name + f" {record.kind}" * (record.name == record.rule))
    return text if len(text) <= _LONGEST_LABEL else text[: _LONGEST_LABEL - 3] + "..."


def as_toml(records: Sequence[Record]) -> str:
    """One record's scene, or a contact sheet of several with the claims of the first."""
    if not 0 < len(records) <= MAX_PANELS:
        raise InputError(f"a scene shows 1 to {MAX_PANELS} records, not {len(records):,}")
    first, *_ = scenes = [_checked(record) for record in records]
    keys = {"title": records[0].name, **first, "figure": _figure(records[0], first["claims"])}
    if len(records) > 1:
        bare = ({key: value for key, value in own.items() if key != "claims"} for own in scenes)
        panels = [
            {"label": _label(record), "scene": own | {"figure": _look(record)}}
            for record, own in zip(records, bare, strict=True)
        ]
        words = f"{len(records)} records of a search."
        keys |= {"title": words[:-1], "figure": {"alt": words, "caption": words, "panels": panels}}
    resolved(keys)
    text = tomli_w.dumps(keys)
    # Lists of numbers read better on one line.
    text = re.sub(r"\[\n[-\d\s,\[\]]*\]", lambda own: str(tomllib.loads(f"a={own[0]}")["a"]), text)
    return f"# From the records {' '.join(own.id[:8] for own in records)}\n\n{text}"
