"""Labels in matplotlib's notation. What an author writes may hold maths, and data never does."""

from collections.abc import Iterator

from samebits.scenes.key_types import plain
from samebits.scenes.keys import Scene
from samebits.scenes.placeholders import MATHS


def as_text(name: str) -> str:
    """A name from data, such as a measure's, to be shown just as it is."""
    return name.replace("$", r"\$")


def with_maths(label: str) -> str:
    r"""An author's label. Maths is marked as in a caption, and \$ is a dollar sign."""
    return "\n".join("".join(_parts(line)) for line in label.split("\n"))


def _parts(line: str) -> Iterator[str]:
    end = 0
    for match in MATHS.finditer(line):
        yield as_text(line[end : match.start()].replace(r"\$", "$"))
        yield f"${match[1] or match[2]}$"
        end = match.end()
    yield as_text(line[end:].replace(r"\$", "$"))


def panel_label(label: str, panel: Scene) -> str:
    """A panel's label. A sheet puts a value of the panel's scene into it, and that stays text."""
    values = {text for text in _texts(plain(panel)) if MATHS.search(text) and text in label}
    if not values:
        return with_maths(label)
    value = max(sorted(values), key=len)
    return as_text(value).join(map(with_maths, label.split(value)))


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts(item)
