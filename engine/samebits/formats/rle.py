"""The text of a run-length encoded pattern, in Golly's extended form.

This much needs no numpy: a build reads every pattern just to learn whether it has changed.
"""

import re
from dataclasses import dataclass

from samebits.errors import InputError

_NUMBER = r"\s*([+-]?[0-9]{1,18})(?![0-9])\s*"
_HEADER = re.compile(rf"x\s*={_NUMBER},?\s*y\s*={_NUMBER},?\s*(?:rule\s*=(.*))?", re.I)
_GRID = re.compile(r"([TP])([0-9]{1,18}),([0-9]{1,18})")
_STRANGER = re.compile(r"[^0-9.$A-Xbo-y\s]")
_BOUNDARIES = {"T": "wrap", "P": "dead"}


@dataclass(frozen=True)
class Pattern:
    """`runs` has no spaces and no "!". `grid` is the rule's suffix, without its colon."""

    runs: str
    size: tuple[int, int] | None = None
    rule: str | None = None
    grid: str | None = None
    position: tuple[int, int] | None = None
    generation: int = 0

    def bare(self) -> str:
        """The size and the cells alone, in one spelling whatever the file's line ends were."""
        header = "x = {}, y = {}\n".format(*self.size) if self.size else ""
        return f"{header}{self.runs}!"


def parse(text: str) -> Pattern:
    """Read a pattern. The header, the rule and the final "!" may each be missing."""
    runs: list[str] = []
    size = rule = position = None
    generation = 0
    for number, raw in enumerate(re.split("\r\n|\r|\n", text), 1):
        line = raw.strip()
        if line.upper().startswith("#CXRLE"):
            if found := re.search(rf"Pos\s*={_NUMBER},{_NUMBER}", line, re.I):
                position = int(found[1]), int(found[2])
            if found := re.search(rf"Gen\s*={_NUMBER}", line, re.I):
                generation = int(found[1])
        elif line.startswith("#r ") and "/" in line:
            rule = line[2:]
        elif line.lower().startswith(("#life", "#mcell", "[m2]")):
            raise InputError(
                f"line {number}: {line[:20]!r} starts another format; only RLE is read"
            )
        elif line.startswith("#") or not line:
            continue
        elif not runs and re.match(r"x\s*=", line, re.I):
            if not (header := _HEADER.fullmatch(line)):
                raise InputError(f"line {number}: write the header as x = 3, y = 3, rule = B3/S23")
            size, rule = (int(header[1]), int(header[2])), header[3] or rule
        else:
            cells, end, _ = line.partition("!")
            if stranger := _STRANGER.search(cells):
                raise InputError(
                    f"line {number}: {stranger[0]!r} has no meaning in RLE. "
                    "Valid: counts, b, o, $, ! and, for more states, . and A to X"
                )
            runs.append("".join(cells.split()))
            if end:
                break
    if size is None and not runs:
        raise InputError("there is no RLE pattern here")
    if size is None and sum(map(bool, runs)) > 1 and not re.search("[0-9$b]", "".join(runs)):
        raise InputError("this looks like a drawing, not RLE, in which $ ends a row: bo$2bo$3o!")
    name, _, grid = (rule or "").partition(":")
    grid = re.sub("^([TP])([0-9]+)$", r"\1\2,\2", "".join(grid.upper().split()))
    size = size if size and min(size) > 0 else None
    return Pattern("".join(runs), size, name.strip() or None, grid or None, position, generation)


def read_grid(suffix: str) -> tuple[str, tuple[int, int]]:
    """The boundary and the size that a suffix such as T30,20 stands for."""
    grid = _GRID.fullmatch(suffix)
    if grid is None or not int(grid[2]) or not int(grid[3]):
        raise InputError(
            f"the grid :{suffix[:40]} is not supported. "
            "Valid: :Tw,h (a torus) and :Pw,h (dead edges), with sizes above 0"
        )
    return _BOUNDARIES[grid[1]], (int(grid[2]), int(grid[3]))


def grid_suffix(boundary: str, size: tuple[int, int]) -> str | None:
    """The reverse of `read_grid`, where Golly has such a grid."""
    letters = {name: letter for letter, name in _BOUNDARIES.items()}
    return f"{letters[boundary]}{size[0]},{size[1]}" if boundary in letters else None


def write(pattern: Pattern, comment: str = "") -> str:
    """A file's text, in lines of at most 70 characters where the format allows."""
    assert pattern.size is not None
    assert pattern.position is not None
    lines = ["#CXRLE Pos={},{}".format(*pattern.position) + f" Gen={pattern.generation}"]
    lines += [f"#C {comment}"] * bool(comment)
    rule = f", rule = {pattern.rule}:{pattern.grid}" if pattern.rule else ""
    lines.append("x = {}, y = {}".format(*pattern.size) + rule)
    lines += re.findall(r".{0,69}[^0-9p-y]", pattern.runs + "!")
    return "\n".join(lines) + "\n"
