"""Finding the placeholders for a scene's numbers in captions and labels, among other braces."""

import difflib
import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

QUOTE = r"\{\s*scene:\s*([^\s{}]+)\s*([^{}]*?)\s*\}"
"""{scene:ID EXPRESSION}, which cites a value of any scene."""
MATHS = re.compile(r"(?<![\\$])\$(?![\s$])((?:\\.|[^\\$])+?)(?<!\s)\$(?!\d)|\\\((.+?)\\\)", re.S)
r"""$...$ or \(...\), with the LaTeX in group 1 or 2. A lone dollar sign and prices do not match."""
PLUS_MINUS = re.compile(r"\s*(?:±|\+-)\s*")
LATEX_ARGUMENT = re.compile(r"(\\[A-Za-z]+|[\^_}])\Z")
"""Matches the end of the text before a brace that opens an argument in LaTeX."""
_ARGUMENT_IN_MATHS = re.compile(r"(\\[A-Za-z]+\*?(\[[^\]]*\])?\s*|[\^_]\s*|\})\Z")
"""The same for text that is known to be maths, where it can be less wary."""
_OPERATOR = re.compile(r"\\(approx|sim|simeq|pm|times|cdot|[lgn]eq?|to|propto|quad)\s+\Z")
_NAMES = (
    "cells cells_hash density dies displacement generation hash lost period population rule seed"
)
"""The usual names, by which a misspelling is recognised even if this scene lacks the number."""
_LONGEST_FORMAT = 21
_LARGEST_IN_FULL = 1e15
"""Past this, a float's last whole digits mean nothing."""
_NAME = r"[\w.+/-]{1,100}"
_CELL = r"[^\W\d][\w-]*\.[^\s.]+(\.\S.*|\[-?\d+\])"
_BRACES = re.compile(rf"\{{\{{({_NAME})\}}\}}|\{{([^{{}}]+)\}}")
"""Group 1 is a name in double braces, and group 2 is any text in single braces."""


class Placeholder(NamedTuple):
    """Braces that stand for a value."""

    typed: str
    """As the author typed it, with the braces."""
    is_argument: bool
    """Whether the braces also hold the argument of a LaTeX command or script."""

    @property
    def expression(self) -> str:
        """What is between the braces."""
        return self.typed[1:-1].strip()


def format_number(number: float) -> str:
    """A measure as prose gives it: whole numbers in full, and others to three figures or more."""
    is_whole = isinstance(number, int) or 100 <= abs(number) < _LARGEST_IN_FULL
    return f"{round(number):,}" if is_whole else f"{number:z.3g}"


def find_placeholders(
    text: str, names: Collection[str], any_name: bool = False, is_maths: bool = False
) -> Iterator[str | Placeholder]:
    """Split a text into placeholders and the text between. {{population}} gives {population}.

    Braces are a placeholder if they hold a quote, or a name that is like one of `names`. With
    `any_name`, which is for scenes whose measures may be called anything, each name is one.
    """
    end, in_latex = 0, "$" in text or "\\" in text
    for match in _BRACES.finditer(text):
        yield text[end : (start := match.start())]
        end, word = match.end(), match[1] or match[2]
        is_argument = in_latex and bool(LATEX_ARGUMENT.search(text, 0, start))
        if is_maths and not _OPERATOR.search(text, 0, start):
            is_argument = bool(_ARGUMENT_IN_MATHS.search(text, 0, start))
        if re.fullmatch(QUOTE, match[0]):
            yield Placeholder(match[0], is_argument)
        elif is_maths and is_argument and not match[1]:
            yield Placeholder(match[0], True) if _is_not_latex(word, names) else match[0]
        elif not _names_a_value(word, names, any_name and not is_argument):
            yield match[0]
        elif match[1]:
            yield f"{{{word}}}"
        elif not is_maths and _is_escaped(match):
            yield word
        else:
            yield Placeholder(match[0], is_argument)
    yield text[end:]


def _is_escaped(match: re.Match[str]) -> bool:
    """Whether these are the inner braces of {{g:.2f}} or {{g±g_err}}, and no LaTeX argument."""
    text, (start, end) = match.string, match.span()
    is_doubled = text.endswith("{", 0, start) and text.startswith("}", end)
    is_bare = re.fullmatch(_NAME, match[2].strip())
    return is_doubled and not is_bare and not LATEX_ARGUMENT.search(text, 0, start - 1)


def _names_in(word: str) -> list[str]:
    """The one or two names that come before any format."""
    return PLUS_MINUS.split(re.split("[:!]", word)[0].strip(), maxsplit=1)


def _is_in_a_table(name: str, names: Collection[str]) -> bool:
    table, dot, _ = name.partition(".")
    return bool(dot) and any(known.startswith(f"{table}.") for known in names)


def _names_a_value(word: str, names: Collection[str], any_name: bool) -> bool:
    """Whether the text in some braces is meant as a value's name, even if it is misspelt."""
    first, *others = parts = _names_in(word)
    if _is_in_a_table(first, names):
        return True
    if first in names and (":" in word or "!" in word):
        return True
    if len(word) > len("".join(parts)) + _LONGEST_FORMAT or word.rstrip().endswith((":", "!")):
        return False
    if not all(re.fullmatch(f"{_NAME}|{_CELL}", part) for part in parts):
        return False
    if others and not others[0].partition(".")[0].isidentifier():
        return False
    if any_name and first.partition(".")[0].isidentifier():
        return True
    return bool(difflib.get_close_matches(first, [*_NAMES.split(), *names], 1, cutoff=0.85))


def _is_not_latex(word: str, names: Collection[str]) -> bool:
    r"""Whether an argument is a value, as in x^{g:.2f}, and unlike \sqrt{g} or x_{n±1}."""
    parts, spec = _names_in(word), word.partition(":")[2]
    known = [part in names or _is_in_a_table(part, names) for part in parts]
    if re.fullmatch(r"[^\s\\]*\.\d+[a-zA-Z%]*", spec):
        return True
    if len(parts) == 2:
        return all(known) or (any(known) and all(len(part) > 1 for part in parts))
    return known[0] and ("." in parts[0] or spec in (",", "d", ",d", "e", "f", "g", "%"))
