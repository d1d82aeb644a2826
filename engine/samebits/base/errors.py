"""The failures that users see, and one that they do not."""

import difflib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager


class InputError(ValueError):
    """Input that samebits refuses. The message gives the place, the cause and the valid choices."""


class MismatchError(Exception):
    """A hash or a claim does not hold."""


class DeviceError(OSError):
    """There is no usable GPU, or it has failed. No result came from it."""


class TooLargeError(Exception):
    """A world is past a GPU's limits, so the CPU must run it. Nothing has been changed."""


@contextmanager
def located(place: object) -> Iterator[None]:
    """Put `place` in front of the message of either failure."""
    try:
        yield
    except (InputError, MismatchError) as error:
        error.args = (f"{place}: {error}",)
        raise


@contextmanager
def writing(path: object) -> Iterator[None]:
    """A failure of the system's names this path, and not a temporary one or none."""
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None


def worded(error: BaseException) -> str:
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    if isinstance(error, MemoryError) and "SAMEBITS_MEMORY" not in str(error):
        return "there is not enough memory for this world or picture"
    return str(error)


def check_format(what: object, version: int, latest: int) -> None:
    if version > latest:
        raise InputError(
            f"{what} has format {version}, and this release reads up to {latest}: upgrade samebits"
        )


def suggestion(value: str, choices: Iterable[str]) -> str:
    """A question that offers the choice nearest to `value`, or nothing if none is near."""
    spellings = {choice.lower(): choice for choice in choices}
    near = difflib.get_close_matches(value[:80].lower(), spellings, n=1)
    return f" Did you mean {spellings[near[0]]!r}?" if near else ""


def unknown(kind: str, value: str, choices: Iterable[str]) -> InputError:
    """The refusal of a name that is not among `choices`."""
    valid = list(choices)
    return InputError(
        f"unknown {kind} {value[:80]!r}.{suggestion(value, valid)} Valid: {', '.join(valid)}"
    )
