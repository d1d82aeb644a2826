"""A worker's side of a task. It talks to its caller through the files of one folder."""

import faulthandler
import inspect
import os
import re
import shutil
import signal
import sys
import tempfile
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any, NoReturn

import msgspec

from samebits.base import heartbeat
from samebits.base.errors import InputError, MismatchError
from samebits.sandbox.hooks import Hooks
from samebits.sandbox.messages import ANSWER, ORDER, PROGRESS, STACKS, Answer, Order
from samebits.sandbox.places import place_among
from samebits.sandbox.recorder import Recorder

_DENIED = re.compile("permission|open|exit status|errno", re.IGNORECASE)
"""Words in which native code and programs may report what Landlock has refused them."""
recorder: Recorder | None = None
"""That of this process's task, if it runs users' code."""


def named(name: str) -> Callable[..., Any]:
    module, _, function = name.partition(":")
    found: Callable[..., Any] = getattr(import_module(module), function)
    return found


def serve(folder: Path) -> NoReturn:
    """Carry out the order, and exit without waiting for any thread that it has started."""
    status, leave = 1, os._exit
    try:
        order = msgspec.json.decode((folder / ORDER).read_bytes(), type=Order)
        (folder / ORDER).unlink()
        os.chdir(folder)
        for name in order.warm_up:
            named(name)()
        os.chdir(order.folder)
        _report_stacks(folder)
        with heartbeat.listening((folder / PROGRESS).touch):
            answer = _watched(order, folder) if order.access else _answer(order)
        (folder / ANSWER).write_bytes(msgspec.json.encode(answer))
        status = 0
    except BaseException:
        traceback.print_exc()
    finally:
        with suppress(OSError, ValueError):
            sys.stdout.flush()
            sys.stderr.flush()
        leave(status)


def _report_stacks(folder: Path) -> None:
    """On a crash, on `os._exit` and on request, even while native code holds the interpreter."""
    stacks, leave = os.open(folder / STACKS, os.O_WRONLY | os.O_CREAT | os.O_APPEND), os._exit
    faulthandler.enable(stacks)
    if sys.platform != "win32":
        faulthandler.register(signal.SIGUSR1, stacks)
    (folder / PROGRESS).touch()

    def exit_with_stacks(status: int) -> NoReturn:
        faulthandler.dump_traceback(stacks)
        leave(status)

    os._exit = exit_with_stacks


def _answer(order: Order) -> Answer:
    function = named(order.function)
    parameters = inspect.signature(function).parameters
    try:
        keywords = {
            key: named(order.parsers[key])(msgspec.json.decode(value))
            if key in order.parsers
            else msgspec.json.decode(value, type=parameters[key].annotation)
            for key, value in order.keywords.items()
        }
        return Answer(value=msgspec.Raw(msgspec.json.encode(function(**keywords))))
    except InputError as error:
        return Answer("input", str(error))
    except MismatchError as error:
        return Answer("mismatch", str(error))
    except OSError as error:
        return Answer("system", error.strerror or str(error), str(error.filename or ""))
    except MemoryError as error:
        frames = [(f.filename, f.lineno) for f in traceback.extract_tb(error.__traceback__)]
        return Answer(
            "memory", "", place_among(frames[::-1], order.access.own if order.access else ())
        )


def _watched(order: Order, folder: Path) -> Answer:
    global recorder
    assert order.access is not None
    with suppress(OSError):  # if memory runs out, Linux is to end this process before the build
        Path("/proc/self/oom_score_adj").write_text("1000")
    (scratch := folder / "scratch").mkdir()
    tempfile.tempdir = str(scratch)
    os.environ.update(dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(scratch)))
    os.environ.update((k, order.given[k]) for k in order.access.environment if k in order.given)
    named(order.function)
    recorder = Recorder(order.access, order.given, str(folder))
    (hooks := Hooks(recorder)).install()
    answer = _answer(order)
    hooks.active = False
    answer.trace = recorder.finish()
    if recorder.undeclared and order.access.refuses:
        place, _, message = recorder.undeclared[0]
        if message not in answer.message:  # the code has gone on, or has failed in other words
            return Answer("input", f"{place}: {message}".removeprefix(": "), trace=answer.trace)
    elif recorder.has_unheard_reads and order.access.refuses and _DENIED.search(answer.message):
        answer.message += (
            "\n    Native code and programs can read only what `inputs` in [model] lists, "
            "and the folder that `tempfile` gives."
        )
    return answer


def _exit_with_caller(folder: Path) -> None:
    """The caller holds the other end of this pipe for as long as it lives."""
    pipe, leave = os.dup(0), os._exit
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)

    def wait() -> None:
        os.read(pipe, 1)
        shutil.rmtree(folder, ignore_errors=True)
        leave(1)

    threading.Thread(target=wait, daemon=True).start()


def main() -> None:
    _exit_with_caller(folder := Path(sys.argv[1]))
    serve(folder)
