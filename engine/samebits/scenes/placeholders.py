"""Captions and labels with placeholders for a scene's numbers."""

import difflib
import re
from collections.abc import Mapping

from samebits.base.errors import InputError, unknown_name

_NAMES = (
    "cells cells_hash density dies displacement generation hash lost period population rule seed"
)
_PLACEHOLDER = re.compile(
    r"\{\{([\w.+/-]{1,100})\}\}|\{( ?[\w.+/-]{1,100}(?:[:!][^{}]{1,20}| )?)\}"
)
LATEX_ARGUMENT = re.compile(r"(\\[A-Za-z]+|[\^_}])\Z")
"""Matches the end of the text before a brace that opens an argument in LaTeX."""


def format_number(number: float) -> str:
    """A measure as prose gives it: whole numbers in full, and others to three figures or more."""
    return (
        f"{round(number):,}" if isinstance(number, int) or abs(number) >= 100 else f"{number:.3g}"
    )


def fill_in(text: str, numbers: Mapping[str, str], any_name: bool = False) -> str:
    """The text with {population} and the like filled in. {{population}} gives {population}.

    A name that is misspelt, or that `numbers` lacks, is refused. Other braces are only text,
    except with `any_name`, which is for models, whose measures may be called anything.
    """

    def fill(match: re.Match[str]) -> str:
        word = match[1] or match[2].strip()
        name = re.split("[:!]", word)[0]
        in_latex = "$" in text or "\\" in text
        is_argument = in_latex and LATEX_ARGUMENT.search(text, 0, match.start())
        is_measure = any_name and name.partition(".")[0].isidentifier() and not is_argument
        near = difflib.get_close_matches(name, [*_NAMES.split(), *numbers], 1, cutoff=0.85)
        if name == "scene" != word or not (is_measure or near):
            return match[0]
        if match[1]:
            return f"{{{word}}}"
        if word not in numbers:
            raise InputError(
                f"{unknown_name('number', word, numbers)}. As text, write {{{{{name}}}}}"
            )
        return numbers[word]

    return _PLACEHOLDER.sub(fill, text)


def fill_label(label: str, generation: int, measures: Mapping[str, float]) -> str:
    """A panel's label with its generation and measures filled in."""
    numbers = {**measures, "generation": generation}
    return fill_in(label, {name: format_number(value) for name, value in numbers.items()})
