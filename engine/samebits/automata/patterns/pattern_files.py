"""Pattern files of every format, told apart by what they hold."""

import gzip
import io
import re
import zlib
from collections.abc import Iterable
from functools import lru_cache
from itertools import dropwhile, groupby

from samebits.automata.patterns import rle
from samebits.automata.patterns.rle import Pattern, credit_of
from samebits.base.errors import InputError

ENDINGS = (".rle", ".cells", ".lif", ".life", ".mc", ".mcl", ".gz")
MAX_UNPACKED = 1 << 27
_WHOLE = r"[+-]?[0-9]{1,18}"
_PAIR = re.compile(rf"({_WHOLE})[\s,]+({_WHOLE})")
_MCELL_GAMES = ("life", "generations", "larger than life")
_MCELL_PREFIXES = str.maketrans("abcdefghij", "pqrstuvwxy")
Lines = list[tuple[int, str]]


def from_bytes(data: bytes) -> Pattern:
    if data.startswith(b"\x1f\x8b"):
        try:
            data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(MAX_UNPACKED + 1)
        except (OSError, EOFError, zlib.error) as error:
            raise InputError(f"the gzip file is damaged: {error}") from None
        if len(data) > MAX_UNPACKED:
            raise InputError(f"unpacked, it is larger than the limit of {MAX_UNPACKED >> 20} MiB")
    # Only comments may hold more than ASCII, and old ones come in many encodings.
    return parse(data.decode("utf-8-sig", errors="replace"))


@lru_cache(maxsize=2)  # a scene's pattern is read when it is resolved, and when it is placed
def parse(text: str) -> Pattern:
    text = text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
    named = re.match(r"\s*(?:\[M2\]|#\s*(?:MCell|Life\s*1\.0[56])|!|)", text, re.I)
    match "".join((named[0] if named else "").lower().split()):
        case "[m2]":
            return _macrocell(_lines(text))
        case "#mcell":
            return _mcell(_lines(text))
        case "#life1.05" | "#life1.06" as name:
            return _life(_lines(text)[1:], name.endswith("6"))
        case "!" if text.strip() != "!":
            return _cells(text)
    if not _is_drawing(text):
        return rle.parse(text)
    return _life(_lines(text), False) if re.search(r"(?m)^\s*+#P\b", text) else _cells(text)


def _lines(text: str) -> Lines:
    return [(n, own) for n, line in enumerate(text.split("\n"), 1) if (own := line.strip())]


def _keyed(line: str) -> tuple[str, str]:
    key, _, rest = line[1:].replace("\t", " ").partition(" ")
    return key.upper(), rest.strip()


def _drawn(row: str, number: int) -> list[int]:
    if stranger := re.search(r"[^.*oO]", row):
        raise InputError(f"line {number}: {stranger[0]!r} is not a cell. Valid: . for dead, O or *")
    return [x for x, letter in enumerate(row) if letter != "."]


def runs_of(cells: Iterable[tuple[int, int]], left: int, top: int) -> str:
    """The runs of live cells (x, y), from a corner."""
    runs, x, y = [], left, top

    def run(count: int, letter: str) -> str:
        return f"{count}{letter}" if count > 1 else letter * count

    ordered = enumerate(sorted({(v, u) for u, v in cells}))
    for _, together in groupby(ordered, lambda pair: (pair[1][0], pair[1][1] - pair[0])):
        (_, (row, column)), *others = together
        runs += [run(row - y, "$"), run(column - (x if row == y else left), "b")]
        runs.append(run(1 + len(others), "o"))
        x, y = column + 1 + len(others), row
    return "".join(runs)


def placed(cells: list[tuple[int, int]], rule: str | None, credit: str) -> Pattern:
    """Live cells that have coordinates of their own."""
    xs, ys = zip(*cells or [(0, 0)], strict=True)
    size = max(xs) - min(xs) + 1, max(ys) - min(ys) + 1
    pattern = Pattern(
        runs_of(cells, min(xs), min(ys)), size, position=(min(xs), min(ys)), credit=credit
    )
    return rle.with_rule(pattern, rule)


def _is_drawing(text: str) -> bool:
    """Whether all but its comments are dots and cells, on several lines or not as RLE has them."""
    lines = (found[0] for found in re.finditer(r"[^\s][^\n]*", text) if found[0][0] != "#")
    count = 0
    for count, line in enumerate(lines, 1):  # noqa: B007
        if not re.fullmatch(r"[.*oO]+\s*", line):
            return False
    return count > 1 or (count == 1 and "*" in line)


def _cells(text: str) -> Pattern:
    lines = list(enumerate((line.strip() for line in text.rstrip().split("\n")), 1))
    rows = list(
        dropwhile(lambda row: not row[1], (own for own in lines if own[1][:1] not in ("!", "#")))
    )
    if not rows:
        raise InputError("there is no pattern here")
    cells = [(x, y) for y, (n, row) in enumerate(rows) for x in _drawn(row, n)]
    notes = [re.fullmatch(r"!\s*(?:(name|author|rule)\s*:)?(.*)", line, re.I) for _, line in lines]
    keyed = [((note[1] or "").lower(), note[2].strip()) for note in notes if note]
    credit = credit_of(
        ({"name": "N", "author": "O"}.get(key, "C"), own) for key, own in keyed if key != "rule"
    )
    size = max(len(row) for _, row in rows), len(rows)
    return rle.with_rule(
        Pattern(runs_of(cells, 0, 0), size, credit=credit), dict(keyed).get("rule")
    )


def _life(lines: Lines, listed: bool) -> Pattern:
    cells, notes, rule, x, y = [], [], None, 0, 0
    for number, line in lines:
        if line[0] == "#":
            key, rest = line[1:2].upper(), line[2:].strip()
            if key == "P" and not listed:
                if not (pair := _PAIR.fullmatch(rest or "0 0")):
                    raise InputError(f"line {number}: write a block's place as #P -1 3")
                x, y = int(pair[1]), int(pair[2])
            elif key == "R" or (key == "N" and not rest):
                rule = rest or None
            else:
                notes.append((key, rest))
        elif not listed:
            cells += [(x + column, y) for column in _drawn(line, number)]
            y += 1
        elif pair := _PAIR.fullmatch(line):
            cells.append((int(pair[1]), int(pair[2])))
        else:
            raise InputError(f"line {number}: Life 1.06 has a cell's x and y on each line")
    return placed(cells, rule, credit_of(notes))


def _mcell(lines: Lines) -> Pattern:
    keyed = [(number, *_keyed(line)) for number, line in lines]
    if stray := next((number for number, line in lines if line[0] != "#"), None):
        raise InputError(f"line {stray}: each line of an MCell file starts with #")
    given = {key: rest for _, key, rest in keyed}
    rule = given.get("GOLLY") or "".join(rest for _, key, rest in keyed if key == "RULE")
    game = " ".join(given.get("GAME", "Life").split())
    if game.lower() not in _MCELL_GAMES and "GOLLY" not in given:
        raise InputError(
            f"MCell's game {game[:40]!r} is not supported. Valid: Life, Generations, "
            "Larger than Life, and any file that names a rule by #GOLLY"
        )
    if "DIV" in given:
        raise InputError("MCell's diversities (#DIV) are not supported")
    if "BOARD" in given:
        if not (board := re.fullmatch(r"([0-9]{1,9})\s*[xX]\s*([0-9]{1,9})", given["BOARD"])):
            raise InputError("write the board as #BOARD 300x200")
        rule = f"{rule or 'B3/S23'}:{'PT'[given.get('WRAP', '0') != '0']}{board[1]},{board[2]}"
    rows = {number: rest for number, key, rest in keyed if key == "L"}
    body = "\n".join(rows.get(number, "") for number in range(1, lines[-1][0] + 1))
    runs = rle.runs_in(body.translate(_MCELL_PREFIXES).partition("!")[0], 1)
    credit = credit_of((key, rest) for _, key, rest in keyed if key == "D")
    return rle.with_rule(Pattern(runs, credit=credit, by_cells=True), rule)


def _macrocell(lines: Lines) -> Pattern:
    notes = [(line[1:2].upper(), line[2:].strip()) for _, line in lines if line[0] == "#"]
    given = dict(notes)
    if not re.fullmatch("[0-9]{1,18}", generation := given.get("G", "0")):
        raise InputError(f"#G is a generation of up to 18 digits, not {generation[:40]!r}")
    nodes = "\n".join(" ".join(line.split()) for _, line in lines[1:] if line[0] != "#")
    pattern = Pattern("", generation=int(generation), nodes=nodes, credit=credit_of(notes))
    return rle.with_rule(pattern, given.get("R"))
