"""The worker's side of a task. A worker talks to its caller through the files of one folder."""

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
from pathlib import Path
from pkgutil import resolve_name
from typing import NoReturn

import msgspec

from samebits.base import heartbeat
from samebits.base.errors import InputError, MismatchError
from samebits.sandbox.hooks import Hooks
from samebits.sandbox.messages import PROGRESS, REQUEST, RESPONSE, STACKS, Request, Response
from samebits.sandbox.places import find_error_place, with_place
from samebits.sandbox.recorder import Recorder

_DENIED = re.compile("permission|open|exit status|errno", re.IGNORECASE)
"""Words with which native code or a program may report a read that Landlock refused."""
recorder: Recorder | None = None
"""The recorder of this process's task, if the task runs users' code."""


def serve(folder: Path) -> NoReturn:
    """Run the request in `folder`, write the response there, and exit without joining threads."""
    status, real_exit = 1, os._exit
    try:
        request = msgspec.json.decode((folder / REQUEST).read_bytes(), type=Request)
        (folder / REQUEST).unlink()
        os.chdir(folder)
        for name in request.warm_up:
            resolve_name(name)()
        os.chdir(request.folder)
        _enable_stack_dumps(folder)
        with heartbeat.listen(_progress_writer(folder)):
            response = _call_traced(request, folder) if request.access else _call(request)
        (folder / RESPONSE).write_bytes(msgspec.json.encode(response))
        status = 0
    except BaseException:
        traceback.print_exc()
    finally:
        with suppress(OSError, ValueError):
            sys.stdout.flush()
            sys.stderr.flush()
        real_exit(status)


def _progress_writer(folder: Path) -> Callable[[], None]:
    """Return a heartbeat listener. Its text has one width, so a reader never finds it cut short."""
    file = os.open(folder / PROGRESS, os.O_WRONLY)

    def write() -> None:
        os.lseek(file, 0, os.SEEK_SET)
        os.write(file, b"%40d" % min(heartbeat.noted_step(), 10**39))

    return write


def _enable_stack_dumps(folder: Path) -> None:
    """Dump the stacks on a crash, on `os._exit` and on SIGUSR1, even while the GIL is held."""
    stacks, real_exit = os.open(folder / STACKS, os.O_WRONLY | os.O_CREAT | os.O_APPEND), os._exit
    faulthandler.enable(stacks)
    if sys.platform != "win32":
        faulthandler.register(signal.SIGUSR1, stacks)
    (folder / PROGRESS).touch()

    def exit_with_stacks(status: int) -> NoReturn:
        faulthandler.dump_traceback(stacks)
        real_exit(status)

    os._exit = exit_with_stacks


def _call(request: Request) -> Response:
    """Call the requested function, and turn an expected error into a failed response."""
    function = resolve_name(request.function)
    parameters = inspect.signature(function).parameters
    try:
        keywords = {
            key: resolve_name(request.parsers[key])(msgspec.json.decode(value))
            if key in request.parsers
            else msgspec.json.decode(value, type=parameters[key].annotation)
            for key, value in request.keywords.items()
        }
        return Response(value=msgspec.Raw(msgspec.json.encode(function(**keywords))))
    except InputError as error:
        return Response("input", str(error))
    except MismatchError as error:
        return Response("mismatch", str(error))
    except OSError as error:
        return Response("system", error.strerror or str(error), str(error.filename or ""))
    except MemoryError as error:
        code_paths = request.access.code_paths if request.access else ()
        return Response("memory", place=find_error_place(error, code_paths))


def _call_traced(request: Request, folder: Path) -> Response:
    """Call the requested function with its reads restricted and traced."""
    global recorder
    access, variables = request.access, request.caller_environment
    assert access is not None
    with suppress(OSError):  # make Linux's OOM killer choose this process, not the build
        Path("/proc/self/oom_score_adj").write_text("1000")
    (scratch := folder / "scratch").mkdir()
    tempfile.tempdir = str(scratch)
    os.environ.update(dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(scratch)))
    os.environ.update((k, variables[k]) for k in access.environment if k in variables)
    resolve_name(request.function)  # import it now, so that the import is not traced
    recorder = Recorder(access, variables, str(folder))
    (hooks := Hooks(recorder)).install()
    response = _call(request)
    hooks.active = False
    response.trace = recorder.finish()
    if recorder.undeclared and access.enforced:
        place, _, message = recorder.undeclared[0]
        if message not in response.message:  # the code caught the refusal
            return Response("input", with_place(place, message), trace=response.trace)
    elif recorder.has_untraced_reads and access.enforced and _DENIED.search(response.message):
        response.message += (
            f"\n    Native code and programs can read only what `inputs` in [{access.table}] "
            "lists, and the folder that `tempfile` gives."
        )
    return response


def _exit_with_caller(folder: Path) -> None:
    """Exit when standard input closes. The caller holds that pipe open for as long as it lives."""
    pipe, real_exit = os.dup(0), os._exit
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)

    def wait() -> None:
        os.read(pipe, 1)
        shutil.rmtree(folder, ignore_errors=True)
        real_exit(1)

    threading.Thread(target=wait, daemon=True).start()


def main() -> None:
    """Run a worker that was started as a new interpreter. Its one argument is the folder."""
    _exit_with_caller(folder := Path(sys.argv[1]))
    serve(folder)
