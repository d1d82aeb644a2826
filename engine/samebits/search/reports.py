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

lazy from samebits.search.job_specs import Job
lazy from samebits.search.records import Find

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
        "settings": msgspec.to_builtins(job.spec.settings),
    }


def finds_as_data(finds: list[Find]) -> list[dict[str, Any]]:
    """Describe finds for `--json` and `samebits.run_search`, in the order of `rank`."""
    return [
        {"id": record.id, "count": count, "first": first, "flag": record.flag}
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


def shorten(text: str, length: int) -> str:
    """Cut text to at most `length` characters, ending in "..." if any were cut."""
    return text if len(text) <= length else f"{text[: length - 3]}..."


def _format_facts(facts: dict[str, Any]) -> str:
    shown = {key: value for key, value in facts.items() if key not in _HIDDEN_FACTS}
    return shorten(json.dumps(shown).replace('"', "")[1:-1], _MAX_FACTS_LENGTH)


def table_lines(finds: list[Find], limit: int | None) -> Iterator[str]:
    """Yield a table for each kind of record, of up to `limit` finds, and then any flags."""
    kinds, total = defaultdict(list), sum(find.count for find in finds)
    for find in rank(finds):
        kinds[find.record.kind].append(find)
    has_repeats, has_tilings = total > len(finds), len({f.record.tiling for f in finds}) > 1
    for kind, group in kinds.items():
        yield f"\n{kind}: {len(group):,}"
        width = min(max(len(find.record.name) for find in group[:limit]), _MAX_NAME_COLUMN)
        for record, count, _ in map(msgspec.structs.astuple, group[:limit]):
            share = f"{count:>{len(f'{total:,}')},} {count / total:7.2%}  " * has_repeats
            name = shorten(record.name, _MAX_NAME_LENGTH) + f" on {record.tiling}" * has_tilings
            yield f"  {record.id[:8]}  {share}{name:<{width}}  {_format_facts(record.facts)}"
        if limit and len(group) > limit:
            yield f"  and {len(group) - limit:,} more"
    for flag, count in Counter(find.record.flag for find in finds).items():
        if flag:
            yield f"\nflagged: {count:,}, since {flag}"
