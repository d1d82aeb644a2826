"""What a caller and its worker tell each other, and the names of their files."""

from typing import Literal

import msgspec

from samebits.sandbox.permissions import Access
from samebits.sandbox.trace import Trace

ORDER, ANSWER = "order", "answer"
PROGRESS = "progress"
"""The worker touches it whenever its work moves on."""
STACKS = "stacks"


class Order(msgspec.Struct):
    """Functions are named as in `package.module:function`."""

    function: str
    keywords: dict[str, msgspec.Raw]
    parsers: dict[str, str]
    folder: str
    warm_up: list[str]
    access: Access | None
    given: dict[str, str]
    """With `access`, the caller's whole environment."""


class Answer(msgspec.Struct):
    failure: Literal["input", "mismatch", "system", "memory"] | None = None
    message: str = ""
    place: str = ""
    value: msgspec.Raw = msgspec.Raw(b"null")
    trace: Trace = Trace()
