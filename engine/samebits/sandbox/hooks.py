"""Hooks that report what Python code reads, in any thread, to a `Recorder`.

Python's audit events (PEP 578) cover opening files, listing folders, loading libraries and starting
programs. They leave out `os.stat`, `os.environ` and imports that fail, so those are wrapped.
The hooks also keep editable code from using bytecode files, supply environment variables as they
are looked up, and adapt `open` to Landlock, which is Linux's sandbox for files.
"""

import builtins
import os
import re
import shutil
import sys
import threading
from collections.abc import Callable, Sequence
from functools import wraps
from importlib.util import source_from_cache
from typing import Any
from urllib.parse import unquote

from samebits.sandbox.permissions import SITE_FOLDERS, Zone
from samebits.sandbox.recorder import Recorder

NATIVE_PATH_TESTS = ["exists", "lexists", "isfile", "isdir", "islink"] if os.name == "nt" else []
"""The functions of `os.path` that do not call `os.stat` on this system."""
_UNTRACED_STDLIB = re.compile(r"_dbm|_gdbm|_tkinter|multiprocessing\.popen_\w+")
"""Modules of the standard library that read files without raising an audit event."""
_HARMLESS_NATIVE = ("contourpy", "kiwisolver")
"""Native modules that samebits's plots load, and that read no files."""
_THREAD_POOLS = [f"numba.np.ufunc.{name}" for name in ("omppool", "tbbpool", "workqueue")]


class Hooks:
    """Translates audit events and wrapped calls into calls of a recorder.

    An audit hook cannot be removed, so set `active` to False to stop reporting.
    """

    def __init__(self, recorder: Recorder) -> None:
        self._recorder = recorder
        self._thread = threading.local()
        self.active = True

    def install(self) -> None:
        """Add the audit hook, the import finder and the wrappers, for the life of the process."""
        handlers: dict[str, Callable[..., None]] = {
            "open": self._on_open,
            "_winapi.CopyFile2": self._on_copy,  # with which `shutil.copy2` opens nothing
            "import": self._on_native_module,  # only an extension module's event has a file
            "ctypes.dlopen": self._on_native_library,
            "sqlite3.connect": self._on_database,
            "socket.connect": self._on_connection,
            **dict.fromkeys(("os.listdir", "os.scandir"), self._on_listing),
            **dict.fromkeys(("subprocess.Popen", "os.posix_spawn", "os.exec"), self._on_program),
            **dict.fromkeys(("os.system", "os.fork", "os.forkpty", "os.spawn"), self._on_program),
        }

        def audit_hook(event: str, arguments: tuple[Any, ...]) -> None:
            if event in handlers:
                self._run_handler(handlers[event], *arguments)

        for name in ("stat", "lstat", "access", "readlink"):
            self._wrap_status_function(os, name)
        for name in NATIVE_PATH_TESTS:
            self._wrap_status_function(os.path, name)
        self._wrap_environment()
        _patch_open_for_landlock()
        sys.dont_write_bytecode = True
        sys.meta_path.insert(0, self)
        sys.addaudithook(audit_hook)

    def _run_handler(self, handler: Callable[..., None], *arguments: Any) -> None:
        """Call a handler, unless one is running in this thread: its reads are not the user's."""
        if self.active and not getattr(self._thread, "is_handling", False):
            self._thread.is_handling = True
            try:
                handler(*arguments)
            finally:
                self._thread.is_handling = False

    def _wrap_status_function(self, module: Any, name: str) -> None:
        """Replace a function such as `os.stat` with one that also reports its path."""
        function = getattr(module, name)

        @wraps(function)
        def traced(path: Any, *arguments: Any, **keywords: Any) -> Any:
            if keywords.get("dir_fd") is None:
                self._run_handler(self._on_status, path)
            return function(path, *arguments, **keywords)

        for feature in ("dir_fd", "fd", "follow_symlinks", "effective_ids"):
            if function in (supported := getattr(os, f"supports_{feature}")):
                supported.add(traced)
        setattr(module, name, traced)

    def _wrap_environment(self) -> None:
        """Make `os.environ` report each variable that is looked up."""
        hooks = self

        class Traced(type(os.environ)):  # type: ignore[misc]
            def __getitem__(self, key: Any) -> Any:
                if isinstance(key, str | bytes):
                    hooks._run_handler(hooks._on_variable, os.fsdecode(key))
                return super().__getitem__(key)

        self._supplied = {*os.environ}
        for name in ("environ", "environb") if os.supports_bytes_environ else ("environ",):
            getattr(os, name).__class__ = Traced

    def _on_variable(self, name: str) -> None:
        """Report a lookup, which raises if it is refused. Then supply the caller's value."""
        name = name.upper() if os.name == "nt" else name
        self._recorder.on_variable(name, is_visible=name in os.environ)
        if name not in self._supplied and name in self._recorder.caller_environ:
            self._supplied.add(name)
            os.environ.setdefault(name, self._recorder.caller_environ[name])

    def _on_status(self, path: object) -> None:
        if absolute := _absolute(path):
            self._recorder.on_status(absolute)

    def _on_open(self, path: object, mode: str | None, flags: int) -> None:
        if not (absolute := _absolute(path)):
            return
        if flags & (os.O_WRONLY | os.O_RDWR):
            self._recorder.on_write(absolute)
        if flags & (os.O_WRONLY | os.O_TRUNC | os.O_EXCL):
            return  # nothing that existed before can be read with these flags
        if absolute.endswith(".pyc") and _is_importing():
            if self._recorder.zone_of(absolute) not in (Zone.ENGINE, Zone.INSTALLED):
                # Python trusts bytecode by its source's time, so make it compile the source.
                raise FileNotFoundError(absolute)
            absolute = source_from_cache(absolute) if ".cpython-" in absolute else absolute
        self._recorder.on_read(absolute)

    def _on_copy(self, source: object, target: object, _: int) -> None:
        self._on_open(source, None, os.O_RDONLY)
        self._on_open(target, None, os.O_WRONLY)

    def _on_listing(self, path: object) -> None:
        if isinstance(path, int):
            path = os.path.realpath(f"/dev/fd/{path}")
        if (absolute := _absolute(path or ".")) and not _is_importing():
            self._recorder.on_listing(absolute)

    def find_spec(self, name: str, package_path: Sequence[str] | None, _: object = None) -> None:
        """Record each path where a module could be, and leave the search to the other finders."""
        self._run_handler(self._on_import, name, package_path)

    def _on_import(self, name: str, package_path: Sequence[str] | None) -> None:
        """Record where a module is looked for, in each folder whose contents could change.

        In site-packages, a new package or .pth file could change the import. Python's other
        folders and samebits are covered by the cache key.
        """
        recorder, base_name = self._recorder, name.rpartition(".")[2]
        recorder.has_untraced_reads |= bool(_UNTRACED_STDLIB.fullmatch(name))
        for folder in map(os.path.abspath, package_path or sys.path):
            is_site = os.path.basename(folder) in SITE_FOLDERS
            if is_site and name not in sys.stdlib_module_names:
                recorder.note("pattern", os.path.join(folder, "*.pth"))
            elif recorder.zone_of(folder) in (Zone.ENGINE, Zone.INSTALLED):
                continue
            recorder.on_import(os.path.join(folder, base_name))

    def _on_native_module(self, name: str, file: str | None, *_: object) -> None:
        if name in _THREAD_POOLS:  # the order of a parallel sum depends on their size
            self._recorder.note("cores", "")
        if file and name.partition(".")[0] not in (*_HARMLESS_NATIVE, *sys.stdlib_module_names):
            self._recorder.has_untraced_reads |= self._recorder.zone_of(file) is not Zone.ENGINE
            self._recorder.on_read(file)

    def _on_native_library(self, name: object) -> None:
        path = _absolute(name) if os.sep in str(name) else None
        if not path or self._recorder.zone_of(path) is not Zone.ENGINE:
            self._recorder.has_untraced_reads = True
        if path:
            self._recorder.on_read(path)

    def _on_database(self, name: Any) -> None:
        self._recorder.has_untraced_reads = True
        text = os.fsdecode(name)
        if text.startswith("file:"):
            text = unquote(text.removeprefix("file:").partition("?")[0])
        if text != ":memory:" and (path := _absolute(text)):
            self._recorder.on_read(path)

    def _on_connection(self, _: object, address: object) -> None:
        """A server's answers cannot be traced. A socket in the scratch folder is the run's."""
        if not (path := _absolute(address)) or self._recorder.zone_of(path) is not Zone.ENGINE:
            self._recorder.note_unrepeatable("it reads from the network")

    def _on_program(self, *arguments: object) -> None:
        """Report a child process. Any word of its command may name a program or a file."""
        recorder = self._recorder
        recorder.has_untraced_reads = True
        recorder.note_variable("PATH")
        parts = (p for a in arguments[:2] for p in (a if isinstance(a, list | tuple) else [a]))
        texts = [os.fsdecode(p) for p in parts if isinstance(p, str | bytes | os.PathLike)]
        words = [*texts, *re.findall(r"[^\s'\"<>|;&=()]+", " ".join(texts))]
        # Of these events, only that of subprocess has the program's folder.
        folder = (_absolute(arguments[2]) if len(arguments) == 4 else None) or os.getcwd()
        for word in dict.fromkeys(word for word in words if word.isprintable()):
            if os.sep not in word and (program := shutil.which(word)):
                recorder.on_read(os.path.abspath(program))
            elif "." in word or os.sep in word:
                recorder.on_argument(os.path.join(folder, word))


def _patch_open_for_landlock() -> None:
    """Make `open` fall back from "w+" to "w" when reading is not permitted.

    Pillow opens a file as "w+b" though it only writes, and Landlock takes that for a read.
    """
    builtin_open = builtins.open

    @wraps(builtin_open)
    def open_or_only_write(file: Any, mode: str = "r", *arguments: Any, **keywords: Any) -> Any:
        try:
            return builtin_open(file, mode, *arguments, **keywords)
        except PermissionError:
            if not {"w", "+"} <= set(mode):
                raise
        return builtin_open(file, mode.replace("+", ""), *arguments, **keywords)

    builtins.open = open_or_only_write


def _absolute(path: object) -> str | None:
    """Return an absolute path, or None if the argument is not a path.

    Symbolic links and `..` are kept, so that pointing a link elsewhere counts as a change.
    """
    if not isinstance(path, str | bytes | os.PathLike):
        return None
    text = os.fsdecode(path)
    return os.path.join(os.getcwd(), text) if text and "\0" not in text else None


def _is_importing() -> bool:
    """Return whether the code that triggered the hook is Python's import system."""
    frame = sys._getframe()
    while frame.f_back and frame.f_code.co_filename == __file__:
        frame = frame.f_back
    return frame.f_code.co_filename.startswith("<frozen importlib")
