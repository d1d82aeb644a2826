"""Child processes that exchange lines of JSON with their parent, and end when it does."""

import os
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

import msgspec

from samebits.sandbox.forkserver import OWN_SESSION


class Channel:
    """Sends messages, and passes each that arrives to `receive`, on a thread of its own.

    `kind` is the type of those that arrive. `receive` gets None when the other side has gone.
    """

    def __init__(
        self, incoming: IO[bytes], outgoing: IO[bytes], kind: Any, receive: Callable[[Any], object]
    ) -> None:
        self._outgoing, self._lock = outgoing, threading.Lock()

        def read() -> None:
            with incoming:
                for line in incoming:
                    if line.endswith(b"\n"):  # a process may be killed as it writes
                        receive(msgspec.json.decode(line, type=kind))
            receive(None)

        threading.Thread(target=read, daemon=True).start()

    def send(self, message: msgspec.Struct) -> None:
        """Send a message, unless either side has closed the channel."""
        with self._lock, suppress(OSError, ValueError):
            self._outgoing.write(msgspec.json.encode(message) + b"\n")
            self._outgoing.flush()


class Child(Channel):
    """A new interpreter that runs `main(root)` of a module, which calls `connect_to_parent`."""

    def __init__(self, module: str, root: Path, kind: Any, receive: Callable[[Any], object]):
        code = f"import pathlib, sys; from {module} import main; main(pathlib.Path(sys.argv[1]))"
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", code, root],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            **OWN_SESSION,  # Ctrl-C is for the server, which then ends the rest
        )
        assert self._process.stdin is not None
        assert self._process.stdout is not None
        super().__init__(self._process.stdout, self._process.stdin, kind, receive)

    @property
    def has_ended(self) -> bool:
        """Whether the process is gone."""
        return self._process.poll() is not None

    def end(self, patience: float = 0) -> int:
        """Close the channel, kill the child after `patience` seconds, and return its status."""
        with suppress(OSError):
            self._outgoing.close()
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(patience)
        self._process.kill()
        return self._process.wait()


def connect_to_parent(kind: Any, receive: Callable[[Any], object]) -> Channel:
    """Take over standard input and output. What is printed from now on goes to standard error."""
    incoming, outgoing = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    return Channel(incoming, outgoing, kind, receive)
