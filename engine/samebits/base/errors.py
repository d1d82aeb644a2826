"""The exceptions that samebits raises, and helpers for writing their messages."""

import difflib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager


class InputError(ValueError):
    """The input is invalid. The message gives the place, the bad value and what to do."""


class MismatchError(Exception):
    """A hash differs from its pin, or a claim is false."""


class DeviceError(OSError):
    """There is no usable GPU, or the GPU failed before it gave a result."""


class TooLargeError(Exception):
    """A world exceeds the GPU's limits and is unchanged. Callers fall back to the CPU."""


@contextmanager
def error_context(place: object) -> Iterator[None]:
    """Put `place` in front of the message of any `InputError` or `MismatchError` in the block."""
    try:
        yield
    except (InputError, MismatchError) as error:
        error.args = (f"{place}: {error}",)
        raise


@contextmanager
def name_os_errors(path: object) -> Iterator[None]:
    """Make any `OSError` in the block name `path`, instead of a temporary file or nothing."""
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None


def format_error(error: BaseException) -> str:
    """Return the message to show a user for an error."""
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    if isinstance(error, MemoryError) and "SAMEBITS_MEMORY" not in str(error):
        return "there is not enough memory for this world or picture"
    return str(error)


def check_format(what: object, version: int, latest: int) -> None:
    """Raise `InputError` if the format version of `what` is newer than this release can read."""
    if version > latest:
        advice = f"this release reads up to {latest}: upgrade samebits"
        raise InputError(f"{what} has format {version}, and {advice}")


def suggest(value: str, choices: Iterable[str]) -> str:
    """Return " Did you mean ...?" with the choice nearest to `value`, or "" if none is near."""
    spellings = {choice.lower(): choice for choice in choices}
    closest = difflib.get_close_matches(value[:80].lower(), spellings, n=1)
    return f" Did you mean {spellings[closest[0]]!r}?" if closest else ""


def unknown_name(kind: str, value: str, choices: Iterable[str]) -> InputError:
    """Return an error for a name that is not among `choices`. It lists the valid names."""
    valid = list(choices)
    advice = f"{suggest(value, valid)} Valid: {', '.join(valid)}"
    return InputError(f"unknown {kind} {value[:80]!r}.{advice}")
