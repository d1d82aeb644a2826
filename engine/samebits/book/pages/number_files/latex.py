"""Writing numbers.tex, in which users' text stays text. macros.tex defines the commands."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from itertools import batched
from pathlib import Path

from samebits.book.pages.number_files.ownership import NOTICE
from samebits.book.pages.number_files.values import SceneValues, Value
from samebits.book.pages.variables import number_as_latex

_CHARACTERS_PER_LINE = 200
"""TeX limits the length of a line."""
_MISSING_FROM_OT1 = {
    '"': (34, "textquotedbl"),
    "$": (36, "textdollar"),
    "'": (13, "textquotesingle"),
    "<": (60, "textless"),
    ">": (62, "textgreater"),
    "\\": (92, "textbackslash"),
    "^": (94, "textasciicircum"),
    "_": (95, "textunderscore"),
    "`": (18, "textasciigrave"),
    "{": (123, "textbraceleft"),
    "|": (124, "textbar"),
    "}": (125, "textbraceright"),
    "~": (126, "textasciitilde"),
}
"""Each character's place in the typewriter font, and its command in other encodings."""
_ONLY_IN_T1 = "ĄąĘęĮįŲųǪǫÐðĐđÞþŊŋ«»‹›‚„˛"  # noqa: RUF001
_SYMBOLS = "±pm ×times ≤leq ≥geq ≠neq ≈approx ∞infty µmu ςvarsigma"  # noqa: RUF001
_MATHS = {word[0]: f"\\{word[1:]}" for word in _SYMBOLS.split()} | {"\N{MINUS SIGN}": "-"}
_MATHS |= {"λ": r"\lambda", "Λ": r"\Lambda"}  # which Unicode spells "lamda"
_MATHS |= {c: f"\\{unicodedata.name(c).split()[-1].lower()}" for c in "αβγδεζηθικμνξπρστυφχψω"}
_MATHS |= {c: f"\\{unicodedata.name(c).split()[-1].title()}" for c in "ΓΔΘΞΠΣΥΦΨΩ"}
# As text these would come from a font that a small TeX Live has only as bitmaps.
_MATHS |= {c: f"{{}}^{unicodedata.digit(c)}" for c in "⁰¹²³⁴⁵⁶⁷⁸⁹"} | {"⁻": "{}^-"}
_MATHS |= {c: f"{{}}_{unicodedata.digit(c)}" for c in "₀₁₂₃₄₅₆₇₈₉"}
_MATHS |= {"°": r"{}^\circ", "·": r"\cdot"}


def document(scenes: Mapping[str, SceneValues]) -> bytes:
    """The whole of numbers.tex."""
    macros = Path(__file__).with_name("macros.tex").read_text("utf-8")
    lines = (line for figure, scene in scenes.items() for line in _definitions(figure, scene))
    return "".join([f"% {NOTICE}\n", macros, *lines]).encode()


def _definitions(figure: str, scene: SceneValues) -> Iterator[str]:
    yield f"%\n% Scene {figure}, pin {scene.pin}, config {scene.config}\n"
    yield f"\\samebitsScene{{{figure}}}%\n"
    for name, value in scene.values.items():
        if _can_be_typed(name):
            typed = re.sub(r"[#%{}]", r"\\\g<0>", name)
            yield f"\\samebitsDefine{{{figure}}}{{{typed}}}{{{_typeset(value)}}}%\n"


def _can_be_typed(name: str) -> bool:
    """Whether TeX would read a name as it is written."""
    is_short = len(name) <= _CHARACTERS_PER_LINE
    return is_short and name.isprintable() and not re.search(r"\\|\^\^|  ", name)


def _typeset(value: Value) -> str:
    """A value for text and for maths. Digits alone take the font of the text around them."""
    if not (value.is_number and (number := number_as_latex(value.text.strip()))):
        return f"\\samebitsText{{{_escape(value.text)}}}"
    return number if re.fullmatch(r"[\d.{,}]+(\\%)?", number) else f"\\ensuremath{{{number}}}"


def _escape(text: str) -> str:
    """A text on one line of the page, with no command and no ligature of punctuation in it."""
    text = unicodedata.normalize("NFC", " ".join(text.split()))
    pieces = (
        "\\samebitsNoLigature{}" * (character == before and character in "-,<>") + _set(character)
        for before, character in zip(f" {text}", text, strict=False)
    )
    lines = map("".join, batched(pieces, _CHARACTERS_PER_LINE, strict=False))
    return "%\n".join(lines).replace("%\n ", " %\n")  # TeX skips a space that begins a line


def _set(character: str) -> str:
    if character in _MISSING_FROM_OT1:
        return "\\samebitsAscii{{{}}}{{\\{}}}".format(*_MISSING_FROM_OT1[character])
    if character in _MATHS:
        return f"\\ensuremath{{{_MATHS[character]}}}"
    if character in _ONLY_IN_T1:
        return f"\\samebitsLatin{{{character}}}"
    if not character.isprintable():
        return f"[U+{ord(character):04X}]"
    if not character.isascii():
        return f"\\samebitsUnicode{{{character}}}{{{ord(character):04X}}}"
    return f"\\{character}" if character in "#%&" else character
