"""The filters of `samebits records list`."""

import math
import re
from collections.abc import Callable, Sequence
from fnmatch import fnmatchcase

from samebits.automata.rules import registry
from samebits.base.errors import InputError, unknown_name
from samebits.search.records import Find
from samebits.search.results.common_names import common_name
from samebits.search.rule_space import canonical_tiling

RECORD_KINDS = (
    *("still", "oscillator", "ship", "linear", "other"),
    *("died", "froze", "oscillates", "active", "exploded"),
    *("highway", "cycle", "wanderer", "collision", "pile", "mover", "traveller", "elite"),
)


def _parse_range(option: str, text: str) -> tuple[float, float]:
    """Return the least and greatest number of a range such as 4, 3..8, 20.. or ..9."""
    found = re.fullmatch(r"(\d{1,18})|(\d{0,18})\.\.(\d{0,18})", "".join(text.split()))
    if found:
        least, most = found[1] or found[2], found[1] or found[3]
        if (bounds := (int(least or 0), int(most) if most else math.inf))[0] <= bounds[1]:
            return bounds
    valid = "a number or a rising range, as in 4, 3..8, 20.. or ..9"
    raise InputError(f"--{option} takes {valid}, not {text[:80]!r}")


def make_filter(
    kind: Sequence[str],
    name: str | None,
    rule: str | None,
    tiling: str | None,
    **ranges: str | None,
) -> Callable[[Find], bool]:
    """Check some filters, and return a test of whether a find passes them all.

    `ranges` bound `count`, or facts. A record that lacks such a fact does not pass.
    """
    kinds = {each.strip().lower() for each in kind}
    if unknown := kinds.difference(RECORD_KINDS):
        raise unknown_name("kind of record", min(unknown), RECORD_KINDS)
    rule, tiling = rule and registry.parse(rule)[1].notation, tiling and canonical_tiling(tiling)
    bounds = {key: _parse_range(key, text) for key, text in ranges.items() if text is not None}
    pattern = (name or "*").strip().lower()

    def passes(find: Find) -> bool:
        record, facts = find.record, find.record.facts | {"count": find.count}
        names = record.name, common_name(record) or record.name
        return (
            (not kinds or record.kind in kinds)
            and (rule or record.rule, tiling or record.tiling) == (record.rule, record.tiling)
            and any(fnmatchcase(each.lower(), pattern) for each in names)
            and all(
                isinstance(value := facts.get(key), int) and least <= value <= most
                for key, (least, most) in bounds.items()
            )
        )

    return passes
