"""Captions and labels with placeholders for a scene's numbers."""

import difflib
import re
from collections.abc import Mapping

from samebits.base.errors import InputError, unknown_name

_NAMES = (
    "cells cells_hash density dies displacement generation hash lost period population rule seed"
)
"""The usual names, by which a misspelling is recognised even if this scene lacks the number."""
_ESCAPED = r"\{\{([\w.+/-]{1,100})\}\}"
_PLACEHOLDER = re.compile(_ESCAPED + r"|\{( ?[\w.+/-]{1,100}(?:[:!][^{}]{1,20}| )?)\}")
"""Group 1 is a name in double braces. Group 2 is one in single braces, with any stray space or
format specification, so that those can be refused."""
LATEX_ARGUMENT = re.compile(r"(\\[A-Za-z]+|[\^_}])\Z")
"""Matches the end of the text before a brace that opens an argument in LaTeX."""


def format_number(number: float) -> str:
    """A measure as prose gives it: whole numbers in full, and others to three figures or more."""
    is_whole = isinstance(number, int) or abs(number) >= 100
    return f"{round(number):,}" if is_whole else f"{number:.3g}"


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
        similar = difflib.get_close_matches(name, [*_NAMES.split(), *numbers], 1, cutoff=0.85)
        is_quote = name == "scene" and word != name  # {scene:ID} is left for the page
        if is_quote or not (is_measure or similar):
            return match[0]
        if match[1]:
            return f"{{{word}}}"
        if word not in numbers:
            problem = unknown_name("number", word, numbers)
            raise InputError(f"{problem}. As text, write {{{{{name}}}}}")
        return numbers[word]

    return _PLACEHOLDER.sub(fill, text)


def fill_label(label: str, generation: int, measures: Mapping[str, float]) -> str:
    """A panel's label with its generation and measures filled in."""
    numbers = {**measures, "generation": generation}
    return fill_in(label, {name: format_number(value) for name, value in numbers.items()})
