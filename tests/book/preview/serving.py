"""Running `mkdocs serve` on a book."""

import signal
import socket
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

TIMEOUT_SECONDS = 120
"""Only what would never happen should take this long."""


def until(condition):
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@contextmanager
def serving(book, *options):
    """Yield the server's process, which has `url` and `log()`, once it answers."""
    with socket.create_server(("127.0.0.1", 0)) as spare:
        address = f"127.0.0.1:{spare.getsockname()[1]}"
    with tempfile.TemporaryDirectory() as folder, Path(folder, "log").open("wb") as log:
        book.environment["TMPDIR"] = folder
        # A program that was started in the background inherits an order to ignore Ctrl-C.
        inherited = signal.signal(signal.SIGINT, signal.default_int_handler)
        server = book.start("mkdocs", "serve", "--dev-addr", address, *options, stdout=log)
        signal.signal(signal.SIGINT, inherited)
        server.url, server.log = f"http://{address}/", lambda: Path(log.name).read_text("utf-8")
        try:
            until(lambda: "Serving on" in server.log() or server.poll() is not None)
            yield server
            assert "Traceback" not in server.log()
        finally:
            server.terminate()
            server.wait()
            print(server.log())
