"""The type of plots: lending matplotlib our fonts, and checking, measuring and wrapping labels."""

import logging
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

lazy import font_source_sans_pro
lazy from matplotlib import font_manager, mathtext, style, textpath

from samebits.base.errors import InputError, error_context
from samebits.drawing.plots.chart import Label

_SANS, _DEJAVU = "Source Sans Pro", "DejaVu Sans"
_SANS_FACES = {
    "SourceSansPro": ("normal", 400),
    "SourceSansProIt": ("italic", 400),
    "SourceSansProBold": ("normal", 700),
    "SourceSansProBoldIt": ("italic", 700),
}
_SANS_SETTINGS = {
    "font.family": [_SANS, _DEJAVU],
    "font.sans-serif": [_SANS],  # matplotlib caches look-ups under it, so users' stay apart
    "mathtext.fontset": "custom",
    "mathtext.fallback": "stix",
    "mathtext.rm": _SANS,
    "mathtext.sf": _SANS,
    "mathtext.it": f"{_SANS}:italic",
    "mathtext.bf": f"{_SANS}:bold",
    "mathtext.bfit": f"{_SANS}:italic:bold",
    "mathtext.cal": "cmsy10",
    "mathtext.tt": f"{_DEJAVU} Mono",
}
_MATHS = r"(?<!\\)\$(?:\\.|[^\\$])+\$"
_WORD = re.compile(rf"(?:{_MATHS}|[^ ])+")
_STAND_IN = "¤"
"""What mathtext draws for a character that no font has."""
_MOST_LINES = 4
_LOCK = threading.Lock()


@contextmanager
def using_font(is_sans: bool) -> Iterator[None]:
    """Give matplotlib its default settings and our type, and afterwards restore all that it had.

    Its settings and its list of fonts are global, so only one thread is let in at a time.
    """
    manager, settings = font_manager.fontManager, _SANS_SETTINGS if is_sans else {}
    with _LOCK, style.context(["default", {"font.family": [_DEJAVU]} | settings]):
        installed, files = manager.ttflist, font_source_sans_pro.font_files_ttf
        ours = [
            font_manager.FontEntry(
                files[face], name=_SANS, style=slant, weight=weight, size="scalable"
            )
            for face, (slant, weight) in _SANS_FACES.items()
        ]
        manager.ttflist = [*ours, *installed] if is_sans else installed
        level = (log := logging.getLogger("fontTools")).level
        log.setLevel(logging.ERROR)  # it warns about the dates in matplotlib's own fonts
        try:
            yield
        finally:
            manager.ttflist = installed
            log.setLevel(level)


def font_file(family: str, slant: Any = "normal", weight: str = "normal") -> str:
    """The path of the font that matplotlib uses for a family."""
    boldness = int(weight) if weight.isdecimal() else weight
    font = font_manager.FontProperties(family=[family], style=slant, weight=boldness)
    return str(font_manager.findfont(font))


@cache
def characters_of(path: str) -> frozenset[str]:
    """The characters that a font file has."""
    return frozenset(map(chr, font_manager.get_font(path).get_charmap()))


def check_label(label: Label) -> None:
    """Refuse maths that cannot be read, and characters that would be drawn as empty boxes."""
    with error_context(label.key):
        if len(lines := label.text.split("\n")) > _MOST_LINES:
            raise InputError(f"a label of a plot has at most {_MOST_LINES} lines, not {len(lines)}")
        for line in lines:
            if missing := _missing_characters(line):
                problem = f"the font of plots cannot draw {missing[0]!r} in {line!r}"
                raise InputError(f"{problem}. It has Latin, Greek, Cyrillic and maths")


def _missing_characters(line: str) -> list[str]:
    if unprintable := [each for each in line if each < " "]:
        return unprintable
    if re.search(_MATHS, line):
        known = {chr(glyph[2]) for glyph in _parse(line).glyphs}
        is_whole = _STAND_IN in line or _STAND_IN not in known
        return [] if is_whole else [each for each in line if each > "~" and each not in known]
    fonts = [characters_of(font_file(name)) for name in font_manager.FontProperties().get_family()]
    return [each for each in line if not any(each in font for font in fonts)]


def _parse(line: str) -> Any:
    try:
        return mathtext.MathTextParser("path").parse(line, prop=font_manager.FontProperties())
    except (ValueError, RecursionError) as error:
        reason = re.sub(r"^Parse\w+: |,? found .*| +\(at char.*", "", str(error).split("\n")[-1])
        advice = r"Mend it, or write \$ for a dollar sign"
        raise InputError(f"the maths in '{line}' cannot be read: {reason}. {advice}") from None


def text_width(text: str) -> float:
    """The width of a text's longest line in ems, that is, in units of the text's size."""
    font, widths = font_manager.FontProperties(), [0.0]
    for line in filter(None, text.split("\n")):
        is_maths = bool(re.search(_MATHS, line))
        shown = line if is_maths else line.replace(r"\$", "$")
        widths.append(textpath.text_to_path.get_text_width_height_descent(shown, font, is_maths)[0])
    return max(widths) / font.get_size_in_points()


def wrap(text: str, ems: float) -> str:
    """A text with lines of at most `ems`, as far as spaces outside its maths allow."""
    if text_width(text) <= ems:
        return text
    lines: list[str] = []
    for paragraph in text.split("\n"):
        first, *others = _WORD.findall(paragraph) or [""]
        lines.append(first)
        for word in others:
            if text_width(longer := f"{lines[-1]} {word}") <= ems:
                lines[-1] = longer
            else:
                lines.append(word)
    return "\n".join(lines)
