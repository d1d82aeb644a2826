"""Writing records as scene files, with claims and a figure, ready to go in a book."""

import re
import tomllib
from typing import Any

import tomli_w

from samebits.automata.runtime.hardware import choose_hardware
from samebits.automata.runtime.simulation import Simulation
from samebits.base.errors import InputError, error_context
from samebits.scenes import checks
from samebits.scenes.key_types import MAX_PANELS
from samebits.search.interface import create_search
from samebits.search.job_specs import Job
from samebits.search.records import Find, SearchRecord, make_record
from samebits.search.results.common_names import common_name
from samebits.search.results.reports import shorten
from samebits.search.rule_space import resolve_scene

_SCENE_KEYS = ("seed", "generation", "tiling", "automata", "commands", "claims")
"""The only keys that a record's scene may have, in the order in which they are written."""
_MAX_FRAMES, _MAX_TRAIL, _MAX_LABEL_LENGTH = 120, 100_000, 28
_KIND_NAMES = {
    "still": "still life",
    "linear": "linear growth",
    "other": "run that did not settle",
    "mover": "glider",
}


def _check_scene(record: SearchRecord) -> dict[str, Any]:
    """Run a record's scene and check its claims. Return it, with a claim of its population."""
    with error_context(f"the record {record.id[:8]}"):
        if unknown := record.scene.keys() - _SCENE_KEYS:
            raise InputError(f"its scene should not have {min(unknown)[:80]!r}")
        world = Simulation(resolve_scene(record.scene), choose_hardware())
        checks.raise_on_failure(checks.replay_and_compare(world, None))
    claims = {"population": world.state.population, **record.scene.get("claims", {})}
    keys = record.scene | {"claims": claims}
    return {key: keys[key] for key in _SCENE_KEYS if key in keys}


def _style(record: SearchRecord) -> dict[str, Any]:
    """Return the keys of [figure] that suit this kind of record."""
    if record.kind in ("still", "oscillator", "ship"):
        return {"outline": 1}
    if record.kind in ("collision", "mover", "traveller"):
        return {"outline": 1, "trail": min(resolve_scene(record.scene).steps, _MAX_TRAIL)}
    return {"ants": True} if record.kind in ("highway", "cycle", "wanderer") else {}


def _figure(record: SearchRecord, claims: dict[str, Any]) -> dict[str, Any]:
    """Return the [figure] of one record. An oscillator or a ship is animated."""
    under = f" under {record.rule}" * (record.rule not in record.name)
    what = common_name(record) or _KIND_NAMES.get(record.kind, record.kind)
    text = f"{record.name}{under} on {record.tiling}: {what}."
    text = text.replace("{", "{{").replace("}", "}}")
    figure = {"alt": text, "caption": text, "width": 640, **_style(record)}
    period = claims.get("period", 1)
    if "displacement" in claims:
        frames = min(4 * period, _MAX_FRAMES)
        # The poster is late, to show a trail, and is in the phase that the claims are about.
        animation = {"frames": frames, "ms": 200, "poster": (frames - 1) // period * period}
        figure |= {"animation": animation, "trail": _MAX_FRAMES}
    elif period > 1:
        figure["animation"] = {"frames": min(period, _MAX_FRAMES), "ms": 200}
    return figure


def _panel(record: SearchRecord, scene: dict[str, Any]) -> dict[str, Any]:
    label = re.sub("[{}]", "", record.name + f" {record.kind}" * (record.name == record.rule))
    keys = {key: value for key, value in scene.items() if key != "claims"}
    return {"label": shorten(label, _MAX_LABEL_LENGTH), "scene": keys | {"figure": _style(record)}}


def as_toml(records: list[SearchRecord]) -> str:
    """Return one record's scene file, or a contact sheet of several with the first one's claims."""
    if not 0 < len(records) <= MAX_PANELS:
        raise InputError(f"a scene shows 1 to {MAX_PANELS} records, not {len(records):,}")
    first, *_ = scenes = list(map(_check_scene, records))
    keys = {"title": records[0].name, **first, "figure": _figure(records[0], first["claims"])}
    if len(records) > 1:
        keys["title"] = title = f"{len(records)} records of a search"
        panels = list(map(_panel, records, scenes, strict=True))
        keys["figure"] = {"alt": f"{title}.", "caption": f"{title}.", "panels": panels}
    return _dump(keys, f"From the records {' '.join(record.id[:8] for record in records)}")


def soup_as_toml(job: Job, find: Find) -> str:
    """Return the scene file of the first soup in which a job met a record."""
    search, record = create_search(job.spec.settings, methods=job.spec.pins.methods), find.record
    name, scene = f"Soup {find.first} of {job.spec.id}", search.soup_scene(find.first)
    soup = make_record(f"the start that gave {record.name}", name, scene)
    checked = _check_scene(soup)
    keys = {"title": name, **checked, "figure": _figure(soup, checked["claims"])}
    return _dump(keys, f"The first soup that gave the record {record.id[:8]}")


def _dump(keys: dict[str, Any], comment: str) -> str:
    resolve_scene(keys)  # Raises an error here, rather than write a file that cannot be loaded.
    text = tomli_w.dumps(keys)
    # Lists of numbers read better on one line.
    text = re.sub(r"\[\n[-\d\s,\[\]]*\]", lambda m: str(tomllib.loads(f"a={m[0]}")["a"]), text)
    return f"# {comment}\n\n{text}"
