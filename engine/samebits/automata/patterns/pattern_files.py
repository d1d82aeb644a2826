"""Reading a pattern file in any supported format, which is detected from its contents.

The formats are RLE, plaintext (.cells), Life 1.05 and 1.06, MCell and macrocell, gzipped or not.
"""

import gzip
import io
import re
import zlib
from collections import deque
from collections.abc import Iterable
from functools import lru_cache
from itertools import dropwhile, groupby

from samebits.automata.patterns import rle
from samebits.automata.patterns.rle import Pattern, credit_of
from samebits.base.errors import InputError

SUFFIXES = (".rle", ".cells", ".lif", ".life", ".mc", ".mcl", ".gz")
MAX_UNPACKED = 1 << 27
_INTEGER = r"[+-]?[0-9]{1,18}"
_PAIR = re.compile(rf"({_INTEGER})[\s,]+({_INTEGER})")
_MCELL_GAMES = ("life", "generations", "larger than life")
_MCELL_PREFIXES = str.maketrans("abcdefghij", "pqrstuvwxy")
_GZIP_MAGIC = b"\x1f\x8b"
_CREDIT_KEYS = {"name": "N", "author": "O"}
Lines = list[tuple[int, str]]
_inlined: deque[tuple[str, Pattern]] = deque(maxlen=8)
"""The latest texts from `inline`, each with the pattern that it spells."""


def from_bytes(data: bytes) -> Pattern:
    """Parse the bytes of a file, decompressing them first if they are gzip."""
    if data.startswith(_GZIP_MAGIC):
        try:
            data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(MAX_UNPACKED + 1)
        except (OSError, EOFError, zlib.error) as error:
            raise InputError(f"the gzip file is damaged: {error}") from None
        if len(data) > MAX_UNPACKED:
            raise InputError(f"the gzip file unpacks past the limit of {MAX_UNPACKED >> 20} MiB")
    # Only comments may hold more than ASCII, and old ones come in many encodings.
    return parse(data.decode("utf-8-sig", errors="replace"))


def inline(pattern: Pattern) -> str:
    """The text that a normalised scene holds: only the size and the cells, always spelt alike.

    `parse` is told what the text means, so placing the pattern does not parse it a second time.
    """
    header = "x = {}, y = {}\n".format(*pattern.size) if pattern.size else ""
    text = f"{header}{pattern.runs}!" if pattern.nodes is None else f"[M2]\n{pattern.nodes}"
    _inlined.append((text, Pattern(pattern.runs, pattern.size, nodes=pattern.nodes)))
    return text


@lru_cache(maxsize=2)  # a scene may be normalised and started many times
def parse(text: str) -> Pattern:
    """Detect the format of `text`, and parse it. Anything not recognised is read as RLE."""
    if inlined := dict(_inlined).get(text):
        return inlined
    text = text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
    signature = re.match(r"\s*(?:\[M2\]|#\s*(?:MCell|Life\s*1\.0[56])|!|)", text, re.I)
    match "".join((signature[0] if signature else "").lower().split()):
        case "[m2]":
            return _parse_macrocell(_numbered_lines(text))
        case "#mcell":
            return _parse_mcell(_numbered_lines(text))
        case "#life1.05" | "#life1.06" as name:
            return _parse_life(_numbered_lines(text)[1:], name.endswith("6"))
        case "!" if text.strip() != "!":
            return _parse_plaintext(text)
    if not _is_drawing(text):
        return rle.parse(text)
    if re.search(r"(?m)^\s*+#P\b", text):
        return _parse_life(_numbered_lines(text), is_list=False)
    return _parse_plaintext(text)


def _numbered_lines(text: str) -> Lines:
    """The lines that are not blank, stripped, each with its number from 1."""
    return [(n, line) for n, line in enumerate(map(str.strip, text.split("\n")), 1) if line]


def _split_key(line: str) -> tuple[str, str]:
    """Split `#KEY rest` into the key, in capitals, and the rest."""
    key, _, rest = line[1:].replace("\t", " ").partition(" ")
    return key.upper(), rest.strip()


def _live_columns(row: str, number: int) -> list[int]:
    """The x of each live cell in a row such as `.O.O`, which is on line `number`."""
    if invalid := re.search(r"[^.*oO]", row):
        raise InputError(f"line {number}: {invalid[0]!r} is not a cell. Valid: . for dead, O or *")
    return [x for x, letter in enumerate(row) if letter != "."]


def runs_of(cells: Iterable[tuple[int, int]], left: int, top: int) -> str:
    """Encode live cells (x, y) as RLE runs that start from (left, top)."""
    runs, x, y = [], left, top

    def run(count: int, letter: str) -> str:
        return f"{count}{letter}" if count > 1 else letter * count

    # Along a run, the column less the cell's index in sorted order is constant.
    ordered = enumerate(sorted({(v, u) for u, v in cells}))
    for _, adjacent in groupby(ordered, lambda pair: (pair[1][0], pair[1][1] - pair[0])):
        (_, (row, column)), *others = adjacent
        runs += [run(row - y, "$"), run(column - (x if row == y else left), "b")]
        runs.append(run(1 + len(others), "o"))
        x, y = column + 1 + len(others), row
    return "".join(runs)


def from_cells(cells: list[tuple[int, int]], rule: str | None, credit: str) -> Pattern:
    """The pattern of some live cells (x, y), with their bounding box as its position and size."""
    xs, ys = zip(*cells or [(0, 0)], strict=True)
    left, top = min(xs), min(ys)
    size = max(xs) - left + 1, max(ys) - top + 1
    pattern = Pattern(runs_of(cells, left, top), size, position=(left, top), credit=credit)
    return rle.with_rule(pattern, rule)


def _is_drawing(text: str) -> bool:
    """Whether, comments aside, the text is rows of dots and cells. A lone row must have a `*`,
    or else it is taken for RLE."""
    lines = (found[0] for found in re.finditer(r"[^\s][^\n]*", text) if found[0][0] != "#")
    count = 0
    for count, line in enumerate(lines, 1):  # noqa: B007
        if not re.fullmatch(r"[.*oO]+\s*", line):
            return False
    return count > 1 or (count == 1 and "*" in line)


def _parse_plaintext(text: str) -> Pattern:
    """Parse the plaintext format: comments after `!`, and rows of `.` and `O`."""
    lines = list(enumerate((line.strip() for line in text.rstrip().split("\n")), 1))
    rows = [(number, line) for number, line in lines if not line.startswith(("!", "#"))]
    if not (rows := list(dropwhile(lambda row: not row[1], rows))):
        raise InputError("there is no pattern here")
    cells = [(x, y) for y, (n, row) in enumerate(rows) for x in _live_columns(row, n)]
    notes = [re.fullmatch(r"!\s*(?:(name|author|rule)\s*:)?(.*)", line, re.I) for _, line in lines]
    keyed = [((note[1] or "").lower(), note[2].strip()) for note in notes if note]
    credit = credit_of((_CREDIT_KEYS.get(key, "C"), rest) for key, rest in keyed if key != "rule")
    size = max(len(row) for _, row in rows), len(rows)
    pattern = Pattern(runs_of(cells, 0, 0), size, credit=credit)
    return rle.with_rule(pattern, dict(keyed).get("rule"))


def _parse_life(lines: Lines, is_list: bool) -> Pattern:
    """Parse Life 1.05, which draws blocks, or if `is_list` Life 1.06, which lists coordinates."""
    cells, notes, rule, x, y = [], [], None, 0, 0
    for number, line in lines:
        if line[0] == "#":
            key, rest = line[1:2].upper(), line[2:].strip()
            if key == "P" and not is_list:
                if not (pair := _PAIR.fullmatch(rest or "0 0")):
                    raise InputError(f"line {number}: write a block's place as #P -1 3")
                x, y = int(pair[1]), int(pair[2])
            elif key == "R" or (key == "N" and not rest):
                rule = rest or None
            else:
                notes.append((key, rest))
        elif not is_list:
            cells += [(x + column, y) for column in _live_columns(line, number)]
            y += 1
        elif pair := _PAIR.fullmatch(line):
            cells.append((int(pair[1]), int(pair[2])))
        else:
            raise InputError(f"line {number}: Life 1.06 has a cell's x and y on each line")
    return from_cells(cells, rule, credit_of(notes))


def _parse_mcell(lines: Lines) -> Pattern:
    """Parse an MCell file, whose #L lines are RLE with other prefixes for the states past 24."""
    keyed = [(number, *_split_key(line)) for number, line in lines]
    if stray := next((number for number, line in lines if line[0] != "#"), None):
        raise InputError(f"line {stray}: each line of an MCell file starts with #")
    given = {key: rest for _, key, rest in keyed}
    rule = given.get("GOLLY") or "".join(rest for _, key, rest in keyed if key == "RULE")
    game = " ".join(given.get("GAME", "Life").split())
    if game.lower() not in _MCELL_GAMES and "GOLLY" not in given:
        valid = "Life, Generations, Larger than Life, and any file that names a rule by #GOLLY"
        raise InputError(f"MCell's game {game[:40]!r} is not supported. Valid: {valid}")
    if "DIV" in given:
        raise InputError("MCell's diversities (#DIV) are not supported")
    if "BOARD" in given:
        if not (board := re.fullmatch(r"([0-9]{1,9})\s*[xX]\s*([0-9]{1,9})", given["BOARD"])):
            raise InputError("write the board as #BOARD 300x200")
        rule = f"{rule or 'B3/S23'}:{'PT'[given.get('WRAP', '0') != '0']}{board[1]},{board[2]}"
    rows = {number: rest for number, key, rest in keyed if key == "L"}
    body = "\n".join(rows.get(number, "") for number in range(1, lines[-1][0] + 1))
    runs = rle.runs_in(body.translate(_MCELL_PREFIXES).partition("!")[0], first_line=1)
    credit = credit_of((key, rest) for _, key, rest in keyed if key == "D")
    return rle.with_rule(Pattern(runs, credit=credit, placed_by_bounds=True), rule)


def _parse_macrocell(lines: Lines) -> Pattern:
    """Read a macrocell file's header. Its nodes stay as text, for `macrocell` to parse."""
    notes = [(line[1:2].upper(), line[2:].strip()) for _, line in lines if line[0] == "#"]
    given = dict(notes)
    if not re.fullmatch("[0-9]{1,18}", generation := given.get("G", "0")):
        raise InputError(f"#G is a generation of up to 18 digits, not {generation[:40]!r}")
    nodes = "\n".join(" ".join(line.split()) for _, line in lines[1:] if line[0] != "#")
    pattern = Pattern("", generation=int(generation), nodes=nodes, credit=credit_of(notes))
    return rle.with_rule(pattern, given.get("R"))
