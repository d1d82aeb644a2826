"""Jobs and their finds, as data and as text."""

import hashlib
import json
import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import msgspec

from samebits.search.job_specs import Job
from samebits.search.records import Find

_WIDEST_NAME, _LONGEST_NAME, _WIDEST_FACTS = 40, 120, 80
_NOT_SHOWN = ("niche", "runs", "track")


def ranked(finds: Sequence[Find]) -> list[Find]:
    """The commonest first, then the highest score, then the earliest."""

    def rank(find: Find) -> tuple[int, int, int]:
        score = find.record.facts.get("score")
        return -find.count, -score if isinstance(score, int) else 0, find.first

    return sorted(finds, key=rank)


def results_hash(finds: Sequence[Find]) -> str:
    """Equal for two runs that found the same."""
    lines = sorted(f"{find.record.id} {find.count} {find.first}\n" for find in finds)
    return hashlib.sha256("".join(lines).encode()).hexdigest()[:16]


def status(job: Job) -> dict[str, Any]:
    task = job.task
    return {
        "id": task.id,
        "state": job.state,
        "done": job.done - task.first,
        "items": task.last - task.first,
        "noun": task.noun,
        "seconds": round(job.seconds, 3),
        "settings": msgspec.to_builtins(task.settings),
    }


def headline(job: Job) -> str:
    own = status(job)
    if job.state == "done":  # a mover may have ended short of its rings
        return f"{own['id']}: done" + f" in {job.seconds:,.1f} s" * bool(job.seconds)
    speed = own["done"] / (job.seconds or math.inf)
    rate = f", {speed:{',.0f' if speed >= 10 else '.2g'}} a second" * bool(speed)
    return f"{own['id']}: {own['state']}, {own['done']:,} of {own['items']:,} {own['noun']}{rate}"


def as_data(find: Find) -> dict[str, Any]:
    own = {"id": find.record.id, "count": find.count, "first": find.first, "flag": find.record.flag}
    return {**own, **msgspec.to_builtins(find.record)}


def _cut(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most - 3]}..."


def _facts(find: Find) -> str:
    facts = {key: value for key, value in find.record.facts.items() if key not in _NOT_SHOWN}
    words = json.dumps(facts).replace('"', "")[1:-1]
    return _cut(words, _WIDEST_FACTS)


def table(finds: Sequence[Find], most: int | None) -> Iterator[str]:
    """By kind, with up to `most` of each."""
    kinds, total = defaultdict(list), sum(find.count for find in finds)
    for find in ranked(finds):
        kinds[find.record.kind].append(find)
    repeats, tilings = total > len(finds), {find.record.tiling for find in finds}
    for kind, own in kinds.items():
        yield f"\n{kind}: {len(own):,}"
        width = min(max(len(find.record.name) for find in own[:most]), _WIDEST_NAME)
        for find in own[:most]:
            share = f"{find.count:>{len(f'{total:,}')},} {find.count / total:7.2%}  " * repeats
            name = _cut(find.record.name, _LONGEST_NAME) + f" on {find.record.tiling}" * (
                len(tilings) > 1
            )
            yield f"  {find.record.id[:8]}  {share}{name:<{width}}  {_facts(find)}"
        if most and len(own) > most:
            yield f"  and {len(own) - most:,} more"
    for flag, count in Counter(find.record.flag for find in finds).items():
        if flag:
            yield f"\nflagged: {count:,}, since {flag}"
