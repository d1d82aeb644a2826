"""Captions and labels with blanks for a scene's numbers."""

import difflib
import re
from collections.abc import Mapping

from samebits.errors import InputError, unknown

_NAMES = "cells cells_hash dies displacement generation hash lost period population rule seed"


def worded(number: float) -> str:
    """A measure as prose gives it: whole numbers in full, and others to three figures or more."""
    return (
        f"{round(number):,}" if isinstance(number, int) or abs(number) >= 100 else f"{number:.3g}"
    )


def filled(text: str, numbers: Mapping[str, str]) -> str:
    """The text with {population} and the like filled in. {{population}} gives {population}.

    A name that is misspelt, or that `numbers` lacks, is refused. Other braces are only text.
    """

    def fill(match: re.Match[str]) -> str:
        word = match[1] or match[2]
        if not difflib.get_close_matches(word, [*_NAMES.split(), *numbers], 1, cutoff=0.85):
            return match[0]
        if match[1]:
            return f"{{{word}}}"
        if word not in numbers:
            raise InputError(f"{unknown('number', word, numbers)}. As text, write {{{match[0]}}}")
        return numbers[word]

    return re.sub(r"\{\{([\w.+/-]{1,100})\}\}|\{([\w.+/-]{1,100})\}", fill, text)
