"""The messages between a caller and its worker, and the names of the files that carry them."""

from typing import Literal

import msgspec

from samebits.sandbox.permissions import Access
from samebits.sandbox.trace import Trace

REQUEST, RESPONSE = "request", "response"
"""The files that hold the two messages, as JSON."""
PROGRESS = "progress"
"""A file in which the worker writes the step that it has reached, at each heartbeat."""
STACKS = "stacks"
"""The file to which faulthandler writes the worker's stacks."""


class Request(msgspec.Struct):
    """A task as the worker receives it. Functions are named as `package.module:function`."""

    function: str
    keywords: dict[str, msgspec.Raw]
    """The function's arguments, as JSON."""
    parsers: dict[str, str]
    """The function that parses each argument which is not decoded by its type."""
    folder: str
    """The working directory."""
    warm_up: list[str]
    access: Access | None
    caller_environment: dict[str, str]
    """All the caller's environment variables. Empty if `access` is None."""


class Response(msgspec.Struct):
    """What the task's function returned or raised, and what it read."""

    failure: Literal["input", "mismatch", "system", "memory"] | None = None
    """The kind of error that was raised, or None on success."""
    message: str = ""
    place: str = ""
    """The path of a system error, or the line of users' code at which memory ran out."""
    value: msgspec.Raw = msgspec.Raw(b"null")
    """The return value, as JSON."""
    trace: Trace = Trace()
