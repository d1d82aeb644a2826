"""Filling in a world's numbers in the text that is drawn in its figure."""

import re
from collections.abc import Mapping

from samebits.base.errors import InputError, unknown_name
from samebits.scenes.content.number_formats import format_value
from samebits.scenes.placeholders import QUOTE, Placeholder, find_placeholders, format_number


def fill_label(label: str, generation: int, values: Mapping[str, float | str]) -> str:
    """The label with {generation}, {density:.2f} and the like filled in.

    A name that is misspelt, or that `values` lacks, is refused.
    """
    known = {**values, "generation": generation}

    def fill(part: Placeholder) -> str:
        if re.fullmatch(QUOTE, part.typed):
            advice = "A label has the numbers of its own world, as in {population}"
            raise InputError(f"{part.typed} is for pages and captions. {advice}")
        name, spec = part.expression, ""
        if name not in known:
            name, _, spec = name.partition(":")
        if name not in known:
            problem = unknown_name("number", name, known)
            raise InputError(f"{problem}. As text, write {{{{{part.expression}}}}}")
        value = known[name]
        return format_value(value, spec) if spec or isinstance(value, str) else format_number(value)

    parts = find_placeholders(label, known)
    return "".join(part if isinstance(part, str) else fill(part) for part in parts)
