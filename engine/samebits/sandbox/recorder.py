"""The reads of one run: each is refused, or goes into its trace."""

import json
import os
import sys
import sysconfig
import traceback
from collections.abc import Callable, Mapping
from contextlib import suppress
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path
from types import FrameType
from typing import NamedTuple

import msgspec

from samebits.base.errors import InputError
from samebits.base.layout import BUILT
from samebits.sandbox import environment, linux, trace
from samebits.sandbox.permissions import SITE_FOLDERS, Access, Permissions, Zone
from samebits.sandbox.places import place_among
from samebits.sandbox.trace import Kind, Observation, Signature, Trace

_SANDBOX = os.path.dirname(__file__)
_STANDARD = sysconfig.get_path("stdlib"), "<frozen"
_MAPPINGS = ("os", "collections.abc", "_collections_abc")
_USERS = (Zone.OWN, Zone.INPUT, Zone.UNDECLARED)


class Undeclared(NamedTuple):
    """A read that was refused, or would have been."""

    place: str
    subject: str
    message: str


class _Event(msgspec.Struct):
    """One thing to keep. A forked process adds it to a file, since its own memory is lost."""

    seen: Observation | None = None
    read: tuple[str, Signature] | None = None
    undeclared: Undeclared | None = None
    unrepeatable: str | None = None


def _has_write_ahead_log(path: str) -> bool:
    """SQLite then makes two more files beside it, which Landlock cannot allow in advance."""
    with suppress(OSError), open(path, "rb") as file:
        return (header := file.read(19)).startswith(b"SQLite format 3") and header[18:] == b"\2"
    return False


def _refusal(deed: str, line: str) -> str:
    return f"it {deed}, which the scene does not declare. Put this in its [model]: {line}"


class Recorder:
    """It confines the process as it is made. `given` is the caller's whole environment."""

    def __init__(self, access: Access, given: Mapping[str, str], scratch: str) -> None:
        self.access, self.given = access, given
        self.permissions = Permissions(access, scratch)
        self.root = Path(self.permissions.root)
        self.undeclared: list[Undeclared] = []
        self._named: dict[str, tuple[Signature, str]] = {}
        """Undeclared paths in programs' commands, with the line that ran each."""
        self.has_unheard_reads = False
        """Whether native code or a child process has run, whose reads Python does not hear."""
        self._unrepeatable: str | None = None
        self._process, self._children_log = os.getpid(), Path(scratch, "children")
        self._declared: dict[str, Signature] = {}
        self._seen: dict[tuple[Kind, str], Observation] = {}
        self._files: dict[str, Signature] = {}
        self._written: set[str] = set()
        for name in (*environment.ALWAYS_TRACED, *access.environment):
            self.note_variable(name, is_data=name in access.environment)
        for pattern in access.inputs:
            self.note("pattern", pattern, is_data=True)
            for file in trace.matching_files(pattern, self.root):
                self._declared[str(self.root / file)] = trace.signature(self.root / file)
        editable = self.permissions.editable
        self._editable = {f: trace.signature(f) for top in editable for f in trace.files_under(top)}
        self._trees = {top: trace.observe("tree", top, self.root) for top in editable}
        self._opened: linux.OpenedFiles | None = None
        loose = (f for f in self._declared if self.zone_of(os.path.dirname(f)) is Zone.UNDECLARED)
        can_confine = sys.platform == "linux" and not any(map(_has_write_ahead_log, loose))
        if access.refuses and access.confined and can_confine:
            folders = [folder for top in editable for folder, _ in trace.walk(top)]
            files = (f for f in self._editable if os.path.islink(f) or f in self._trees)
            opened = linux.OpenedFiles([*folders, *files])
            if linux.confine(self.permissions.readable(), self.permissions.listable):
                self._opened = opened

    def subject_of(self, path: str) -> str:
        inside = os.path.join(self.root, "")
        return "." if path == str(self.root) else path.removeprefix(inside).replace(os.sep, "/")

    def zone_of(self, path: str) -> Zone:
        return self.permissions.zone(os.path.realpath(path))

    def note(self, kind: Kind, path: str, is_data: bool = False) -> None:
        """Keep the first value of an observation."""
        if (key := (kind, self.subject_of(path))) not in self._seen:
            self._keep(_Event(seen=Observation(*key, trace.observe(*key, self.root), is_data)))

    def note_variable(self, name: str, is_data: bool = False) -> None:
        if ("variable", name) not in self._seen:
            value = trace.variable_digest(self.given.get(name))
            self._keep(_Event(seen=Observation("variable", name, value, is_data)))

    def note_unrepeatable(self, reason: str) -> None:
        self._keep(_Event(unrepeatable=reason))

    def _keep(self, event: _Event) -> None:
        if event.seen:
            self._seen.setdefault((event.seen.kind, event.seen.subject), event.seen)
        if event.read:
            self._files.setdefault(*event.read)
        self.undeclared += filter(None, [event.undeclared])
        self._unrepeatable = self._unrepeatable or event.unrepeatable
        if os.getpid() != self._process:
            with self._children_log.open("ab", buffering=0) as log:
                log.write(msgspec.json.encode(event) + b"\n")

    def on_read(self, path: str) -> None:
        if (zone := self.zone_of(path)) is Zone.ENGINE and not path.startswith("/dev/shm/"):
            return
        if not os.path.isfile(path):
            self.on_status(path)
        elif zone is Zone.UNDECLARED or (zone is Zone.SETTINGS and self._is_read_by_own_code()):
            self._refuse_path("reads", path)
        elif path not in self._files:
            self._keep(_Event(read=(path, trace.signature(path))))

    def on_write(self, path: str) -> None:
        self._written.add(self.subject_of(os.path.normpath(path)))

    def on_status(self, path: str) -> None:
        if ("status", self.subject_of(path)) in self._seen or self.root.is_relative_to(path):
            return
        if (zone := self.zone_of(path)) is not Zone.ENGINE:
            is_data = self._is_data(path, zone) and not os.path.isdir(path)
            self.note("status", path, is_data and self._is_read_by_own_code())

    def on_listing(self, path: str) -> None:
        if (zone := self.zone_of(path)) is Zone.ENGINE:
            return
        allowed = zone is not Zone.UNDECLARED or os.path.realpath(path) in self.permissions.listable
        if not allowed and os.path.isdir(path):
            self._refuse_path("lists", path)
        if zone is not Zone.UNDECLARED or not self._is_built(path):
            self.note("listing", path, zone in (Zone.OWN, Zone.INPUT))

    def _is_built(self, path: str) -> bool:
        return self.subject_of(os.path.normpath(path)).partition("/")[0] in BUILT

    def on_import(self, path: str) -> None:
        """A module or package may be here, if it has the right ending."""
        folder = os.path.realpath(os.path.dirname(path))
        hidden = (
            self.permissions.zone(folder) is Zone.UNDECLARED
            and folder not in self.permissions.listable
        )
        if hidden and any(os.path.isfile(path + ending) for ending in (".py", "/__init__.py")):
            name = self.subject_of(os.path.normpath(path))
            self._refuse(f"imports {name}", name, self._line_for(f"{path}*"))
        for ending in ("", ".py", EXTENSION_SUFFIXES[0]):
            self.note("status", path + ending)

    def on_argument(self, path: str) -> None:
        """A command names this path. Whether it is to be read or written shows only afterwards."""
        if (zone := self.zone_of(path)) is Zone.UNDECLARED and not os.path.isdir(path):
            self._named.setdefault(path, (trace.signature(path), self._place()))
            self.note("status", path)
        elif zone is Zone.INSTALLED:
            self.on_read(path)

    def _refuse_named_files(self) -> None:
        """A program may go on in silence when it cannot read one."""
        for path, (signature, place) in self._named.items():
            if trace.signature(path) != signature:
                self.on_write(path)
            elif os.path.isfile(path):
                name = self.subject_of(os.path.normpath(path))
                message = _refusal(f"runs a program on {name}", self._line_for(path))
                self.undeclared.append(Undeclared(place, name, message))

    def on_variable(self, name: str, is_visible: bool) -> None:
        """Libraries may read any variable. The code itself must declare those that are set."""
        zone = self._callers_zone(lambda frame: frame.f_globals.get("__name__") in _MAPPINGS)
        if zone is Zone.OWN and not is_visible and name in self.given:
            listed = json.dumps([*self.access.environment, name], ensure_ascii=False)
            self._refuse(f"reads the environment variable {name}", name, f"environment = {listed}")
        is_technical = zone is Zone.ENGINE or environment.OF_THE_MACHINE.fullmatch(name)
        if zone is Zone.OWN or not is_technical or (name in self.given and not is_visible):
            self.note_variable(name)

    def _is_read_by_own_code(self) -> bool:
        def is_standard(frame: FrameType) -> bool:
            file = frame.f_code.co_filename
            return file.startswith(_STANDARD) and not any(name in file for name in SITE_FOLDERS)

        return self._callers_zone(is_standard) is Zone.OWN

    def _callers_zone(self, passes_on: Callable[[FrameType], bool]) -> Zone:
        """That of the innermost code that is not just passing a call on."""
        frame = sys._getframe()
        while frame.f_back and (frame.f_code.co_filename.startswith(_SANDBOX) or passes_on(frame)):
            frame = frame.f_back
        file = frame.f_code.co_filename
        return self.zone_of(file) if os.path.isabs(file) else Zone.INSTALLED

    def _is_data(self, path: str, zone: Zone) -> bool:
        in_book = Path(path).is_relative_to(self.root) or zone is Zone.INPUT
        return zone in _USERS and in_book and not path.endswith(".py")

    def _line_for(self, path: str) -> str:
        """What a scene needs for this file or folder to be read."""
        name = self.subject_of(os.path.normpath(path))
        return f"inputs = {json.dumps([*self.access.inputs, name], ensure_ascii=False)}"

    def _refuse_path(self, verb: str, path: str) -> None:
        name = self.subject_of(os.path.normpath(path))
        self._refuse(f"{verb} {name}", name, self._line_for(path))

    def _place(self) -> str:
        frames = (
            (frame.f_code.co_filename, line)
            for frame, line in traceback.walk_stack(sys._getframe())
        )
        return place_among(frames, self.access.own)

    def _refuse(self, deed: str, subject: str, line: str) -> None:
        message = _refusal(deed, line)
        self._keep(_Event(undeclared=Undeclared(self._place(), subject, message)))
        if self.access.refuses:
            raise InputError(message)

    def finish(self) -> Trace:
        """Check that nothing changed during the run, and give what it saw."""
        logged = self._children_log.read_bytes() if self._children_log.exists() else b""
        for line in logged.split(b"\n")[:-1]:
            self._keep(msgspec.json.decode(line, type=_Event))
        self._refuse_named_files()
        self._add_files(self._declared)
        if self.has_unheard_reads:
            self._add_unheard_reads()
        changed = []
        for (kind, subject), seen in list(self._seen.items()):
            if kind == "status" and subject in self._written:
                del self._seen[kind, subject]  # such as a log, which it looks for and adds to
            elif kind != "variable" and trace.observe(kind, subject, self.root) != seen.value:
                changed.append(trace.in_words(kind, subject))
        for path, signature in list(self._files.items()):
            self.note("file", path, self._is_data(path, self.zone_of(path)))
            if trace.signature(path) != signature:
                changed.append(trace.in_words("file", self.subject_of(path)))
        found = Trace(tuple(self._seen.values()), changed[0] if changed else None)
        if self._unrepeatable:
            return Trace.joined([found, Trace.for_one_build(self.access.build, self._unrepeatable)])
        return found

    def _add_files(self, signatures: Mapping[str, Signature]) -> None:
        """Those that it may have read, as they were at its start. Its own output is left out."""
        for path, signature in signatures.items():
            if path in self._files or self.subject_of(path) not in self._written:
                self._files[path] = signature

    def _add_unheard_reads(self) -> None:
        """Landlock has held them to the permitted paths. Any of those may have been looked at."""
        if self._opened is None:
            self.note_unrepeatable("it runs native code or a program whose reads cannot be seen")
            return
        opened = self._opened.so_far()
        self._add_files({f: s for f, s in self._editable.items() if opened is None or f in opened})
        for top, names in self._trees.items():
            key: tuple[Kind, str] = "tree", self.subject_of(top)
            self._seen[key] = Observation(*key, names)
        # The names in site-packages hold the version of each library.
        sites = (path for path in sys.path if os.path.basename(path) in SITE_FOLDERS)
        for folder in (*sites, *self.permissions.listable):
            if not self._is_built(folder):
                self.note("listing", folder)
