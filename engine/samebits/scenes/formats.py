"""The registry of output formats. The command line and the Snakemake rules are built from it."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from samebits.base.errors import InputError


class Format(NamedTuple):
    """A kind of file that a world can be saved as."""

    option: str
    """The option of `samebits run` that writes it."""
    help: str
    only_for: str = ""
    """The scenes that can be saved in this format, as an error names them. Empty if all can."""
    other_ending: str = ""
    """A second ending that such a file may have."""


STILLS = {
    "png": Format("png", "Write a picture with its scene embedded."),
    "svg": Format("svg", "Write the picture as SVG, for print."),
    "pdf": Format("pdf", "Write the picture as PDF, for print."),
}
ANIMATIONS = {
    "webp": Format("webp", "Write the figure's animation from here on, as lossless WebP."),
    "gif": Format("gif", "Write the animation as GIF, without smoothing."),
    "apng": Format("apng", "Write the animation as APNG.", other_ending="png"),
    "mp4": Format("mp4", "Write the animation as H.264 video. It needs samebits[video]."),
}
PICTURES = STILLS | ANIMATIONS
FORMATS = PICTURES | {
    "json": Format("save", "Write the scene with its log and its hash, as JSON."),
    "toml": Format("toml", "Write the scene with its log as TOML, for a book."),
    "npy": Format("cells", "Write the first field as a numpy array.", "automata"),
    "rle": Format("rle", "Write the first field as an RLE pattern.", "automata"),
    "mc": Format("mc", "Write the first field, of any size, as a macrocell file.", "automata"),
    "geojson": Format(
        "geojson", "Write each cell's polygon, state and neighbours.", "automata", "json"
    ),
    "jsonl": Format("log", "Write a model's decision log as JSON Lines.", "a model's decision log"),
    "csv": Format(
        "csv",
        "Write a row for each run of a sweep, or the table that --name gives.",
        "a sweep, or a recorded table with `samebits run --name`",
    ),
}
"""Every output format, by file ending."""


def refuse_animations(kinds: Iterable[str], cause: str) -> None:
    """Raise InputError if a still figure has an animated format. `cause` says why it is still."""
    for kind in kinds:
        if kind in ANIMATIONS:
            raise InputError(f"formats: {kind} is for an animation, and {cause}")


def kind_of(path: Path) -> str:
    """A file's ending, in lower case and without the dot."""
    return path.suffix.lower()[1:]
