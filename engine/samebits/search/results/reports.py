"""Reports on jobs and their finds, as plain data and as text.

The command line imports this module at start-up, so it must not import the engine.
"""

import hashlib
import json
import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

import msgspec

from samebits.search.results.common_names import common_name
lazy from samebits.search.job_specs import Job
lazy from samebits.search.records import Find, SearchRecord

GIVEN_UP = "zz_given_up"
"""The name of the record that a hunt gives in place of the soups after its trial."""
_MAX_NAME_COLUMN, _MAX_NAME_LENGTH, _MAX_FACTS_LENGTH = 40, 120, 80
_HIDDEN_FACTS = ("niche", "runs", "track")


def rank(finds: list[Find]) -> list[Find]:
    """Sort finds: the commonest first, then those with the highest score, then the earliest."""

    def key(find: Find) -> tuple[int, int, int]:
        score = find.record.facts.get("score")
        return -find.count, -score if isinstance(score, int) else 0, find.first

    return sorted(finds, key=key)


def results_hash(finds: list[Find]) -> str:
    """Return a hash that is equal for two runs that found the same."""
    lines = sorted(f"{find.record.id} {find.count} {find.first}\n" for find in finds)
    return hashlib.sha256("".join(lines).encode()).hexdigest()[:16]


def job_as_data(job: Job) -> dict[str, Any]:
    """Describe a job for `--json`. Items count from the job's first, even in a shard."""
    return {
        "id": job.spec.id,
        "state": job.state,
        "done": job.done - job.spec.first,
        "items": job.spec.last - job.spec.first,
        "noun": job.spec.noun,
        "seconds": round(job.seconds, 3),
        "methods": job.spec.pins.methods,
        "settings": msgspec.to_builtins(job.spec.settings),
    }


def _has_soups(job: Job) -> bool:
    return job.spec.noun == "soups"


def finds_as_data(job: Job, finds: list[Find]) -> list[dict[str, Any]]:
    """Describe some of a job's finds for `--json` and `samebits.run_search`, in order of `rank`."""
    return [
        {"id": record.id, "job": job.spec.id, "count": count, "first": first, "flag": record.flag}
        | {"soup": first if _has_soups(job) else None, "common_name": common_name(record)}
        | msgspec.to_builtins(record)
        for record, count, first in map(msgspec.structs.astuple, rank(finds))
    ]


def headline(job: Job) -> str:
    """Say in one line what state a job is in, and how far it has come."""
    if job.state == "done":  # With no count of items, since a mover may end short of its rings.
        return f"{job.spec.id}: done" + f" in {job.seconds:,.1f} s" * bool(job.seconds)
    data = job_as_data(job)
    speed = data["done"] / (job.seconds or math.inf)
    rate = f", {speed:{',.0f' if speed >= 10 else '.2g'}} a second" * bool(speed)
    return "{id}: {state}, {done:,} of {items:,} {noun}".format_map(data) + rate


def description(job: Job) -> str:
    """Name a job, with the settings that say what was searched."""
    keys = msgspec.structs.asdict(job.spec.settings)
    words = [keys[key] for key in ("rule", "tiling", "neighbours", "symmetry") if keys.get(key)]
    return shorten(f"{job.spec.id}: {', '.join(words)}".removesuffix(": "), _MAX_NAME_LENGTH)


def shorten(text: str, length: int) -> str:
    """Cut text to at most `length` characters, ending in "..." if any were cut."""
    return text if len(text) <= length else f"{text[: length - 3]}..."


def _format_facts(facts: dict[str, Any]) -> str:
    shown = {key: value for key, value in facts.items() if key not in _HIDDEN_FACTS}
    return shorten(json.dumps(shown).replace('"', "")[1:-1], _MAX_FACTS_LENGTH)


def _is_soup_fate(find: Find) -> bool:
    """Whether a find tells of soups that did not settle, and so is of no object."""
    return find.record.name.startswith("zz_")


def unsettled_as_data(finds: list[Find]) -> dict[str, Any]:
    """Count the soups that did not settle. `given_up` is after how many a hunt ended, or None."""
    fates = [find for find in finds if _is_soup_fate(find)]
    unsettled = sum(find.count for find in fates if find.record.name != GIVEN_UP)
    given_up = next((find.first for find in fates if find.record.name == GIVEN_UP), None)
    return {"unsettled": unsettled, "given_up": given_up}


def table_lines(job: Job, finds: list[Find], shown: list[Find], limit: int | None) -> Iterator[str]:
    """Yield a table for each kind among `shown`, of up to `limit` finds. Shares are of `finds`."""
    kinds, objects = defaultdict(list), [find for find in finds if not _is_soup_fate(find)]
    for find in rank(shown):
        kinds[find.record.kind].append(find)
    total, digits = sum(f.count for f in objects), len(f"{sum(f.count for f in finds):,}")
    has_counts = _has_soups(job) or total > len(objects)
    has_tilings = len({find.record.tiling for find in finds}) > 1
    for kind, group in kinds.items():
        yield f"\n{kind}: {len(group):,}"
        names = [_label(find.record, has_tilings) for find in group[:limit]]
        width = min(max(map(len, names)), _MAX_NAME_COLUMN)
        for find, name in zip(group, names, strict=False):
            share = "" if _is_soup_fate(find) else f"{find.count / total:.2%}"
            counts = f"{find.count:>{digits},} {share:>7}  " * has_counts
            facts = _format_facts(find.record.facts)
            soup = f", soup: {find.first}" * (_has_soups(job) and find.record.name != GIVEN_UP)
            yield f"  {find.record.id[:8]}  {counts}{name:<{width}}  {facts}{soup}"
        if limit and len(group) > limit:
            yield f"  and {len(group) - limit:,} more"


def _label(record: SearchRecord, with_tiling: bool) -> str:
    common, name = common_name(record), shorten(record.name, _MAX_NAME_LENGTH)
    return name + f" ({common})" * bool(common) + f" on {record.tiling}" * with_tiling


def notes(job: Job, finds: list[Find]) -> Iterator[str]:
    """Yield whatever a reader must know to take a job's finds rightly."""
    if job.spec.pins.methods == 1 and job.spec.settings.kind in ("hunt", "bounded", "collide"):
        yield "\nmethods: version 1, in which a population need not be the object's least"
    for flag, count in Counter(find.record.flag for find in finds).items():
        if flag:
            yield f"\nflagged: {count:,}, since {flag}"


def report_lines(job: Job, finds: list[Find], limit: int | None) -> Iterator[str]:
    """Yield the tables of a job's finds, a line for the soups that did not settle, and notes."""
    yield from table_lines(job, finds, [find for find in finds if not _is_soup_fate(find)], limit)
    unsettled, given_up = unsettled_as_data(finds).values()
    if unsettled:
        soups = max(min(job.done, given_up or job.done) - job.spec.first, unsettled)
        advice = "See `samebits records list --kind other`"
        yield f"\nunsettled: {unsettled:,} of {soups:,} soups. {advice}"
    if given_up:
        advice = "To run them all, set trial to 0"
        yield f"given up after {given_up:,} soups, since most never settle. {advice}"
    yield from notes(job, finds)
